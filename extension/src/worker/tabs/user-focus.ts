// Which tab and window the user is in, so that they can be returned there when a page brings a new tab forward.
import { ignore } from '../signal';

export interface UserFocus {
  /** The window of the agent's tab, its active tab, and whether it is minimised. */
  windowId: number;
  tabId?: number;
  isMinimised: boolean;
  /** The focused window, unless the user is in another program. */
  focusedId?: number;
  seenAt: number;
}

/** On Linux no event tells that the user has left for another program, so an answer is kept only this long. */
const CACHE_MS = 500;
/** After this long the user may have come to the browser by themselves, and is not sent away from it. */
const RECENT_MS = 2000;
/** How long the desktop may take to give the focus to a window that a page has raised. */
const RAISE_MS = 1000;
const LOOK_MS = 10;

/** By the id of the agent's tab, so that a run of actions asks the browser once. No action waits for the answer. */
const cache = new Map<number, { focus: Promise<UserFocus | undefined>; askedAt: number }>();
/** The last two active tabs of each window, because the user may move on between an action and the tab that it opens. */
const lastActive = new Map<number, number[]>();

export function watchUserFocus(): void {
  const { tabs, windows } = chrome;
  for (const event of [tabs.onActivated, tabs.onAttached, windows.onFocusChanged, windows.onBoundsChanged])
    event.addListener(() => cache.clear());
  tabs.onActivated.addListener(({ windowId, tabId }) => {
    lastActive.set(windowId, [...(lastActive.get(windowId) ?? []), tabId].slice(-2));
  });
  windows.onRemoved.addListener((windowId) => lastActive.delete(windowId));
  tabs.onRemoved.addListener((tabId) => cache.delete(tabId));
}

async function queryFocus(tabId: number): Promise<UserFocus> {
  const [{ windowId }, windows] = await Promise.all([chrome.tabs.get(tabId), chrome.windows.getAll()]);
  const [active] = await chrome.tabs.query({ active: true, windowId });
  return {
    windowId,
    tabId: active?.id,
    isMinimised: windows.some(({ id, state }) => id === windowId && state === 'minimized'),
    focusedId: windows.find(({ focused }) => focused)?.id,
    seenAt: performance.now(),
  };
}

export function currentUserFocus(tabId: number): Promise<UserFocus | undefined> {
  const cached = cache.get(tabId);
  if (cached && performance.now() - cached.askedAt < CACHE_MS) return cached.focus;
  const focus = queryFocus(tabId).catch(ignore);
  cache.set(tabId, { focus, askedAt: performance.now() });
  return focus;
}

/** Only for when the user asks to see a tab. */
export async function goToTab(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}

/** Undoes what the browser did for a new tab or popup window. The steps are sent together, since keys are being lost. */
export async function restoreUserFocus(before: Promise<UserFocus | undefined> | undefined, newTab: number) {
  const focus = await before;
  if (!focus) return;
  const { windowId, isMinimised, focusedId, seenAt } = focus;
  const tabId = lastActive.get(windowId)?.findLast((id) => id !== newTab) ?? focus.tabId;
  const { tabs, windows } = chrome;
  if (focusedId === undefined && performance.now() - seenAt < RECENT_MS) returnToOtherProgram(newTab).catch(ignore);
  await Promise.allSettled([
    tabId !== undefined && tabs.update(tabId, { active: true }),
    isMinimised && windows.update(windowId, { state: 'minimized' }),
    focusedId !== undefined && windows.update(focusedId, { focused: true }),
  ]);
}

/** Some desktops refuse the browser the focus, and then nothing is done. The focus event comes even so. */
async function returnToOtherProgram(newTab: number): Promise<void> {
  const { windowId } = await chrome.tabs.get(newTab);
  const deadline = performance.now() + RAISE_MS;
  while (!(await chrome.windows.get(windowId)).focused) {
    if (performance.now() > deadline) return;
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
  // On Linux a window that is told to lose the focus keeps it, and drops the keys. Only minimising passes it on.
  const isLinux = navigator.platform.startsWith('Linux');
  await chrome.windows.update(windowId, isLinux ? { state: 'minimized' } : { focused: false });
}
