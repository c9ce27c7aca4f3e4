// The frame tree: which frame holds a target, and where its points lie in the tab.
import { isLocator, parseLocator } from '../../shared/locators/parse-locator';
import { splitAtFrames } from '../../shared/locators/steps';
import type { Facts, Point, ResolveRequest } from '../../shared/protocol';
import { isRefusal, Refusal } from '../../shared/refusal';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { activeFrames, type FrameDetails } from './active-frames';
import { CHANNEL, callPage } from './call-page';
import { type Frame, TOP } from './frame';

/** One hung advertisement must not hold up the whole page. */
export const FRAME_MS = 2000;
const MAX_FRAMES = 40;
const SCROLL_ATTEMPTS = 3;

/** Runs in a child frame, and returns its index. A frame in a shadow root has none, and posts a token to its parent. */
function locateInParent(prefix: string, token: string): number | string {
  for (let index = 0; index < parent.length; index++) if (parent[index] === window) return index;
  parent.postMessage(prefix + token, '*');
  return token;
}

/** Finds the iframe element in the parent for each of the browser's frames. */
async function matchFrameElements(ctx: CallContext, parent: Frame, unmatched: FrameDetails[]): Promise<void> {
  const { tab } = ctx;
  await callPage(ctx, parent, 'listenForFrameTokens', null, { ms: FRAME_MS });
  const ask = async ({ frameId }: FrameDetails): Promise<number | string> => {
    const target = { tabId: tab.tabId, frameIds: [frameId] };
    const asking = chrome.scripting.executeScript({
      target,
      injectImmediately: true,
      func: locateInParent,
      args: [`${CHANNEL}:frame:`, crypto.randomUUID()],
    });
    return (await ctx.guard(asking, FRAME_MS / 2).catch(ignore))?.[0]?.result ?? -1;
  };
  const hosts = await callPage(ctx, parent, 'frameElementRefs', await Promise.all(unmatched.map(ask)), {
    ms: FRAME_MS,
  });
  for (const [index, { documentId, frameId }] of unmatched.entries()) {
    const host = hosts[index];
    if (host) tab.frames.set(documentId, { id: frameId, parent, host });
  }
}

async function listFrames(ctx: CallContext): Promise<FrameDetails[]> {
  const all = await activeFrames(ctx);
  const alive = new Set(all.map((frame) => frame.documentId));
  for (const id of ctx.tab.frames.keys()) if (!alive.has(id)) ctx.tab.frames.delete(id);
  const mayEnter = ({ url }: FrameDetails): boolean => /^(about|data):/.test(url) || ctx.allows(url);
  return all.filter((frame) => !frame.errorOccurred && mayEnter(frame));
}

/** The frames directly inside one, except those that the site rules refuse. */
export async function childFrames(ctx: CallContext, parent: Frame, known?: FrameDetails[]): Promise<Frame[]> {
  const { frames } = ctx.tab;
  const children = (known ?? (await listFrames(ctx)))
    .filter((frame) => frame.parentFrameId === parent.id)
    .slice(0, MAX_FRAMES);
  const unmatched = children.filter((child) => !frames.has(child.documentId));
  if (unmatched.length > 0) await matchFrameElements(ctx, parent, unmatched).catch(ignore);
  return children.flatMap((child) => frames.get(child.documentId) ?? []);
}

/** The top frame, then the others level by level. */
export async function allFrames(ctx: CallContext): Promise<Frame[]> {
  const known = await listFrames(ctx);
  const frames = [TOP];
  for (const frame of frames) {
    if (frames.length < MAX_FRAMES) frames.push(...(await childFrames(ctx, frame, known)));
  }
  return frames;
}

