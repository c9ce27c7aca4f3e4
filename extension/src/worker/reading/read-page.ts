// Snapshots, find and queries, put together from all of a tab's frames.
import {
  type Change,
  type FindRequest,
  type FrameAnswer,
  type PageReport,
  type Query,
  SnapshotChars,
  type SnapshotRequest,
  type Node as TreeNode,
  type Wait,
} from '../../shared/protocol';
import { isRefusal, Refusal } from '../../shared/refusal';
import { Fit, type TextWait } from '../../shared/text-fit';
import { scanClickListeners } from '../cdp/click-listeners';
import { activeFrames } from '../frames/active-frames';
import { callPage, type PageResult } from '../frames/call-page';
import { type Frame, TOP } from '../frames/frame';
import { allFrames, childFrames, FRAME_MS, frameOfRef, inTargetFrame } from '../frames/frame-tree';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

/** The share of a snapshot's budget that is kept for frames, when the page alone could fill it. */
const FRAMES_SHARE = 0.35;
const MIN_FRAME_CHARS = 300;
const MAX_WATCHED = 8;
const WAIT_MS = 30_000;
/** After this long, a wait for "result" settles for "results". */
const WHOLE_WORDS_MS = 5000;
const LISTENER_SCAN_MS = 1500;

/** Tells the page scripts, which must be in their frames already, which elements have click listeners. */
export async function markClickListeners(ctx: CallContext): Promise<void> {
  // The debugger's commands would hang while a navigation is pending.
  if (!ctx.cdp.isAttached || ctx.tab.loading.get(0)?.isCommitted === false) return;
  await ctx.guard(scanClickListeners(ctx.cdp), LISTENER_SCAN_MS).catch(ignore);
}

function frameNodes(nodes: TreeNode[]): TreeNode[] {
  return nodes.flatMap((node) => (node.role === 'iframe' ? node : frameNodes(node.children ?? [])));
}

/** Puts each child frame's tree under its iframe node. Returns the characters that this cost. */
export async function fillFrames(
  ctx: CallContext,
  parent: Frame,
  nodes: TreeNode[],
  request: SnapshotRequest,
  chars: number,
): Promise<number> {
  const hosts = frameNodes(nodes);
  if (hosts.length === 0) return 0;
  const children = await childFrames(ctx, parent);
  // Any call injects the page script, which the scan for listeners needs.
  await Promise.allSettled(children.map((child) => callPage(ctx, child, 'knowsRef', '', { ms: FRAME_MS })));
  if (children.length > 0) await markClickListeners(ctx);
  let spent = 0;
  for (const [index, node] of hosts.entries()) {
    const child = children.find((frame) => frame.host === node.ref);
    const maxChars = Math.floor((chars - spent) / Math.min(hosts.length - index, 2));
    if (child && maxChars < MIN_FRAME_CHARS) {
      node.states = [...(node.states ?? []), 'folded'];
      continue;
    }
    const isLoading = child !== undefined && ctx.tab.loading.has(child.id);
    if (child && !isLoading) ctx.tab.reportedFrameCommits.set(child.id, ctx.tab.commitsOf(child));
    if (isLoading) node.states = [...(node.states ?? []), 'loading'];
    const inner =
      child && (await treeOf(ctx, child, { boxes: request.boxes, urls: request.urls, maxChars }).catch(ignore));
    if (!child || !inner) {
      node.states = [...(node.states ?? []), 'not readable'];
      continue;
    }
    node.children = inner.tree;
    spent += inner.spent;
    if (ctx.tab.watchedFrames.size < MAX_WATCHED) ctx.tab.watchedFrames.set(child.id, child);
  }
  return spent;
}

/**
 * The frames that have loaded a document since the caller last saw them, with their content. With isLate, another
 * site's frame that keeps replacing its document is just named, since that is what advertisements do.
 */
export async function newlyLoadedFrames(ctx: CallContext, chars: number, isLate = false): Promise<Change[]> {
  const { tab } = ctx;
  const loaded = new Map(tab.unreportedFrames());
  if (loaded.size === 0) return [];
  for (const [id, commits] of loaded) tab.reportedFrameCommits.set(id, commits);
  const changes: Change[] = [];
  let room = chars;
  for (const { id, parent, host = '' } of await allFrames(ctx)) {
    if (!parent || !loaded.has(id) || loaded.has(parent.id) || changes.length === MAX_WATCHED) continue;
    const view = await callPage(ctx, parent, 'frameView', host, { ms: FRAME_MS }).catch(ignore);
    if (!view?.isShown) continue;
    const node = { role: 'iframe', ref: host, states: ['loaded anew'] };
    // A frame's first document is often blank.
    const isRotating = isLate && !view.isSameOrigin && (loaded.get(id) ?? 0) > 2;
    if (!isRotating) room -= await fillFrames(ctx, parent, [node], {}, room);
    changes.push({ added: true, node });
  }
  return changes;
}

type PageTree = PageResult<'snapshot'>;

async function withFrames(
  ctx: CallContext,
  frame: Frame,
  request: SnapshotRequest,
  first: PageTree,
): Promise<PageTree> {
  const chars = request.maxChars ?? SnapshotChars;
  const own = Math.floor(chars * (1 - FRAMES_SHARE));
  const isCrowded = first.spent > own && frameNodes(first.tree).length > 0;
  const page = isCrowded
    ? { ...(await callPage(ctx, frame, 'snapshot', { ...request, maxChars: own })), late: first.late }
    : first;
  return { ...page, spent: page.spent + (await fillFrames(ctx, frame, page.tree, request, chars * 0.92 - page.spent)) };
}

