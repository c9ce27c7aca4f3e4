// The worker's side of the popup and the approval window.

import { type Command, NoticeCommand, NoticeObeyed, NoticePanel, type Obeyed, type Panel } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import type { Ask, Reply, Update, View, Wish } from '../../shared/ui-messages';
import { notify, onNotice } from '../link/link';
import { pairWithCode, retryNow, startDaemon } from '../link/reconnect';
import { linkState, onLinkState } from '../link/state';
import { giveTab, listOwners } from '../tabs/owners';
import { drawAttention, listenForNotifications, showApprovalWindow } from './attention';

const pages = new Set<chrome.runtime.Port>();
const waiting = new Map<number, (obeyed: Obeyed) => void>();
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
  chrome.runtime.onConnect.addListener(admit);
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
  for (const page of pages) page.postMessage({ view } satisfies Update);
}

/** A script in a web page has the extension's id too, but never its origin. */
function admit(page: chrome.runtime.Port): void {
  if (page.name !== 'popup' && page.name !== 'approval') return;
  if (page.sender?.origin !== location.origin || !page.sender.url?.startsWith(`${location.origin}/`)) {
    page.disconnect();
    return;
  }
  pages.add(page);
  page.onDisconnect.addListener(() => {
    pages.delete(page);
    reportPopup();
  });
  page.onMessage.addListener(async ({ id, wish }: Ask) => {
    const reply: Reply = await grant(wish).then(
      (picture) => ({ id, picture }),
      (error) => ({ id, error: messageOf(error) }),
    );
    if (pages.has(page)) page.postMessage({ reply } satisfies Update);
  });
  reportPopup();
  retryNow();
  void publish();
}

function popupIsOpen(): boolean {
  return [...pages].some((page) => page.name === 'popup');
}

function reportPopup(): void {
  notify(NoticeCommand, { watch: popupIsOpen() } satisfies Command);
}

async function grant(wish: Wish): Promise<string | undefined> {
  if ('command' in wish) return command(wish.command);
  if ('pair' in wish) await pairWithCode(wish.pair);
  else if ('give' in wish) await giveTab(wish.to.id, wish.to.name, wish.give).then(publish);
  else if ('start' in wish) startDaemon();
  else await showApprovalWindow(true);
  return undefined;
}

async function command(command: Command): Promise<string | undefined> {
  if (linkState().phase !== 'connected') throw new Error('Pillion is not connected.');
  const id = ++lastCommand;
  const obeyed = await new Promise<Obeyed>((resolve) => {
    waiting.set(id, resolve);
    notify(NoticeCommand, { ...command, id });
  });
  waiting.delete(id);
  if (obeyed.error) throw new Error(obeyed.error);
  return obeyed.picture;
}