/** Tries the top frame, and if the target is not there, all the others. */
async function inOwningFrame<Value>(
  ctx: CallContext,
  ask: (frame: Frame, ms?: number) => Promise<Value>,
): Promise<[Value, Frame]> {
  try {
    return [await ask(TOP), TOP];
  } catch (missing) {
    if (!isRefusal(missing, 'not_found')) throw missing;
    const found: [Value, Frame][] = [];
    let refusal = missing;
    for (const frame of (await allFrames(ctx)).slice(1)) {
      try {
        found.push([await ask(frame, FRAME_MS), frame]);
      } catch (error) {
        // A refusal from the frame that has the element is more useful than the top frame's "not found".
        const isSpecific = isRefusal(error, 'gone', 'changed', 'ambiguous', 'disabled', 'bad_argument', 'not_found');
        if (isSpecific && (error.code !== 'not_found' || error.message.length > refusal.message.length))
          refusal = error;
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

export async function frameOfRef(ctx: CallContext, ref: string): Promise<Frame> {
  const known = ctx.tab.frameByRef.get(ref);
  if (known) return known;
  const [, frame] = await inOwningFrame(ctx, async (frame, ms) => {
    if (!(await callPage(ctx, frame, 'knowsRef', ref, { ms })))
      throw new Refusal('not_found', `The ref ${ref} is not on this page. Take a snapshot for current refs.`);
  });
  return frame;
}

/** The frame that a written-out locator ends in. There is none while a frame on the way is missing or refused. */
export async function frameOfLocator(ctx: CallContext, locator: string): Promise<Frame | undefined> {
  const steps = parseLocator(locator);
  const frameCount = splitAtFrames(steps).length - 1;
  let frame: Frame | undefined = TOP;
  if (steps[0]?.kind === 'ref') {
    frame = await frameOfRef(ctx, steps[0].ref).catch((error) => {
      if (!isRefusal(error, 'not_found')) throw error;
      return undefined;
    });
  }
  for (let depth = 0; frame && depth < frameCount; depth++) {
    const host: string | null = await callPage(ctx, frame, 'locateFrame', { locator, depth });
    const children: Frame[] = host ? await childFrames(ctx, frame) : [];
    frame = children.find((child) => child.host === host);
  }
  return frame;
}

/** A written-out locator names its frame. Any other target is looked for in all of them. */
export async function inTargetFrame<Value>(
  ctx: CallContext,
  target: string | undefined,
  ask: (frame: Frame, ms?: number) => Promise<Value>,
): Promise<[Value, Frame]> {
  if (!target || !isLocator(target)) return inOwningFrame(ctx, ask);
  const frame = await frameOfLocator(ctx, target);
  if (frame) return [await ask(frame), frame];
  throw new Refusal(
    'not_found',
    `No element matches ${target}: its ref or frame is missing, or Pillion may not enter the frame.`,
  );
}

/** A target is a ref, or a ref and a point: "e12@40,80". */
export function frameOfTarget(ctx: CallContext, target: string): Promise<Frame> {
  return frameOfRef(ctx, target.split('@')[0] ?? '');
}

export async function resolve(ctx: CallContext, request: ResolveRequest): Promise<Facts> {
  let [answer, frame] = await inTargetFrame(ctx, request.target, (frame, ms) =>
    callPage(ctx, frame, 'resolve', request, { ms }),
  );
  while ('host' in answer) {
    const { host, point } = answer;
    const child = (await childFrames(ctx, frame)).find((each) => each.host === host);
    if (!child)
      throw new Refusal('refused', 'The target is inside a frame that Pillion may not enter, so nothing was done.');
    frame = child;
    answer = await callPage(ctx, frame, 'resolve', { ...request, target: point ? `point:${point.x},${point.y}` : '' });
  }
  const { frameByRef } = ctx.tab;
  if (frameByRef.size > 20) frameByRef.clear();
  frameByRef.set(answer.facts.ref ?? '', frame);
  const { facts } = answer;
  if (!facts.locator || !frame.parent) return facts;
  return {
    ...facts,
    locator: await locatorInTab(ctx, frame, facts.locator),
    frameOrigin: URL.parse(facts.url)?.origin,
  };
}

/** Puts the steps that enter a frame before a locator of that frame. */
export async function locatorInTab(ctx: CallContext, frame: Frame, locator: string): Promise<string> {
  if (!frame.parent || !locator) return locator;
  const host = await callPage(ctx, frame.parent, 'locatorOfRef', frame.host ?? '').catch(() => '');
  return host && locatorInTab(ctx, frame.parent, `${host}.contentFrame().${locator}`);
}

/** Maps a frame's points into the tab's viewport. With check, it refuses if the first is covered on the way. */
export async function toTop(ctx: CallContext, frame: Frame, points: Point[], check = false): Promise<Point[]> {
  if (!frame.parent) return points;
  const mapped = await callPage(ctx, frame.parent, 'mapFromFrame', { host: frame.host ?? '', points, check });
  return toTop(ctx, frame.parent, mapped, check);
}

/** A point target is given in the tab's viewport, and its frame needs it in its own. */
export async function localTarget(ctx: CallContext, frame: Frame, target: string): Promise<string> {
  const [ref, place] = target.split('@');
  if (!place || !frame.parent) return target;
  const [x = 0, y = 0] = place.split(',').map(Number);
  const corners = [
    { x: 0, y: 0 },
    { x: 1, y: 0 },
    { x: 0, y: 1 },
  ];
  const [origin, right, down] = (await toTop(ctx, frame, corners)) as [Point, Point, Point];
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
export async function pointInTab(ctx: CallContext, frame: Frame, target: string, start: Point): Promise<Point> {
  if (!frame.parent) return start;
  for (let attempt = 0, point = start; ; attempt++) {
    // Scrolling crosses processes, and the browser routes input by the last frame that it drew.
    await callPage(ctx, TOP, 'awaitFrames', 3);
    try {
      return (await toTop(ctx, frame, [point], true))[0] as Point;
    } catch (error) {
      if (!isRefusal(error, 'covered', 'hidden') || attempt === SCROLL_ATTEMPTS || target.includes('@')) throw error;
      point = (await callPage(ctx, frame, 'realign', { target, attempt })) ?? point;
    }
  }
}
