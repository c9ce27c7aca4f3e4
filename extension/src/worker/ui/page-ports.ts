// The worker's side of the extension's own pages.

import { type Command, NoticeCommand, NoticeObeyed, NoticePanel, type Obeyed, type Panel } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import type { UiMessage, UiReply, UiRequest, UiUpdate, View } from '../../shared/ui-messages';
import { endAllHandovers, followQuestions } from '../handover';
import { notify, onNotice } from '../link/link';
import { pairWithCode, retryNow, startDaemon } from '../link/reconnect';
import { linkState, onLinkState } from '../link/state';
import { ignore } from '../signal';
import { giveUsersTab } from '../tabs/given-tabs';
import { listOwners, onOwnersChanged, ownerOfTab } from '../tabs/owners';
import { tabStates } from '../tabs/tab-state';
import { takeBack } from '../tabs/take-back';
import { goToTab } from '../tabs/user-focus';
import { closeApprovalWindow, showApprovalWindow } from './approval-window';
import { drawAttention, listenForNotifications } from './attention';

const HELD = 'An agent holds this tab. Open this page in another one.';
const pages = new Set<chrome.runtime.Port>();
const hiddenPages = new WeakSet<chrome.runtime.Port>();
const waiting = new Map<number, (result: Obeyed) => void>();
let panel: Panel | undefined;
let lastCommand = 0;

export function startUi(): void {
  onNotice(NoticePanel, (data) => {
    panel = data as Panel;
    void followQuestions(panel);
    changed();
  });
  onNotice(NoticeObeyed, (data) => waiting.get((data as Obeyed).id)?.(data as Obeyed));
  onLinkState(() => {
    panel = undefined;
    if (linkState().phase === 'stopped') void endAllHandovers();
    for (const [id, settle] of waiting) settle({ id, error: 'The link to Pillion dropped.' });
    if (pages.size > 0) reportPages();
    changed();
  });
  chrome.runtime.onConnect.addListener(acceptPage);
  onOwnersChanged(publish);
  listenForNotifications(() => command({ pause: false }).catch(ignore));
  changed();
}

function changed(): void {
  drawAttention(linkState(), panel, isOpen('panel'));
  void publish();
}

async function publish(): Promise<void> {
  if (pages.size === 0) return;
  const owners = await listOwners();
  const hasDebuggingBar = tabStates.values().some((tab) => tab.debugger.isAttached);
  const view: View = { link: linkState(), panel, owners, hasDebuggingBar };
  for (const page of pages) page.postMessage({ view } satisfies UiUpdate);
}

/** Checks the sender's origin, because a content script in a web page has the extension's id too. */
function acceptPage(page: chrome.runtime.Port): void {
  if (page.sender?.origin !== location.origin || !page.sender.url?.startsWith(`${location.origin}/`)) {
    page.disconnect();
    return;
  }
  let isClosed = false;
  const isAdmitted = isInHeldTab(page).then((isHeld) => {
    if (isClosed) return false;
    if (isHeld) page.postMessage({ view: { link: { phase: 'refused', detail: HELD }, owners: [] } } satisfies UiUpdate);
    else admit(page);
    return !isHeld;
  });
  page.onDisconnect.addListener(() => {
    isClosed = true;
    pages.delete(page);
    reportPages();
  });
  page.onMessage.addListener(async ({ id, request }: UiMessage) => {
    if (!(await isAdmitted)) return;
    const reply: UiReply = await handle(request, page).then(
      (result) => ({ ...result, id }),
      (error) => ({ id, error: messageOf(error) }),
    );
    if (pages.has(page)) page.postMessage({ reply } satisfies UiUpdate);
  });
}

/** The debugger can type into any tab that an agent holds, so a page there is shown nothing and is not obeyed. */
async function isInHeldTab({ sender }: chrome.runtime.Port): Promise<boolean> {
  return sender?.tab?.id !== undefined && (await ownerOfTab(sender.tab.id)) !== undefined;
}

function admit(page: chrome.runtime.Port): void {
  pages.add(page);
  if (page.name === 'panel') closeApprovalWindow().catch(ignore);
  reportPages();
  retryNow();
  void publish();
}

function isOpen(name: string): boolean {
  return [...pages].some((page) => page.name === name && !hiddenPages.has(page));
}

/** Tells the daemon which pages are open, and so what to keep up to date. */
function reportPages(): void {
  notify(NoticeCommand, { watch: isOpen('popup') || isOpen('panel'), watchSteps: isOpen('panel') } satisfies Command);
}

async function handle(request: UiRequest, page: chrome.runtime.Port): Promise<Partial<UiReply>> {
  if ('command' in request) return command(request.command);
  if ('frameOf' in request)
    return { picture: await tabStates.get(request.frameOf)?.debugger.screencast.frame(request.isFirst) };
  if ('pair' in request) await pairWithCode(request.pair);
  else if ('give' in request) await giveUsersTab(request.to.id, request.to.name, request.give);
  else if ('takeBack' in request)
    await takeBack(request.takeBack, (tookBack) => command({ tookBack, tab: request.takeBack }).catch(ignore));
  else if ('hidden' in request) setHidden(page, request.hidden);
  else if ('goTo' in request) await goToTab(request.goTo);
  else if ('start' in request) startDaemon();
  else await showApprovalWindow(true);
  return {};
}

function setHidden(page: chrome.runtime.Port, isHidden: boolean): void {
  hiddenPages[isHidden ? 'add' : 'delete'](page);
  reportPages();
  void publish();
}

async function command(command: Command): Promise<Obeyed> {
  if (linkState().phase !== 'connected') throw new Error('Pillion is not connected.');
  const id = ++lastCommand;
  const result = await new Promise<Obeyed>((resolve) => {
    waiting.set(id, resolve);
    notify(NoticeCommand, { ...command, id });
  });
  waiting.delete(id);
  return result;
}
