// Gets the user's attention without taking their focus: the badge, a notification and the approval window.

import type { Approval, Panel } from '../../shared/protocol';
import { type LinkState, PAUSED_BY_CANCEL, siteOf, summarise, whoAsks } from '../../shared/ui-messages';
import { ignore } from '../signal';
import { goToTab } from '../tabs/user-focus';
import { showApprovalWindow } from './approval-window';

const PAUSE_NOTICE = 'paused';
/** The approvals that were announced already, so that a window which the user closed does not open again. */
const announced = new Map<string, Approval>();
/** Undefined in a new worker, which cannot know what an earlier one left on show. */
let isPauseAnnounced: boolean | undefined;
let shownBadge = '';

export function listenForNotifications(resume: () => unknown): void {
  chrome.notifications.onClicked.addListener((id) => {
    const tabId = announced.get(id)?.handoverTab;
    if (tabId) goToTab(tabId).catch(() => showApprovalWindow(true));
    else showPanel(id);
  });
  chrome.notifications.onButtonClicked.addListener((id) => id === PAUSE_NOTICE && resume());
}

/** The side panel opens only in a user's gesture, which lasts into a callback, but not past an await. */
function showPanel(notification: string): void {
  chrome.windows.getLastFocused({ windowTypes: ['normal'] }, async (window) => {
    void chrome.runtime.lastError;
    try {
      const windowId = window.id ?? 0;
      await chrome.sidePanel.open({ windowId });
      await chrome.windows.update(windowId, { focused: true });
    } catch {
      if (notification !== PAUSE_NOTICE) await showApprovalWindow(true);
    }
  });
}

export function drawAttention(link: LinkState, panel: Panel | undefined, isPanelOpen: boolean): void {
  drawBadge(link, panel);
  if (panel) drawPauseNotice(panel.pausedByCancel === true, panel.paused);
  const asked = panel?.approvals.filter(({ id }) => panel.ask?.includes(id)) ?? [];
  for (const id of announced.keys()) {
    if (asked.some((approval) => approval.id === id)) continue;
    announced.delete(id);
    void chrome.notifications.clear(id);
  }
  const fresh = asked.filter(({ id }) => !announced.has(id));
  for (const approval of fresh) announce(approval);
  if (fresh.length > 0 && !isPanelOpen) showApprovalWindow(false).catch(ignore); // The badge and the notification remain.
}

/** The browser's bar says only Cancel, so the user may not know that they have paused everything. */
function drawPauseNotice(isByCancel: boolean, isPaused: boolean): void {
  if (isByCancel && !isPauseAnnounced) {
    isPauseAnnounced = true;
    showNotification(PAUSE_NOTICE, {
      title: 'Pillion is paused',
      message: PAUSED_BY_CANCEL,
      buttons: [{ title: 'Resume' }],
    });
  } else if (!isPaused && isPauseAnnounced !== false) {
    isPauseAnnounced = false;
    void chrome.notifications.clear(PAUSE_NOTICE);
  }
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
  announced.set(approval.id, approval);
  showNotification(approval.id, {
    title: whoAsks(approval),
    message: approval.action,
    contextMessage: siteOf(approval.url),
  });
}

function showNotification(
  id: string,
  content: chrome.notifications.NotificationOptions & { title: string; message: string },
): void {
  const iconUrl = chrome.runtime.getURL('icons/128.png');
  // Notifications may be switched off.
  chrome.notifications.create(id, { requireInteraction: true, ...content, type: 'basic', iconUrl }).catch(ignore);
}
