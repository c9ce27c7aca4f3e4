// The steps of one action: check the target, send the input once, settle, and report.
import type { Action, ActionKind, Change, PageReport, PageTool, Point, Wait } from '../../shared/protocol';
import { isRefusal, messageOf, Refusal } from '../../shared/refusal';
import { parseChord } from '../cdp/key-chords';
import { closeDialog } from '../cdp/page';
import { callPage } from '../frames/call-page';
import { type Frame, TOP } from '../frames/frame';
import { FRAME_MS, frameOfTarget, localTarget, pointInTab } from '../frames/frame-tree';
import { newlyLoadedFrames, wait } from '../reading/read-page';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import type { ActionState } from './action-state';
import { click, clickAsScreenReader, hover } from './click';
import { drag } from './drag';
import { evaluate } from './evaluate';
import { guardWrites, untilDoneOrHeld } from './guarded-input';
import { press, typeText } from './keyboard';
import { injectTracker, runAction } from './lifecycle';
import { mouse, wheel } from './mouse';
import { otherWatchedFrames, reportAction } from './report';
import { checkForProgramPrompt, requireTrustedInput } from './send-input';
import { awaitActivity, settle } from './settle';

const PENDING_NAVIGATION_MS = 5000;
/** The part of a call's time that a page's tool leaves for the report. */
const PAGE_TOOL_MARGIN_MS = 5000;
const LATE_FRAME_CHARS = 2000;
/** The actions that have no synthetic form, as an error names them. */
const NEED_TRUSTED_INPUT: Partial<Record<ActionKind, string>> = { drag: 'Dragging', mouse: 'The mouse' };

async function perform(ctx: CallContext, action: ActionState): Promise<void> {
  const { frame, request, report } = action;
  const point = report.point as Point;
  switch (request.kind) {
    case 'click':
      return point ? click(ctx, action, point) : clickAsScreenReader(ctx, action);
    case 'hover':
      return hover(ctx, action, point);
    case 'drag':
      return drag(ctx, action, point);
    case 'type':
      return typeText(ctx, action);
    case 'key':
      await press(ctx, frame, request.key ?? '', request.phase);
      if (request.key === 'Enter') await callPage(ctx, frame, 'awaitTerminal', null).catch(ignore);
      return;
    case 'scroll':
      return point ? wheel(ctx, action, point) : callPage(ctx, frame, 'perform', null);
    case 'mouse':
      return mouse(ctx, action);
    case 'observe':
      return request.awaitMs ? awaitActivity(ctx, action, request.awaitMs) : undefined;
    case 'page_tool': {
      await callPage(ctx, frame, 'perform', null);
      const call = { tool: request.tool as PageTool, input: request.text ?? '{}' };
      report.data = await callPage(ctx, frame, 'callPageTool', call, { ms: ctx.timeLeft - PAGE_TOOL_MARGIN_MS });
      return;
    }
    default:
      await callPage(ctx, frame, 'perform', null);
      if (request.kind === 'evaluate') report.data = await evaluate(ctx, request.text ?? '', request.target);
  }
}

/** Has each watched frame start recording changes. The target's frame also checks the target and finds its point. */
async function begin(ctx: CallContext, { frame, report }: ActionState, request: Action | null): Promise<void> {
  const target = request?.target && (await localTarget(ctx, frame, request.target));
  const loaded = await newlyLoadedFrames(ctx, LATE_FRAME_CHARS, true);
  const watched = otherWatchedFrames(ctx, frame);
  const others = watched.map((other) => callPage(ctx, other, 'begin', null, { ms: FRAME_MS }).catch(ignore));
  const own = callPage(ctx, frame, 'begin', request && { ...request, target });
  const [{ point, late, isTracked }, ...rest] = await Promise.all([own, ...others]);
  const lateElsewhere = rest.flatMap((other, index): Change[] => {
    if (!other?.isForeign || other.late.length === 0) return other?.late ?? [];
    // Another site's frame is often an advertisement, so it is only named.
    return [{ added: true, node: { role: 'iframe', ref: watched[index]?.host, states: ['changed'] } }];
  });
  report.late = [...lateElsewhere, ...late, ...loaded];
  if (request && !isTracked) await injectTracker(ctx, frame);
  if (point && /^(click|hover|drag|scroll)$/.test(request?.kind ?? ''))
    report.point = await pointInTab(ctx, frame, target ?? '', point);
}

/** Tells the page scripts that the action failed, so that they stop recording it. */
function abandon(ctx: CallContext, current: Frame): Promise<unknown> {
  ctx.tab.unreportedChanges.push(...(ctx.tab.action.report.late ?? []));
  const frames = [current, ...otherWatchedFrames(ctx, current)];
  return Promise.allSettled(frames.map((frame) => callPage(ctx, frame, 'abandon', null, { ms: 300 })));
}

