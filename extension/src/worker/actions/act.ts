// One action: arm, send once, settle, report.
import type { Action, Change, Point, Report, Wait } from '../../shared/protocol';
import { isRefusal, messageOf, Refusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { FRAME_MS, frameOfRef, localTarget, pointInTab } from '../frames/frame-tree';
import { wait } from '../reading/read-page';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { type Frame, TOP } from '../tabs/tab-state';
import { evaluate } from './evaluate';
import { Input } from './input';
import { parseChord } from './key-chords';
import { otherWatchedFrames, reportAction } from './report';
import { Watch } from './settler';

const PENDING_MS = 5000;

async function deliver(ctx: CallContext, frame: Frame, action: Action, report: Partial<Report>): Promise<void> {
  const input = new Input(ctx, frame, action);
  const point = report.point as Point;
  switch (action.kind) {
    case 'click':
      return input.click(point);
    case 'hover':
      return input.hover(point);
    case 'drag':
      await input.drag(point);
      return;
    case 'type':
      return input.type(report);
    case 'key':
      return input.press(parseChord(action.key ?? ''));
    case 'observe':
      return;
    case 'evaluate':
      await callPage(ctx, frame, 'perform', null);
      report.data = await evaluate(ctx, action.text ?? '', action.target);
      return;
    default:
      await callPage(ctx, frame, 'perform', null);
      if (action.kind === 'upload') ctx.tab.chooser = undefined;
  }
}

/** Takes each frame's baseline, and in the target's frame makes the last checks. */
async function begin(ctx: CallContext, watch: Watch, action: Action | null): Promise<Partial<Report>> {
  const { frame } = watch;
  const target = action?.target && (await localTarget(ctx, frame, action.target));
  const others = otherWatchedFrames(ctx, frame).map((other) =>
    callPage(ctx, other, 'begin', null, { ms: FRAME_MS }).catch(ignore),
  );
  const own = callPage(ctx, frame, 'begin', action && { ...action, target });
  const [{ point, late, isTracked }, ...rest] = await Promise.all([own, ...others]);
  if (action && !isTracked) await watch.track();
  const isPointed = point && /^(click|hover|drag)$/.test(action?.kind ?? '');
  const inTab = isPointed ? await pointInTab(ctx, frame, target ?? '', point) : undefined;
  // Other frames are often advertisements, whose changes are no news.
  const fromTop: Change[] = frame.parent ? (rest[0]?.late ?? []) : [];
  return { point: inTab, late: [...fromTop, ...late] };
}

function abandon(ctx: CallContext, current: Frame): Promise<unknown> {
  const frames = [current, ...otherWatchedFrames(ctx, current)];
  return Promise.allSettled(frames.map((frame) => callPage(ctx, frame, 'abandon', null, { ms: 300 })));
}

async function answerDialog(ctx: CallContext, watch: Watch, action: Action): Promise<void> {
  const { tab } = ctx;
  const { dialog } = tab;
  if (!dialog || dialog.id !== action.digest)
    throw new Refusal('changed', 'That dialog has closed, so nothing was answered. Take a snapshot.');
  if (!tab.debugger.isAttached)
    throw new Refusal(
      'refused',
      'The debugger was detached while the dialog was open, so only the user can answer it. Use browser_handover.',
    );
  const promptText = action.keepText ? dialog.defaultPrompt : action.text;
  await tab.debugger.send('Page.handleJavaScriptDialog', { accept: action.accept ?? false, promptText }).catch(ignore);
  if (tab.dialog === dialog) tab.dialog = undefined;
  if (dialog.type !== 'beforeunload') return;
  if (action.accept) tab.expect('navigation', 1000);
  else tab.loading.delete(watch.frame.id);
}

/** Returns if the input was cut short by something that the report will tell, and otherwise throws. */
async function explainInterruption(ctx: CallContext, watch: Watch, error: unknown): Promise<void> {
  const { tab } = ctx;
  if (error instanceof Refusal && !isRefusal(error, 'gone', 'no_tab', 'timeout', 'dialog_open', 'unreadable'))
    throw error;
  // The browser's news of a closed tab or a new page can come after the error that it caused.
  const isTold = (): boolean =>
    tab.isBlocked ||
    tab.popupWithDialog !== undefined ||
    tab.loading.has(watch.frame.id) ||
    watch.hasLoaded(watch.frame);
  if (await ctx.until(isTold, 200)) return;
  if (isRefusal(error, 'timeout')) throw unknown('the input was sent, and the page has not answered since');
  throw unknown(`the page or its frame changed while the input was on its way (${messageOf(error)})`);
}

function unknown(why: string): Refusal {
  return new Refusal('outcome_unknown', `Outcome unknown: ${why}. Do not repeat the action before you have checked.`);
}

function leaving(): Refusal {
  return new Refusal('gone', 'The tab is moving to another page, so nothing was done. Take a snapshot.');
}

/** Input that is sent while a navigation is pending could land on either page. */
async function requireNoNavigation(ctx: CallContext): Promise<void> {
  const { tab } = ctx;
  const commits = tab.commitsOf(TOP);
  const isDecided = await ctx.until(() => tab.loading.get(0)?.isCommitted !== false, PENDING_MS);
  ctx.check();
  if (!isDecided || tab.commitsOf(TOP) !== commits) throw leaving();
}

export async function act(ctx: CallContext, action: Action, url: string): Promise<Report> {
  const { tab } = ctx;
  if (action.kind === 'key') parseChord(action.key ?? '');
  if (action.kind === 'drag' || action.kind === 'evaluate')
    await ctx.requireDebugger(action.kind === 'drag' ? 'Dragging' : 'A script');
  if (action.kind !== 'dialog') ctx.check();
  if (action.target) await requireNoNavigation(ctx);
  const isFollowUp = action.kind === 'dialog' || action.kind === 'observe';
  const frame = action.target
    ? await frameOfRef(ctx, action.target.split('@')[0] ?? '')
    : isFollowUp
      ? tab.actedIn
      : TOP;
  const watch = new Watch(ctx, frame, action);
  tab.actedIn = frame;
  let report: Partial<Report> = { url };
  try {
    if (action.kind === 'dialog') {
      await answerDialog(ctx, watch, action);
    } else {
      report = { url, ...(await begin(ctx, watch, action)) };
      ctx.check();
      if (watch.hasLoaded(frame) && !isFollowUp) throw leaving();
      await deliver(ctx, frame, action, report).catch((error) => explainInterruption(ctx, watch, error));
    }
    await watch.settle(!isFollowUp);
    const hasClosedItself = tab.isClosed && (tab.opener !== undefined || action.kind === 'evaluate');
    if ((tab.isClosed || tab.isCrashed) && !isFollowUp && !watch.isConfirmed && !hasClosedItself) {
      throw unknown(`the tab ${tab.isClosed ? 'was closed' : 'crashed'} while the input was on its way`);
    }
    return await reportAction(ctx, watch, report, action);
  } catch (error) {
    await abandon(ctx, frame);
    throw error;
  } finally {
    watch.stop();
  }
}

/** Waiting, or changing the viewport, is reported like an action with no input. */
export async function observeWhile(ctx: CallContext, url: string, work: () => Promise<void>): Promise<Report> {
  const watch = new Watch(ctx, TOP, { settleMs: 50 });
  try {
    const start = await begin(ctx, watch, null).catch((error) => {
      if (!isRefusal(error, 'unreadable', 'gone')) throw error;
    });
    await work();
    await watch.settle(false);
    return { ...(await reportAction(ctx, watch, { url, ...start }, {})), busy: [] };
  } catch (error) {
    await abandon(ctx, TOP);
    throw error;
  } finally {
    watch.stop();
  }
}

export function waitFor(ctx: CallContext, request: Wait, url: string): Promise<Report> {
  return observeWhile(ctx, url, () => wait(ctx, request));
}
