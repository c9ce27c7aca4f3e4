// Starts and ends an action: its state, the debugger's interception, and the tracker in the page.
import { installFilePickers } from '../../main-world/file-pickers';
import { installTracker } from '../../main-world/tracker';
import type { Action, PageReport } from '../../shared/protocol';
import { CHANNEL } from '../frames/call-page';
import type { Frame } from '../frames/frame';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { currentUserFocus } from '../tabs/user-focus';
import { ActionState } from './action-state';

/** Runs in a document that the action loads, before the page's own scripts. */
const TRACKER_AT_LOAD = `(${installTracker})(${JSON.stringify(CHANNEL)}, true);
  if (window === top) (${installFilePickers})(${JSON.stringify(CHANNEL)})`;

/** Runs work as the tab's current action, which the browser's events then update. */
export async function runAction(
  { tab }: CallContext,
  request: Partial<Action>,
  work: (action: ActionState) => Promise<PageReport>,
): Promise<PageReport> {
  const action = new ActionState(request, tab.commits, tab.network);
  action.inputFrame = tab.action.inputFrame;
  if (request.awaitMs) action.requests = tab.action.requests;
  // A drag with the raw mouse spans several actions.
  if (request.kind !== 'drag') action.dragData = tab.action.dragData;
  action.userFocus = currentUserFocus(tab.tabId);
  action.isRunning = true;
  tab.action = action;
  tab.interception.start(TRACKER_AT_LOAD);
  try {
    return await work(action);
  } finally {
    action.isRunning = false;
    action.endedAt = performance.now();
    if (action.isHeld) tab.interruptedAction = action;
    tab.writes.actionEnded();
    if (tab.action === action) tab.interception.stopSoon();
  }
}

/** Puts a tracker in a frame that has none, to follow the work that the coming input causes. */
export async function injectTracker(ctx: CallContext, frame: Frame): Promise<void> {
  const target = { tabId: ctx.tab.tabId, frameIds: [frame.id] };
  const where = { target, world: 'MAIN', injectImmediately: true } as const;
  // In this order, because a new tracker removes what was there.
  const installing = chrome.scripting
    .executeScript({ ...where, func: installTracker, args: [CHANNEL, false] })
    .then(() => chrome.scripting.executeScript({ ...where, func: installFilePickers, args: [CHANNEL] }));
  await ctx.guard(installing).catch(ignore);
}
