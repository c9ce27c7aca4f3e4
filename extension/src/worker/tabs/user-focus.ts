// Where the user is, so that they can be put back there.

import { ignore } from '../signal';
import type { TabState } from './tab-state';

/** Counts the user's moves, so that a run of actions asks only once. */
let moves = 0;
const notedAt = new WeakMap<TabState, number>();

export function watchUserFocus(): void {
  for (const event of [chrome.tabs.onActivated, chrome.tabs.onAttached, chrome.windows.onFocusChanged]) {
    event.addListener(() => void moves++);
  }
}

export function noteFront(state: TabState): void {
  if (notedAt.get(state) === moves) return;
  notedAt.set(state, moves);
  state.front = Promise.all([chrome.tabs.get(state.tabId), chrome.windows.getLastFocused()])
    .then(async ([{ windowId }, window]) => {
      const [active] = await chrome.tabs.query({ active: true, windowId });
      return { tabId: active?.id, windowId: window.id, wasFocused: window.focused };
    })
    .catch(() => ({ wasFocused: false }));
}

export async function restoreFront(state: TabState): Promise<void> {
  const { tabId, windowId, wasFocused } = (await state.front) ?? {};
  if (tabId !== undefined) await chrome.tabs.update(tabId, { active: true }).catch(ignore);
  if (wasFocused && windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(ignore);
}

/** Brings a tab in front of the user for a handover, or gives the front back. */
export async function showTab(state: TabState, front: boolean): Promise<void> {
  const wasShown = state.isShown;
  state.isShown = front;
  if (!front) return wasShown ? restoreFront(state) : undefined;
  if (!wasShown) noteFront(state);
  await state.front;
  const tab = await chrome.tabs.update(state.tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
