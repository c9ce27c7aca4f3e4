// One action: arm, send once, settle, report.
import type { Action, Change, Point, Report, Wait } from '../../shared/protocol';
import { isRefusal, messageOf, Refusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { FRAME_MS, frameOfRef, localTarget, reachInTab } from '../frames/frame-tree';
import { wait } from '../reading/read-page';
import { ignore } from '../signal';
import type { Job } from '../tabs/call-context';
import { type Frame, TOP } from '../tabs/tab-state';
import { evaluate } from './evaluate';
import { Input } from './input';
import { parseChord } from './key-chords';
import { bystanders, conclude } from './report';
import { Watch } from './settler';

const PENDING_MS = 5000;

async function deliver(job: Job, frame: Frame, action: Action, report: Partial<Report>): Promise<void> {
  const input = new Input(job, frame, action);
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
      await callPage(job, frame, 'perform', null);
      report.data = await evaluate(job, action.text ?? '', action.target);
      return;
    default:
      await callPage(job, frame, 'perform', null);
      if (action.kind === 'upload') job.session.chooser = undefined;
  }
}

/** Takes each frame's baseline, and in the target's frame makes the last checks. */
async function begin(job: Job, watch: Watch, action: Action | null): Promise<Partial<Report>> {
  const { frame } = watch;
  const target = action?.target && (await localTarget(job, frame, action.target));
  const others = bystanders(job, frame).map((other) =>
    callPage(job, other, 'begin', null, { ms: FRAME_MS }).catch(ignore),
  );
  const own = callPage(job, frame, 'begin', action && { ...action, target });
  const [{ point, late, isTracked }, ...rest] = await Promise.all([own, ...others]);
  if (action && !isTracked) await watch.track();
  const isPointed = point && /^(click|hover|drag)$/.test(action?.kind ?? '');
  const inTab = isPointed ? await reachInTab(job, frame, target ?? '', point) : undefined;
  // Other frames are often advertisements, whose changes are no news.
  const fromTop: Change[] = frame.parent ? (rest[0]?.late ?? []) : [];
  return { point: inTab, late: [...fromTop, ...late] };
}

function abandon(job: Job, inHand: Frame): Promise<unknown> {
  const frames = [inHand, ...bystanders(job, inHand)];
  return Promise.allSettled(frames.map((frame) => callPage(job, frame, 'abandon', null, { ms: 300 })));
}

async function answerDialog(job: Job, watch: Watch, action: Action): Promise<void> {
  const { session } = job;
  const { dialog } = session;
  if (!dialog || dialog.id !== action.digest)
    throw new Refusal('changed', 'That dialog has closed, so nothing was answered. Take a snapshot.');
  if (!session.debugger.isAttached)
    throw new Refusal(
      'refused',
      'The debugger was detached while the dialog was open, so only the user can answer it. Use browser_handover.',
    );
  const promptText = action.keepText ? dialog.defaultPrompt : action.text;
  await session.debugger
    .send('Page.handleJavaScriptDialog', { accept: action.accept ?? false, promptText })
    .catch(ignore);
  if (session.dialog === dialog) session.dialog = undefined;
  if (dialog.type !== 'beforeunload') return;
  if (action.accept) session.expect('navigation', 1000);
  else session.loading.delete(watch.frame.id);
}

/** Returns if the input was cut short by something that the report will tell, and otherwise throws. */
async function explainBreak(job: Job, watch: Watch, error: unknown): Promise<void> {
  const { session } = job;
  if (error instanceof Refusal && !isRefusal(error, 'gone', 'no_tab', 'timeout', 'dialog_open', 'unreadable'))
    throw error;
  // The browser's news of a closed tab or a new page can come after the error that it caused.
  const isTold = (): boolean =>
    session.isBlocked ||
    session.askingPopup !== undefined ||
    session.loading.has(watch.frame.id) ||
    watch.hasLoaded(watch.frame);
  if (await job.until(isTold, 200)) return;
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
async function requireStaying(job: Job): Promise<void> {
  const { session } = job;
  const commits = session.commitsOf(TOP);
  const isDecided = await job.until(() => session.loading.get(0)?.isCommitted !== false, PENDING_MS);
  job.check();
  if (!isDecided || session.commitsOf(TOP) !== commits) throw leaving();
}

export async function act(job: Job, action: Action, url: string): Promise<Report> {
  const { session } = job;
  if (action.kind === 'key') parseChord(action.key ?? '');
  if (action.kind === 'drag' || action.kind === 'evaluate')
    await job.requireDebugger(action.kind === 'drag' ? 'Dragging' : 'A script');
  if (action.kind !== 'dialog') job.check();
  if (action.target) await requireStaying(job);
  const isSequel = action.kind === 'dialog' || action.kind === 'observe';
  const frame = action.target
    ? await frameOfRef(job, action.target.split('@')[0] ?? '')
    : isSequel
      ? session.actedIn
      : TOP;
  const watch = new Watch(job, frame, action);
  session.actedIn = frame;
  let report: Partial<Report> = { url };
  try {
    if (action.kind === 'dialog') {
      await answerDialog(job, watch, action);
    } else {
      report = { url, ...(await begin(job, watch, action)) };
      job.check();
      if (watch.hasLoaded(frame) && !isSequel) throw leaving();
      await deliver(job, frame, action, report).catch((error) => explainBreak(job, watch, error));
    }
    await watch.settle(!isSequel);
    const hasClosedItself = session.isClosed && (session.opener !== undefined || action.kind === 'evaluate');
    if ((session.isClosed || session.isCrashed) && !isSequel && !watch.isConfirmed && !hasClosedItself) {
      throw unknown(`the tab ${session.isClosed ? 'was closed' : 'crashed'} while the input was on its way`);
    }
    return await conclude(job, watch, report, action);
  } catch (error) {
    await abandon(job, frame);
    throw error;
  } finally {
    watch.stop();
  }
}

/** Waiting, or changing the viewport, is reported like an action with no input. */
export async function observeWhile(job: Job, url: string, work: () => Promise<void>): Promise<Report> {
  const watch = new Watch(job, TOP, { settleMs: 50 });
  try {
    const start = await begin(job, watch, null).catch((error) => {
      if (!isRefusal(error, 'unreadable', 'gone')) throw error;
    });
    await work();
    await watch.settle(false);
    return { ...(await conclude(job, watch, { url, ...start }, {})), busy: [] };
  } catch (error) {
    await abandon(job, TOP);
    throw error;
  } finally {
    watch.stop();
  }
}

export function waitFor(job: Job, request: Wait, url: string): Promise<Report> {
  return observeWhile(job, url, () => wait(job, request));
}
