// Everything that the worker can ask of a frame.
import type { Action, Change, Element as ElementIdentity, Point, Query, SnapshotRequest } from '../shared/protocol';
import { Refusal } from '../shared/refusal';
import { type ActionResult, findInputPoint, type InputPoint, PageAction } from './actions/page-action';
import { resolve } from './actions/resolve';
import { askTracker, finiteAnimations, nextFrame, type PageBefore, type SettleRequest, settle } from './actions/settle';
import { insertText, type KeyFacts, keyEvents, pointerEvents } from './actions/synthetic-input';
import { type Changes, dropBaseline, setBaseline, takeChanges } from './changes/changes';
import { collapseSpace, elementAt, focusedElement } from './dom/flat-tree';
import { needsUser } from './dom/login';
import { counts, flushMutations, setActing, stopObserving } from './dom/mutations';
import { queries, visibleText } from './queries';
import { find } from './snapshot/find';
import { coverSecrets, screenshotLabels, uncoverSecrets } from './snapshot/screenshot';
import { pageRoot, snapshot } from './snapshot/snapshot';
import { contextOf } from './targets/facts';
import { frameElementRefs, frameMatrix, listenForFrameTokens, mapPoint } from './targets/frames';
import { ALIGNMENTS, hitTest, requireVisible, scrollTo, unreachableError } from './targets/hit-test';
import { locate } from './targets/locate';
import { elementOf, identify, knowsRef, nodeOf } from './targets/refs';

/** Names the events between this script and the page's own world. The worker sets it with each call. */
export const shared = { channel: '' };

let turn: PageAction | undefined;
let before: PageBefore = { counts: { ...counts }, animations: new Set() };
/** True after a quiet action: the changes since the baseline are then no late ones. */
let isOwing = false;

let isDownloading = false;

/** A link that saves a file does so a little after the click, and this is the only notice of it. */
function noteDownload(event: NavigateEvent): void {
  isDownloading ||= event.downloadRequest !== null;
}

function currentTurn(): PageAction {
  if (!turn)
    throw new Refusal('gone', 'The page was replaced before the input was sent, so nothing was done. Take a snapshot.');
  return turn;
}

function lateChanges(focus: Element[] = []): Change[] {
  return isOwing ? [] : takeChanges({ focus, late: true }).changes;
}

function endTurn(): ActionResult | undefined {
  const ending = turn?.end();
  turn = undefined;
  askTracker(shared.channel, 'disarm');
  setActing(false);
  navigation?.removeEventListener('navigate', noteDownload);
  return ending;
}

/** Resolves when the text is there or gone, as wanted, or with false when the time is up. */
async function awaitText({ text, gone, ms }: { text: string; gone: boolean; ms: number }): Promise<boolean> {
  const wanted = collapseSpace(text).toLowerCase();
  const deadline = performance.now() + ms;
  for (let checkedAt = -1; ; await nextFrame()) {
    flushMutations();
    if (checkedAt !== counts.all && collapseSpace(visibleText()).toLowerCase().includes(wanted) !== gone) return true;
    if (performance.now() >= deadline) return false;
    checkedAt = counts.all;
  }
}

/** Stops all watching, in a tab that has gone idle. */
export function stopWatching(): void {
  api.abandon();
  askTracker(shared.channel, 'remove');
  dropBaseline();
  stopObserving();
}

