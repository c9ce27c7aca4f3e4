// The frame tree: which frame holds a target, and where its points lie in the tab.
import type { Facts, Point, ResolveRequest } from '../../shared/protocol';
import { isRefusal, Refusal } from '../../shared/refusal';
import { ignore } from '../signal';
import type { Job } from '../tabs/call-context';
import { type Frame, TOP } from '../tabs/tab-state';
import { CHANNEL, callPage } from './call-page';

/** One hung advertisement must not hold up the whole page. */
export const FRAME_MS = 2000;
const MOST_FRAMES = 40;
const SCROLL_ATTEMPTS = 3;

type FrameDetails = chrome.webNavigation.GetAllFrameResultDetails;

/** Runs in a child frame. Frames in shadow roots have no index, and greet their parent in its place. */
function introduce(greeting: string, token: string): number | string {
  for (let index = 0; index < parent.length; index++) if (parent[index] === window) return index;
  parent.postMessage(greeting + token, '*');
  return token;
}

async function identify(job: Job, parent: Frame, strangers: FrameDetails[]): Promise<void> {
  const { session } = job;
  await callPage(job, parent, 'expectGreetings', null, { ms: FRAME_MS });
  const ask = async ({ frameId }: FrameDetails): Promise<number | string> => {
    const target = { tabId: session.tabId, frameIds: [frameId] };
    const asking = chrome.scripting.executeScript({
      target,
      injectImmediately: true,
      func: introduce,
      args: [`${CHANNEL}:frame:`, crypto.randomUUID()],
    });
    return (await job.guard(asking, FRAME_MS / 2).catch(ignore))?.[0]?.result ?? -1;
  };
  const hosts = await callPage(job, parent, 'hostsOf', await Promise.all(strangers.map(ask)), { ms: FRAME_MS });
  for (const [index, { documentId, frameId }] of strangers.entries()) {
    const host = hosts[index];
    if (host) session.frames.set(documentId, { id: frameId, parent, host });
  }
}

async function listFrames(job: Job): Promise<FrameDetails[]> {
  const all = (await chrome.webNavigation.getAllFrames({ tabId: job.session.tabId })) ?? [];
  const alive = new Set(all.map((frame) => frame.documentId));
  for (const id of job.session.frames.keys()) if (!alive.has(id)) job.session.frames.delete(id);
  const mayEnter = ({ url }: FrameDetails): boolean => /^(about|data):/.test(url) || job.allows(url);
  return all.filter((frame) => frame.documentLifecycle === 'active' && !frame.errorOccurred && mayEnter(frame));
}

/** The frames directly inside one, less those that the site rules refuse. */
export async function childFrames(job: Job, parent: Frame, known?: FrameDetails[]): Promise<Frame[]> {
  const { frames } = job.session;
  const children = (known ?? (await listFrames(job)))
    .filter((frame) => frame.parentFrameId === parent.id)
    .slice(0, MOST_FRAMES);
  const strangers = children.filter((child) => !frames.has(child.documentId));
  if (strangers.length > 0) await identify(job, parent, strangers).catch(ignore);
  return children.flatMap((child) => frames.get(child.documentId) ?? []);
}

/** The top frame, then the others level by level. */
export async function allFrames(job: Job): Promise<Frame[]> {
  const known = await listFrames(job);
  const frames = [TOP];
  for (const frame of frames) {
    if (frames.length < MOST_FRAMES) frames.push(...(await childFrames(job, frame, known)));
  }
  return frames;
}

