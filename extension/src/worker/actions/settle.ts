// Settling: waits for the navigations, requests and timers that an action caused, and for nothing else.
import { isRefusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { type Frame, TOP } from '../frames/frame';
import { ignore } from '../signal';
import { type CallContext, PAGE_TIMEOUT_MS } from '../tabs/call-context';
import { hasUnansweredWrite } from '../writes/sent';
import type { ActionState } from './action-state';

const SETTLE_MS = 3000;
const LOAD_MS = 30_000;
/** Other frames than the action's are often advertisements, so their loads get only this long. */
const OTHER_FRAME_MS = 1500;
const VERDICT_MS = 1000;
const ANSWER_MS = 1000;
/** Time kept back from the deadline for the report. */
const REPORT_MS = 1500;

/** True while the top frame or the action's frame loads a document that is worth waiting for. */
export function isNavigating({ tab }: CallContext, action: ActionState): boolean {
  const isLoading = (frame: Frame): boolean => {
    const load = tab.loading.get(frame.id);
    if (!load) return false;
    // A document that was already streaming in is waited for only if the caller asked, or has not seen it yet.
    const isOld = load.isCommitted && load.startedAt < action.startedAt;
    return !isOld || action.request.loadMs !== undefined || tab.hasUnreportedPage;
  };
  return isLoading(TOP) || isLoading(action.frame);
}

/** The time until which requests, frame loads and expected events are worth waiting for, or 0 if there are none. */
function pendingUntil({ tab }: CallContext, action: ActionState): number {
  if (tab.writes.hasUndecided) return Number.POSITIVE_INFINITY;
  if (action.requests.caused().some((request) => request.endedAt === undefined)) return Number.POSITIVE_INFINITY;
  const loads = [...tab.loading].filter(([, load]) => load.startedAt >= action.startedAt);
  // A frame that the caller has read, such as a preview pane, may well be where the result appears.
  if (loads.some(([id]) => tab.watchedFrames.has(id))) return Number.POSITIVE_INFINITY;
  const latest = Math.max(0, ...action.expected.values(), ...loads.map(([, load]) => load.startedAt + OTHER_FRAME_MS));
  return latest > performance.now() ? latest : 0;
}

/** Waits in the page for its timers, animations and mutations. Returns false if the page was replaced meanwhile. */
async function settlePage(ctx: CallContext, action: ActionState, ms: number, confirm: boolean): Promise<boolean> {
  const { frame, page } = action;
  const isLoad = action.hasLoaded(frame);
  const isObsolete = (): boolean => isNavigating(ctx, action) || action.isHeld;
  const options = { ms: Math.min(ms + PAGE_TIMEOUT_MS, ctx.timeLeft - REPORT_MS), isObsolete };
  try {
    const settled = await callPage(ctx, frame, 'settle', { ms, isLoad, confirm: confirm && !isLoad }, options);
    // This throws. It is a second call because naming the element that was in the way needs ref numbers.
    if (settled.inputMissed) await callPage(ctx, frame, 'confirm', null);
    page.hasAnswered = true;
    page.isBusy = settled.isBusy;
    page.hasLongTimer = settled.hasLongTimer;
    page.hasPrinted ||= settled.printed;
    page.hasNewElements ||= settled.hasNewElements;
    if (settled.isDownloading && !ctx.tab.downloads.some((download) => download.noticedAt >= action.startedOn))
      action.expect('download', 1000);
    return true;
  } catch (error) {
    if (isRefusal(error, 'covered', 'not_reached', 'disabled', 'hidden')) throw error;
    page.isUnresponsive = isRefusal(error, 'timeout');
    if (!isRefusal(error, 'gone')) return true;
    // The old document's port can close before the navigation event arrives. With no event, the frame was removed.
    const isReplaced = await ctx.until(() => isObsolete() || action.hasLoaded(frame), 100);
    if (!isReplaced) action.frame = frame.parent ?? TOP;
    return false;
  }
}

/** Waits until the page changes or navigates, or its open requests have ended. A change in another frame goes unseen. */
export async function awaitActivity(ctx: CallContext, action: ActionState, ms: number): Promise<void> {
  const wasPending = pendingUntil(ctx, action) > 0;
  const isObsolete = (): boolean => isNavigating(ctx, action) || (wasPending && !pendingUntil(ctx, action));
  await callPage(ctx, action.frame, 'awaitChange', ms, { ms: ms + PAGE_TIMEOUT_MS, isObsolete }).catch(ignore);
}

/** With confirm, it throws if the page says that the input missed its target. A negative settleMs waits only for loads. */
export async function settle(ctx: CallContext, action: ActionState, confirm = false): Promise<void> {
  const { tab } = ctx;
  const settleMs = action.request.settleMs || SETTLE_MS;
  const within = (ms: number): number => performance.now() + Math.min(ms, ctx.timeLeft - REPORT_MS);
  const loadDeadline = within(action.request.loadMs || LOAD_MS);
  let deadline = within(Math.max(settleMs, 0));
  let loads = 0;
  for (let round = 0; round < 200 && !tab.isBlocked && !action.page.isUnresponsive && ctx.timeLeft > 0; round++) {
    const isLoaded = await ctx.until(
      () => !isNavigating(ctx, action) || action.isHeld,
      loadDeadline - performance.now(),
    );
    if (!isLoaded || action.isHeld) break;
    if (action.loadsOf(TOP) !== loads) {
      loads = action.loadsOf(TOP);
      action.frame = TOP;
      if (settleMs < 0 || tab.loadError) break;
      deadline = Math.max(deadline, Math.min(within(settleMs), loadDeadline + SETTLE_MS));
    }
    const isSettled = await settlePage(ctx, action, Math.max(0, deadline - performance.now()), confirm && round === 0);
    if (!isSettled || isNavigating(ctx, action)) continue;
    const justEnded = action.requests.caused().some((request) => (request.endedAt ?? 0) > performance.now() - 10);
    const end = settleMs < 0 ? (action.expected.get('navigation') ?? 0) : Math.min(pendingUntil(ctx, action), deadline);
    if (end <= performance.now() && (!justEnded || deadline <= performance.now())) break;
    await ctx.until(
      () => isNavigating(ctx, action) || action.isHeld || !pendingUntil(ctx, action),
      end - performance.now(),
    );
  }
  // The report must not come before the verdict on a write that the input has made.
  await ctx.until(() => !tab.writes.hasUndecided, VERDICT_MS);
  // The browser can tell of a held write before the page tells of the answers to the writes before it.
  if (action.isHeld) await ctx.until(() => !hasUnansweredWrite(ctx), ANSWER_MS);
  if (action.hasLoaded(TOP)) action.frame = TOP;
}
