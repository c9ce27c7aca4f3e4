// Where the user is, so that they can be put back there.

import { ignore } from '../signal';
import type { Session } from './tab-state';

/** Counts the user's moves, so that a run of actions asks only once. */
let moves = 0;
const notedAt = new WeakMap<Session, number>();

export function watchFront(): void {
  for (const event of [chrome.tabs.onActivated, chrome.tabs.onAttached, chrome.windows.onFocusChanged]) {
    event.addListener(() => void moves++);
  }
}

export function noteFront(session: Session): void {
  if (notedAt.get(session) === moves) return;
  notedAt.set(session, moves);
  session.front = Promise.all([chrome.tabs.get(session.tabId), chrome.windows.getLastFocused()])
    .then(async ([{ windowId }, window]) => {
      const [active] = await chrome.tabs.query({ active: true, windowId });
      return { tabId: active?.id, windowId: window.id, wasFocused: window.focused };
    })
    .catch(() => ({ wasFocused: false }));
}

export async function restoreFront(session: Session): Promise<void> {
  const { tabId, windowId, wasFocused } = (await session.front) ?? {};
  if (tabId !== undefined) await chrome.tabs.update(tabId, { active: true }).catch(ignore);
  if (wasFocused && windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(ignore);
}

/** Brings a tab in front of the user for a handover, or gives the front back. */
export async function showTab(session: Session, front: boolean): Promise<void> {
  const wasShown = session.isShown;
  session.isShown = front;
  if (!front) return wasShown ? restoreFront(session) : undefined;
  if (!wasShown) noteFront(session);
  await session.front;
  const tab = await chrome.tabs.update(session.tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