export const api = {
  resolve,
  find,
  frameElementRefs,
  coverSecrets,
  uncoverSecrets,
  screenshotLabels,
  awaitText,
  knowsRef,
  armTracker: (): boolean => askTracker(shared.channel, 'arm') !== undefined,
  lateChanges: (): Change[] => lateChanges(),
  listenForFrameTokens: (): void => listenForFrameTokens(shared.channel),

  async query({ name, args }: Query): Promise<{ url: string; value: unknown }> {
    const query = Object.hasOwn(queries, name) ? queries[name as keyof typeof queries] : undefined;
    if (!query)
      throw new Refusal('internal', `The extension has no query named ${name}. Run pillion install to update it.`);
    return { url: location.href, value: await query(args as never) };
  },

  snapshot(request: SnapshotRequest) {
    const target = request.target ? locate(request.target) : undefined;
    const isPartial = target !== undefined || request.cursor !== undefined;
    if (isOwing && !isPartial) {
      isOwing = false;
      setBaseline();
    }
    const late = lateChanges();
    const element: ElementIdentity | undefined = target && { ...identify(target), context: contextOf(target) };
    return { ...snapshot(request, target), late, element, needsUser: isPartial ? undefined : needsUser() };
  },

  /** Checks the target, brings it into reach, and starts watching. With no action it only watches. */
  async begin(action: Action | null): Promise<InputPoint & { late: Change[]; isTracked: boolean }> {
    turn?.end();
    turn = undefined;
    const next = action ? new PageAction(action) : undefined;
    await next?.bringIntoReach();
    const late = lateChanges(next?.element?.isConnected ? [next.element] : []);
    flushMutations();
    before = { counts: { ...counts }, animations: new Set(finiteAnimations()) };
    isOwing = true;
    isDownloading = false;
    navigation?.addEventListener('navigate', noteDownload);
    setActing(true);
    turn = next;
    next?.startMonitoring();
    return { scrolled: false, ...next?.inputPoint, late, isTracked: next !== undefined && api.armTracker() };
  },

  startTyping() {
    askTracker(shared.channel, 'cause');
    return currentTurn().startTyping();
  },

  perform(): void {
    askTracker(shared.channel, 'cause');
    currentTurn().perform();
  },

  readBack: (keep: boolean) => currentTurn().readBack(keep),
  startSubmit: (): string => currentTurn().startSubmit(),
  confirm: (): void => turn?.confirm(),
  checkDestination: (target: string): void => requireVisible(elementOf(target.split('@')[0] ?? '')),
  eventsSeen: (): string[] => [...(turn?.monitor?.seen ?? [])],

  /** With confirm, it returns at once if the input went astray. */
  async settle(request: SettleRequest & { confirm: boolean }) {
    const inputMissed = request.confirm && turn?.hasInputMissed() === true;
    if (request.confirm && !inputMissed && turn?.mayScroll) await api.awaitFrames(3);
    const settled = await settle(shared.channel, inputMissed ? { ...request, ms: 0 } : request, before);
    return { ...settled, inputMissed, isDownloading, hasNewElements: counts.elements !== before.counts.elements };
  },

  /** A quiet end leaves the changes owing. */
  end(quiet: boolean): Partial<ActionResult & Changes> & { needsUser?: string } {
    const focus = turn?.element?.isConnected ? [turn.element] : [];
    const restyled = turn?.appearance?.changes() ?? [];
    const ending = endTurn();
    if (quiet) return { ...ending };
    isOwing = false;
    const changes = takeChanges({ focus });
    if (changes.changes.length === 0 && !changes.isLarge) changes.changes = restyled;
    const hasNewField = changes.changes.some(
      ({ added, node }) => added && /^(textbox|spinbutton|iframe)$/.test(node.role),
    );
    return {
      ...ending,
      ...changes,
      needsUser: hasNewField && counts.elements !== before.counts.elements ? needsUser() : undefined,
    };
  },

  /** Ends an action that was refused, so that what follows counts as late. */
  abandon(): void {
    endTurn();
    isOwing = false;
  },

  async findPoint(target: string): Promise<InputPoint> {
    const { point, scrolled } = await findInputPoint(target);
    return { point, scrolled };
  },

  /** Scrolls so that the frames around this one may show the element, and aims again. */
  realign({ target, attempt }: { target: string; attempt: number }): Point | undefined {
    const element = elementOf(target);
    scrollTo(element, ALIGNMENTS[attempt] ?? 'center');
    if (turn?.element === element) turn.inputPoint = { point: hitTest(element).point, scrolled: true };
    return hitTest(element).point;
  },

  async awaitFrames(count: number): Promise<void> {
    for (let left = count; left > 0; left--) await nextFrame();
  },

  /** Maps a child frame's points into this frame. With check, the first must not be covered here. */
  mapFromFrame({ host, points, check }: { host: string; points: Point[]; check: boolean }): Point[] {
    const frame = nodeOf(host) as HTMLElement;
    const matrix = frameMatrix(frame);
    const mapped = points.map((point) => mapPoint(matrix, point));
    const hit = check && mapped[0] ? elementAt(mapped[0].x, mapped[0].y) : frame;
    if (hit !== frame) throw unreachableError(frame, hit);
    return mapped;
  },

  /** Brings an element into view, and returns two opposite corners. */
  corners(ref: string): Point[] {
    const element = elementOf(ref);
    if (!hitTest(element).point) scrollTo(element, 'center');
    const { left, top, right, bottom } = element.getBoundingClientRect();
    return [
      { x: left, y: top },
      { x: right, y: bottom },
    ];
  },

  viewport() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return {
      x: scrollX,
      y: scrollY,
      width: innerWidth,
      height: innerHeight,
      scrollWidth,
      scrollHeight,
      ratio: devicePixelRatio,
    };
  },

  syntheticPointer({ types, button, modifiers }: { types: string[]; button: number; modifiers: number }): void {
    const acting = currentTurn();
    acting.monitor?.stop();
    acting.monitor = undefined;
    askTracker(shared.channel, 'cause');
    pointerEvents(acting.element as Element, acting.inputPoint.point as Point, types, button, modifiers);
  },

  syntheticKeys({ text, key, modifiers }: { text?: string; key?: KeyFacts; modifiers: number }): void {
    const acting = currentTurn();
    acting.monitor?.stop();
    acting.monitor = undefined;
    askTracker(shared.channel, 'cause');
    if (key) keyEvents(focusedElement() ?? pageRoot(), key, modifiers);
    else insertText(text ?? '');
  },
};

export type PageApi = typeof api;