async function treeOf(ctx: CallContext, frame: Frame, request: SnapshotRequest): Promise<PageTree> {
  return withFrames(
    ctx,
    frame,
    request,
    await callPage(ctx, frame, 'snapshot', request, { ms: frame.parent && FRAME_MS }),
  );
}

export async function snapshot(ctx: CallContext, request: SnapshotRequest): Promise<Partial<PageReport>> {
  if (ctx.cdp.pageScriptContexts().length === 0) await callPage(ctx, TOP, 'knowsRef', '');
  await markClickListeners(ctx);
  if (!request.target && !request.cursor)
    for (const [id, commits] of ctx.tab.unreportedFrames()) ctx.tab.reportedFrameCommits.set(id, commits);
  const [first, frame] = await inTargetFrame(ctx, request.target, (frame, ms) =>
    callPage(ctx, frame, 'snapshot', request, { ms }),
  );
  const { tree, late, needsUser, element } = await withFrames(ctx, frame, request, first);
  const pageTools = first.mayHaveTools
    ? await callPage(ctx, TOP, 'pageTools', null, { ms: FRAME_MS }).catch(ignore)
    : undefined;
  return { tree, late, needsUser, element, pageTools };
}

export async function find(ctx: CallContext, request: FindRequest): Promise<Partial<PageReport>> {
  const late = await callPage(ctx, TOP, 'lateChanges', null);
  const [frames] = await Promise.all([allFrames(ctx), markClickListeners(ctx)]);
  const { tree, omitted } = await callPage(ctx, TOP, 'find', request);
  const report = { tree, late, omitted };
  let framesLeftOut = (await activeFrames(ctx)).length - frames.length;
  for (const frame of frames.slice(1)) {
    const found = await callPage(ctx, frame, 'find', request, { ms: FRAME_MS }).catch(ignore);
    if (!found || ctx.tab.loading.has(frame.id)) framesLeftOut++;
    if (!found?.tree.length) continue;
    tree.push({ role: 'iframe', ref: frame.host, children: found.tree });
    report.omitted += found.omitted;
  }
  return { ...report, framesLeftOut: Math.max(0, framesLeftOut) };
}

export async function query(ctx: CallContext, request: Query): Promise<FrameAnswer[]> {
  const ask = async (frame: Frame, ms?: number): Promise<FrameAnswer> => ({
    ...(await callPage(ctx, frame, 'query', request, { ms })),
    host: frame.host,
  });
  const first = request.ref ? await frameOfRef(ctx, request.ref) : TOP;
  const answers = [await ask(first, ctx.timeLeft)];
  for (const frame of request.allFrames ? (await allFrames(ctx)).slice(1) : []) {
    const answer = await ask(frame, FRAME_MS).catch(ignore);
    if (answer) answers.push(answer);
  }
  return answers;
}

/** How well the frames show a text, once one shows it at least that well or, with gone, none does. */
async function fitInFrames(ctx: CallContext, request: Omit<TextWait, 'ms'>, longest: number): Promise<Fit | undefined> {
  const frames = await allFrames(ctx);
  // Frames come and go, so the list is made again now and then.
  const ms = Math.max(0, Math.min(longest, frames.length > 1 ? 200 : 1000));
  const ask = (frame: Frame): Promise<Fit | undefined> =>
    callPage(ctx, frame, 'awaitText', { ...request, ms }, { ms: ms + FRAME_MS }).catch(async (error) => {
      if (frame.parent)
        return isRefusal(error, 'timeout') && ctx.tab.watchedFrames.has(frame.id) ? undefined : Fit.none;
      if (!isRefusal(error, 'gone', 'timeout')) throw error;
      await ctx.until(() => !ctx.tab.loading.has(0), 1000);
      return undefined;
    });
  const answers = await Promise.all(frames.map(ask));
  const best = Math.max(...answers.map((fit) => fit ?? Fit.none)) as Fit;
  // A frame that is too busy to answer may still show the text.
  return best < request.least && answers.includes(undefined) ? undefined : best;
}

/** Looks in every frame, and goes on looking after a navigation, and while the page is slow. */
async function awaitText(ctx: CallContext, text: string, gone: boolean): Promise<void> {
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const left = (): number => Math.min(WAIT_MS - elapsed(), ctx.timeLeft - 1500);
  // "Load" has not gone while "Loading" shows, unless the page also had the word itself.
  let least: Fit = Fit.whole;
  if (gone && (await fitInFrames(ctx, { text, gone, least }, 0)) !== Fit.whole) least = Fit.start;
  let fit: Fit | undefined;
  do {
    if (!gone && elapsed() > WHOLE_WORDS_MS) least = Fit.start;
    fit = await fitInFrames(ctx, { text, gone, least }, left());
    if (fit === undefined || fit >= least === gone) continue;
    if (!gone && fit === Fit.start) ctx.warnings.push('the page has that text only as the start of a longer word.');
    return;
  } while (left() > 0);
  const what = `The text ${JSON.stringify(text)} ${gone ? 'is still there' : 'did not appear'}`;
  const why =
    fit === undefined
      ? ' The page is slow, and has not answered lately.'
      : fit === Fit.inside
        ? ' The page has it only inside a longer word or number.'
        : '';
  throw new Refusal(
    'timeout',
    `${what} after ${Math.round(elapsed() / 1000)} s.${why} Take a snapshot, or wait again.`,
  );
}

export async function wait(ctx: CallContext, { ms, text, textGone }: Wait): Promise<void> {
  if (ms) await ctx.until(() => false, ms);
  if (textGone) await awaitText(ctx, textGone, true);
  if (text) await awaitText(ctx, text, false);
}
