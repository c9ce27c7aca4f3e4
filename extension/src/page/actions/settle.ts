// The page's half of settling: timers, promises and animations. The worker watches the network.
import type { TrackerStatus } from '../../main-world/tracker';
import { finiteAnimations, nextFrame } from '../dom/animation';
import { counts, flushMutations, isScrolling } from '../dom/mutations';
import { hasEmptyMain, isBlank, looksUnfinished } from '../search/loading';
import { askTracker, UNTRACKED } from './tracker-channel';

/** Repeating work is waited for only if it runs again this soon after the page last changed. */
const PROGRESS_MS = 120;
const LONGEST_REPEAT_MS = 1500;
/** A looping timer is waited for this long after the page's content changed, which allows for a countdown in seconds. */
const LOOP_QUIET_MS = 1100;
/** It may also be polling for other work, and so gets this long after that has ended. */
const LOOP_POLL_MS = 300;
const LOAD_EVENT_MS = 1000;
/** Any timer may be the one that fills an empty main region, so all count until the page has stood still this long. */
const EMPTY_MAIN_MS = 1100;
/** A page that shows little may be getting the rest over a socket, until it has stood still this long. */
const SOCKET_QUIET_MS = 500;
/** How long changes from an unknown source, which may be endless, keep the wait open. */
const MAX_UNTRACKED_FRAMES = 10;

export interface Settled {
  isBusy: boolean;
  printed: boolean;
  hasLongTimer: boolean;
}

export interface SettleRequest {
  ms: number;
  /** True for a document that has just loaded. */
  isLoad: boolean;
}

/** The page as it was when the action began. */
export interface PageBefore {
  counts: typeof counts;
  animations: Set<Animation>;
}

/**
 * True when waiting for a frame could show nothing more: the tracker has seen all the page's work and
 * it is done, and either only text has changed or a loaded page does not watch its own layout.
 */
function canSkipFrame(status: TrackerStatus, isLoad: boolean, before: PageBefore): boolean {
  if (!status.seesAll || status.waiting + status.repeating + status.deferred + status.looping > 0) return false;
  if (isLoad) return document.readyState === 'complete' && !status.watchesLayout && status.sockets === 0;
  const { significant, elements, attributes } = before.counts;
  return counts.significant !== significant && counts.elements === elements && counts.attributes === attributes;
}

/** Resolves once the tracked work is done and the page has drawn its result. */
export async function settle({ ms, isLoad }: SettleRequest, before: PageBefore): Promise<Settled> {
  const start = performance.now();
  const progress = (): number => {
    flushMutations();
    return isLoad ? counts.elements : counts.significant;
  };
  const isAnimating = (): boolean => !isLoad && finiteAnimations().some((each) => !before.animations.has(each));
  let [seen, progressAt, untrackedFrames, quietFrames, quietFramesNeeded] = [progress(), start, 0, 0, 1];
  let status = askTracker('status') ?? UNTRACKED;
  const settled = (isBusy: boolean): Settled => ({
    isBusy,
    printed: status.printed,
    hasLongTimer: status.later + status.looping > 0,
  });
  // Reading the page is costly, so it is read again only after it has changed.
  let look = { at: -1, isUnfinished: false };
  const isUnfinished = (): boolean => {
    if (look.at !== counts.all) look = { at: counts.all, isUnfinished: looksUnfinished() };
    return look.isUnfinished;
  };
  let [content, loopUntil] = [counts.content, start + LOOP_QUIET_MS];
  const isLooping = (): boolean => status.looping > 0 && performance.now() < loopUntil;
  const awaitsSocket = (): boolean =>
    status.sockets > 0 && (performance.now() - progressAt < SOCKET_QUIET_MS ? isUnfinished() : isBlank());
  let isDone = canSkipFrame(status, isLoad, before) && !isAnimating();
  while (!isDone && quietFrames < quietFramesNeeded) {
    if (performance.now() - start >= ms) return settled(status.waiting > 0 || isLooping() || awaitsSocket());
    await nextFrame();
    const [last, now] = [status, performance.now()];
    status = askTracker('status') ?? UNTRACKED;
    const hasChanged = progress() !== seen;
    if (hasChanged) [seen, progressAt] = [progress(), now];
    if (counts.content !== content) [content, loopUntil] = [counts.content, now + LOOP_QUIET_MS];
    if (last.waiting > 0) loopUntil = Math.max(loopUntil, now + LOOP_POLL_MS);
    const mayProgress = now + status.idleMs - progressAt < PROGRESS_MS;
    const isWorking =
      status.waiting > 0 ||
      isLooping() ||
      awaitsSocket() ||
      (status.repeating > 0 && mayProgress && (isLoad || now - start < LONGEST_REPEAT_MS)) ||
      (isLoad && document.readyState !== 'complete' && now - start < LOAD_EVENT_MS) ||
      (isScrolling() && now - start < LONGEST_REPEAT_MS) ||
      isAnimating() ||
      (status.deferred > 0 && (mayProgress || isUnfinished())) ||
      (isLoad &&
        status.deferred + status.repeating + status.sockets > 0 &&
        now - progressAt < EMPTY_MAIN_MS &&
        hasEmptyMain());
    const hasFinished = status.finished !== last.finished;
    // A framework may draw the result of asynchronous work a frame or two after it ends.
    if (isWorking || hasFinished || hasChanged) quietFramesNeeded = hasChanged || isLoad ? 1 : 2;
    quietFrames =
      isWorking || hasFinished || (hasChanged && untrackedFrames++ < MAX_UNTRACKED_FRAMES) ? 0 : quietFrames + 1;
    isDone = !isWorking && hasFinished && hasChanged && canSkipFrame(status, isLoad, before);
  }
  return settled(false);
}