async function answerDialog(ctx: CallContext, action: ActionState): Promise<void> {
  const { digest, accept = false, keepText, text } = action.request;
  const { tab } = ctx;
  const { dialog } = tab;
  if (!dialog || dialog.id !== digest)
    throw new Refusal('changed', 'That dialog has closed, so nothing was answered. Take a snapshot.');
  if (!tab.debugger.isAttached)
    throw new Refusal(
      'refused',
      'The debugger was detached while the dialog was open, so only the user can answer it. Use browser_handover.',
    );
  await closeDialog(ctx.cdp, accept, keepText ? dialog.defaultPrompt : text).catch(ignore);
  if (tab.dialog === dialog) tab.dialog = undefined;
  if (dialog.type !== 'beforeunload') return;
  if (accept) action.expect('navigation', 1000);
  else tab.loading.delete(action.frame.id);
}

/** Returns if a dialog, a navigation or a closed tab interrupted the input, since the report shows those. Otherwise throws. */
async function explainInterruption(ctx: CallContext, action: ActionState, error: unknown): Promise<void> {
  const { tab } = ctx;
  if (error instanceof Refusal && !isRefusal(error, 'gone', 'no_tab', 'timeout', 'dialog_open', 'unreadable'))
    throw error;
  // The event for a closed tab or a new page can arrive after the error that it caused.
  const isExplained = (): boolean =>
    tab.isBlocked ||
    tab.popupWithDialog !== undefined ||
    tab.loading.has(action.frame.id) ||
    action.hasLoaded(action.frame);
  if (await ctx.until(isExplained, 200)) return;
  if (isRefusal(error, 'timeout')) throw outcomeUnknown('the input was sent, and the page has not answered since');
  throw outcomeUnknown(`the page or its frame changed while the input was on its way (${messageOf(error)})`);
}

function outcomeUnknown(why: string): Refusal {
  return new Refusal('outcome_unknown', `Outcome unknown: ${why}. Do not repeat the action before you have checked.`);
}

function navigatingAway(): Refusal {
  return new Refusal('gone', 'The tab is moving to another page, so nothing was done. Take a snapshot.');
}

/** Input that is sent while a navigation is pending could land on either page. */
async function requireNoNavigation(ctx: CallContext): Promise<void> {
  const { tab } = ctx;
  const commits = tab.commitsOf(TOP);
  const isDecided = await ctx.until(() => tab.loading.get(0)?.isCommitted !== false, PENDING_NAVIGATION_MS);
  ctx.check();
  if (!isDecided || tab.commitsOf(TOP) !== commits) throw navigatingAway();
}

export async function act(ctx: CallContext, request: Action, url: string): Promise<PageReport> {
  const { tab } = ctx;
  const { kind, target } = request;
  // A bad key is refused before anything is done.
  if (kind === 'key') parseChord(request.key ?? '');
  if (kind === 'evaluate') await ctx.requireDebugger('A script');
  if (kind !== 'dialog') ctx.check();
  if (target) await requireNoNavigation(ctx);
  // These two send no input of their own, and report what the previous action went on to do.
  const isFollowUp = kind === 'dialog' || kind === 'observe';
  if (!isFollowUp) await checkForProgramPrompt(ctx).catch(ignore);
  const needsTrustedInput = NEED_TRUSTED_INPUT[kind];
  if (needsTrustedInput) await requireTrustedInput(ctx, needsTrustedInput);
  const frame = target ? await frameOfTarget(ctx, target) : isFollowUp ? tab.action.inputFrame : TOP;
  const steps = async (action: ActionState): Promise<PageReport> => {
    action.frame = frame;
    action.inputFrame = frame;
    try {
      if (kind === 'dialog') {
        await answerDialog(ctx, action);
      } else {
        await begin(ctx, action, request);
        ctx.check();
        if (action.hasLoaded(frame) && !isFollowUp) throw navigatingAway();
        const input = perform(ctx, action).catch((error) => explainInterruption(ctx, action, error));
        await untilDoneOrHeld(ctx, action, input);
      }
      await settle(ctx, action, !isFollowUp);
      const hasClosedItself = tab.isClosed && (tab.opener !== undefined || kind === 'evaluate');
      if ((tab.isClosed || tab.isCrashed) && !isFollowUp && !action.page.hasAnswered && !hasClosedItself)
        throw outcomeUnknown(`the tab ${tab.isClosed ? 'was closed' : 'crashed'} while the input was on its way`);
      return await reportAction(ctx, action, url);
    } catch (error) {
      await abandon(ctx, frame);
      throw error;
    }
  };
  return runAction(ctx, request, (action) =>
    kind === 'observe' ? steps(action) : guardWrites(ctx, url, () => steps(action)),
  );
}

/** Waiting, or changing the viewport, is reported like an action with no input. */
export function observeWhile(ctx: CallContext, url: string, work: () => Promise<void>): Promise<PageReport> {
  return runAction(ctx, { settleMs: 50 }, async (action) => {
    try {
      await begin(ctx, action, null).catch((error) => {
        if (!isRefusal(error, 'unreadable', 'gone', 'timeout')) throw error;
      });
      await work();
      await settle(ctx, action);
      return { ...(await reportAction(ctx, action, url)), busy: [] };
    } catch (error) {
      await abandon(ctx, TOP);
      throw error;
    }
  });
}

export function waitFor(ctx: CallContext, request: Wait, url: string): Promise<PageReport> {
  return observeWhile(ctx, url, () => wait(ctx, request));
}
