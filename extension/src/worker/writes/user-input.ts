// Tells whether the user has taken over an agent's tab, so that their own writes are never held.
import { ignore } from '../signal';

/** A page that does not answer in this time counts as untouched. */
const ANSWER_MS = 300;

/** Runs in each frame. Without the page script no agent has acted in the document, so any input was the user's. */
function hasInputSince(time: number): boolean {
  const lastInputOn = globalThis.pillionPage?.lastInputOn;
  if (typeof lastInputOn === 'number') return lastInputOn > time;
  return window === top && navigator.userActivation.isActive;
}

/** since is from Date.now(). Only the front tab of a window can get input from the user. */
export async function hasUserInput(tabId: number, since: number): Promise<boolean> {
  if (!(await chrome.tabs.get(tabId).catch(ignore))?.active) return false;
  const target = { tabId, allFrames: true };
  const asking = chrome.scripting.executeScript({
    target,
    injectImmediately: true,
    func: hasInputSince,
    args: [since],
  });
  const timeout = new Promise<undefined>((resolve) => setTimeout(resolve, ANSWER_MS));
  const answers = await Promise.race([asking.catch(ignore), timeout]);
  return answers?.some(({ result }) => result) ?? false;
}
