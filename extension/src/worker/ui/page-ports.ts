// The worker's side of the extension's own pages.

import { type Command, NoticeCommand, NoticeObeyed, NoticePanel, type Obeyed, type Panel } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import type { UiMessage, UiReply, UiRequest, UiUpdate, View } from '../../shared/ui-messages';
import { notify, onNotice } from '../link/link';
import { pairWithCode, retryNow, startDaemon } from '../link/reconnect';
import { linkState, onLinkState } from '../link/state';
import { giveTab, listOwners } from '../tabs/owners';
import { drawAttention, listenForNotifications, showApprovalWindow } from './attention';

const pages = new Set<chrome.runtime.Port>();
const waiting = new Map<number, (result: Obeyed) => void>();
let panel: Panel | undefined;
let lastCommand = 0;

export function startUi(): void {
  onNotice(NoticePanel, (data) => {
    panel = data as Panel;
    changed();
  });
  onNotice(NoticeObeyed, (data) => waiting.get((data as Obeyed).id)?.(data as Obeyed));
  onLinkState(() => {
    panel = undefined;
    for (const [id, settle] of waiting) settle({ id, error: 'The link to Pillion dropped.' });
    if (popupIsOpen()) reportPopup();
    changed();
  });
  chrome.runtime.onConnect.addListener(acceptPage);
  listenForNotifications();
  changed();
}

function changed(): void {
  drawAttention(linkState(), panel);
  if (pages.size > 0) void publish();
}

async function publish(): Promise<void> {
  const owners = await listOwners();
  const view: View = { link: linkState(), panel, owners };
  for (const page of pages) page.postMessage({ view } satisfies UiUpdate);
}

/** Checks the sender's origin, because a content script in a web page has the extension's id too. */
function acceptPage(page: chrome.runtime.Port): void {
  if (page.sender?.origin !== location.origin || !page.sender.url?.startsWith(`${location.origin}/`)) {
    page.disconnect();
    return;
  }
  pages.add(page);
  page.onDisconnect.addListener(() => {
    pages.delete(page);
    reportPopup();
  });
  page.onMessage.addListener(async ({ id, request }: UiMessage) => {
    const reply: UiReply = await handle(request).then(
      (picture) => ({ id, picture }),
      (error) => ({ id, error: messageOf(error) }),
    );
    if (pages.has(page)) page.postMessage({ reply } satisfies UiUpdate);
  });
  reportPopup();
  retryNow();
  void publish();
}

function popupIsOpen(): boolean {
  return [...pages].some((page) => page.name === 'popup');
}

/** Tells the daemon whether the popup is open, and so whether to keep its contents up to date. */
function reportPopup(): void {
  notify(NoticeCommand, { watch: popupIsOpen() } satisfies Command);
}

async function handle(request: UiRequest): Promise<string | undefined> {
  if ('command' in request) return command(request.command);
  if ('pair' in request) await pairWithCode(request.pair);
  else if ('give' in request) await giveTab(request.to.id, request.to.name, request.give).then(publish);
  else if ('start' in request) startDaemon();
  else await showApprovalWindow(true);
  return undefined;
}

async function command(command: Command): Promise<string | undefined> {
  if (linkState().phase !== 'connected') throw new Error('Pillion is not connected.');
  const id = ++lastCommand;
  const result = await new Promise<Obeyed>((resolve) => {
    waiting.set(id, resolve);
    notify(NoticeCommand, { ...command, id });
  });
  waiting.delete(id);
  if (result.error) throw new Error(result.error);
  return result.picture;
}
