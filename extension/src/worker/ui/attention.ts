// Gets the user's attention without taking their focus: the badge, a notification and the approval window.

import { type Approval, AskHandover, type Panel } from '../../shared/protocol';
import type { LinkState } from '../../shared/ui-messages';
import { siteOf, summarise } from '../../shared/ui-messages';

const approvalPage = chrome.runtime.getURL('approval.html');
/** The approvals that were announced already, so that a window which the user closed does not open again. */
const announced = new Set<string>();
let shownBadge = '';
let windowQueue: Promise<unknown> = Promise.resolve();

export function listenForNotifications(): void {
  chrome.notifications.onClicked.addListener(() => showApprovalWindow(true));
}

export function drawAttention(link: LinkState, panel: Panel | undefined): void {
  drawBadge(link, panel);
  const asked = panel?.approvals.filter(({ id }) => panel.ask?.includes(id)) ?? [];
  for (const id of announced) {
    if (asked.some((approval) => approval.id === id)) continue;
    announced.delete(id);
    void chrome.notifications.clear(id);
  }
  const fresh = asked.filter(({ id }) => !announced.has(id));
  for (const approval of fresh) announce(approval);
  if (fresh.length > 0) showApprovalWindow(false).catch(() => {}); // The badge and the notification remain.
}

function drawBadge(link: LinkState, panel: Panel | undefined): void {
  const { status, headline } = summarise(link, panel && { ...panel, working: false });
  const text =
    { asking: String(panel?.approvals.length), recording: 'REC', paused: 'II', away: 'off' }[status as string] ?? '';
  if (shownBadge === text + headline) return;
  shownBadge = text + headline;
  void chrome.action.setBadgeText({ text });
  void chrome.action.setBadgeBackgroundColor({ color: /asking|recording/.test(status) ? '#c2410c' : '#5b6675' });
  void chrome.action.setTitle({ title: `Pillion: ${headline}` });
}

function announce(approval: Approval): void {
  announced.add(approval.id);
  chrome.notifications
    .create(approval.id, {
      type: 'basic',
      iconUrl: chrome.runtime.getURL('icons/128.png'),
      title: `${approval.client} ${approval.kind === AskHandover ? 'needs your help' : 'asks for approval'}`,
      message: approval.action,
      contextMessage: siteOf(approval.url),
      requireInteraction: true,
    })
    .catch(() => {}); // Notifications may be switched off.
}

/** Pass focused only when the user asked to see the window: otherwise their typing would land in it. */
export function showApprovalWindow(focused: boolean): Promise<unknown> {
  const shown = windowQueue.then(async () => {
    const popups = await chrome.tabs.query({ windowType: 'popup' });
    const open = popups.find((tab) => (tab.pendingUrl ?? tab.url) === approvalPage);
    if (open) return chrome.windows.update(open.windowId, focused ? { focused } : { drawAttention: true });
    return chrome.windows.create({ url: approvalPage, type: 'popup', width: 460, height: 720, focused });
  });
  windowQueue = shown.catch(() => {});
  return shown;
}
