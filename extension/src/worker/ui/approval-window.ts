// Opens and closes the approval window.

import { APPROVAL_WINDOW } from '../../shared/ui-messages';
import { ignore } from '../signal';

const approvalPage = chrome.runtime.getURL('approval.html');
let queue: Promise<unknown> = Promise.resolve();

/** One at a time, or two requests would each open a window. */
function withWindow(use: (windowId: number | undefined) => unknown): Promise<unknown> {
  const done = queue.then(async () => {
    const popups = await chrome.tabs.query({ windowType: 'popup' });
    return use(popups.find((tab) => (tab.pendingUrl ?? tab.url) === approvalPage)?.windowId);
  });
  queue = done.catch(ignore);
  return done;
}

/** Pass focused only when the user asked to see the window: otherwise their typing would land in it. */
export function showApprovalWindow(focused: boolean): Promise<unknown> {
  return withWindow(async (open) => {
    const windowId =
      open ?? (await chrome.windows.create({ url: approvalPage, type: 'popup', ...APPROVAL_WINDOW, focused }))?.id;
    if (windowId !== undefined) await chrome.windows.update(windowId, focused ? { focused } : { drawAttention: true });
  });
}

export function closeApprovalWindow(): Promise<unknown> {
  return withWindow((windowId) => windowId !== undefined && chrome.windows.remove(windowId));
}
