// Which tab and window the user is in, so that they can be returned there after a popup or a handover.
import { ignore } from '../signal';

export interface UserFocus {
  /** The active tab in the window of the agent's tab. */
  tabId?: number;
  /** The focused window, unless the user is in another program. */
  windowId?: number;
}

export interface Handover {
  returnTo: Promise<UserFocus>;
}

/** By the id of the agent's tab. It is kept until the user moves, so that a run of actions asks the browser once. */
const cache = new Map<number, Promise<UserFocus>>();

export function watchUserFocus(): void {
  const { tabs, windows } = chrome;
  for (const event of [tabs.onActivated, tabs.onAttached, windows.onFocusChanged])
    event.addListener(() => cache.clear());
  tabs.onRemoved.addListener((tabId) => cache.delete(tabId));
}

async function queryFocus(tabId: number): Promise<UserFocus> {
  const [{ windowId }, window] = await Promise.all([chrome.tabs.get(tabId), chrome.windows.getLastFocused()]);
  const [active] = await chrome.tabs.query({ active: true, windowId });
  return { tabId: active?.id, windowId: window.focused ? window.id : undefined };
}

export function currentUserFocus(tabId: number): Promise<UserFocus> {
  const focus = cache.get(tabId) ?? queryFocus(tabId).catch(() => ({}));
  cache.set(tabId, focus);
  return focus;
}

export async function restoreUserFocus(focus: Promise<UserFocus> | undefined): Promise<void> {
  const { tabId, windowId } = (await focus) ?? {};
  if (tabId !== undefined) await chrome.tabs.update(tabId, { active: true }).catch(ignore);
  if (windowId !== undefined) await chrome.windows.update(windowId, { focused: true }).catch(ignore);
}

/** Brings a tab to the front for a handover or, with front false, returns the user to where they were. */
export async function showTab(state: { tabId: number; handover?: Handover }, front: boolean): Promise<void> {
  if (!front) {
    const returnTo = state.handover?.returnTo;
    state.handover = undefined;
    return restoreUserFocus(returnTo);
  }
  state.handover ??= { returnTo: currentUserFocus(state.tabId) };
  await state.handover.returnTo;
  const tab = await chrome.tabs.update(state.tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