/** Tries the top frame, and if the target is not there, all the others. */
export async function inOwningFrame<Value>(
  job: Job,
  ask: (frame: Frame, ms?: number) => Promise<Value>,
): Promise<[Value, Frame]> {
  try {
    return [await ask(TOP), TOP];
  } catch (missing) {
    if (!isRefusal(missing, 'not_found')) throw missing;
    const found: [Value, Frame][] = [];
    let refusal = missing;
    for (const frame of (await allFrames(job)).slice(1)) {
      try {
        found.push([await ask(frame, FRAME_MS), frame]);
      } catch (error) {
        // A frame that has the element says more than "not here".
        const isTelling = isRefusal(error, 'gone', 'changed', 'ambiguous', 'disabled', 'bad_argument', 'not_found');
        if (isTelling && error.message !== missing.message) refusal = error;
      }
    }
    if (found.length > 1)
      throw new Refusal(
        'ambiguous',
        `The target is ambiguous: it matches in ${found.length} frames. Use a ref from a snapshot.`,
      );
    if (!found[0]) throw refusal;
    return found[0];
  }
}

export async function frameOfRef(job: Job, ref: string): Promise<Frame> {
  const known = job.session.lastResolved.get(ref);
  if (known) return known;
  const [, frame] = await inOwningFrame(job, async (frame, ms) => {
    if (!(await callPage(job, frame, 'holds', ref, { ms })))
      throw new Refusal('not_found', `The ref ${ref} is not on this page. Take a snapshot for current refs.`);
  });
  return frame;
}

export async function resolve(job: Job, request: ResolveRequest): Promise<Facts> {
  let [answer, frame] = await inOwningFrame(job, (frame, ms) => callPage(job, frame, 'resolve', request, { ms }));
  while ('host' in answer) {
    const { host, point } = answer;
    const child = (await childFrames(job, frame)).find((each) => each.host === host);
    if (!child)
      throw new Refusal('refused', 'The target is inside a frame that Pillion may not enter, so nothing was done.');
    frame = child;
    answer = await callPage(job, frame, 'resolve', { ...request, target: point ? `point:${point.x},${point.y}` : '' });
  }
  const { lastResolved } = job.session;
  if (lastResolved.size > 20) lastResolved.clear();
  lastResolved.set(answer.facts.ref ?? '', frame);
  return answer.facts;
}

/** Maps a frame's points into the tab's viewport. With check, it refuses if the first is covered on the way. */
export async function toTop(job: Job, frame: Frame, points: Point[], check = false): Promise<Point[]> {
  if (!frame.parent) return points;
  const mapped = await callPage(job, frame.parent, 'fromFrame', { host: frame.host ?? '', points, check });
  return toTop(job, frame.parent, mapped, check);
}

/** A point target is given in the tab's viewport, and its frame needs it in its own. */
export async function localTarget(job: Job, frame: Frame, target: string): Promise<string> {
  const [ref, place] = target.split('@');
  if (!place || !frame.parent) return target;
  const [x = 0, y = 0] = place.split(',').map(Number);
  const corners = [
    { x: 0, y: 0 },
    { x: 1, y: 0 },
    { x: 0, y: 1 },
  ];
  const [origin, right, down] = (await toTop(job, frame, corners)) as [Point, Point, Point];
  const matrix = new DOMMatrix([
    right.x - origin.x,
    right.y - origin.y,
    down.x - origin.x,
    down.y - origin.y,
    origin.x,
    origin.y,
  ]);
  const local = matrix.inverse().transformPoint({ x, y });
  return `${ref}@${local.x},${local.y}`;
}

/** Where in the tab to send input for a point of a frame, scrolling the frames around it if need be. */
export async function reachInTab(job: Job, frame: Frame, target: string, start: Point): Promise<Point> {
  if (!frame.parent) return start;
  for (let attempt = 0, point = start; ; attempt++) {
    // Scrolling crosses processes, and the browser routes input by the last frame that it drew.
    await callPage(job, TOP, 'awaitFrames', 3);
    try {
      return (await toTop(job, frame, [point], true))[0] as Point;
    } catch (error) {
      if (!isRefusal(error, 'covered', 'hidden') || attempt === SCROLL_ATTEMPTS || target.includes('@')) throw error;
      point = (await callPage(job, frame, 'realign', { target, attempt })) ?? point;
    }
  }
}
