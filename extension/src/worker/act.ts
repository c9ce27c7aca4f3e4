// One action: arm, send once, settle, report.
import type { Action, Change, Point, Report, Wait } from '../protocol';
import { isRefusal, Refusal } from '../refusal';
import { evaluate } from './evaluate';
import { FRAME_MS, frameOfRef, localTarget, reachInTab } from './frames';
import { Input } from './input';
import type { Job } from './job';
import { parseChord } from './keys';
import { callPage } from './page-call';
import { wait } from './reading';
import { bystanders, conclude } from './report';
import { type Frame, TOP } from './session';
import { ignore } from './signal';
import { Watch } from './watch';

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
  const [{ point, late }, , ...rest] = await Promise.all([own, action ? watch.track() : undefined, ...others]);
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
  await session.debugger
    .send('Page.handleJavaScriptDialog', { accept: action.accept ?? false, promptText: action.text })
    .catch(ignore);
  if (session.dialog === dialog) session.dialog = undefined;
  if (dialog.type !== 'beforeunload') return;
  if (action.accept) session.expect('navigation', 1000);
  else session.loading.delete(watch.frame.id);
}

/** An error that interrupts input which has been sent. The report says what it was. */
function isInterruption(job: Job, error: unknown, action: Action): boolean {
  if (job.session.isBlocked) return true;
  return (
    isRefusal(error, 'gone', 'no_tab') &&
    job.session.loading.size + job.session.expected.size > 0 &&
    action.kind !== 'drag'
  );
}

export async function act(job: Job, action: Action, url: string): Promise<Report> {
  const { session } = job;
  if (action.kind === 'key') parseChord(action.key ?? '');
  if (action.kind === 'drag' || action.kind === 'evaluate')
    await job.requireDebugger(action.kind === 'drag' ? 'Dragging' : 'A script');
  if (action.kind !== 'dialog') job.check();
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
      await deliver(job, frame, action, report).catch((error) => {
        if (isRefusal(error, 'timeout') && !session.isBlocked) {
          throw new Refusal(
            'outcome_unknown',
            'Outcome unknown: the input was sent, and the page has not answered since. Do not repeat it before you have looked at the page.',
          );
        }
        if (!isInterruption(job, error, action) && !watch.hasLoaded(frame)) throw error;
      });
    }
    await watch.settle(!isSequel);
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
