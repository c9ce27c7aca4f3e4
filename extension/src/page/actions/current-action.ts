// The action that is running in this frame. The worker calls begin, sends the input, then calls settle and end.
import type { Action, Change, Point } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { Appearance } from '../changes/appearance';
import { type Changes, framesShown, setBaseline, takeChanges } from '../changes/changes';
import { ClipboardWatch } from '../changes/clipboard';
import { noteTarget } from '../changes/redrawn';
import { awaitFrames, finiteAnimations } from '../dom/animation';
import { focusedElement, pageRoot } from '../dom/flat-tree';
import { needsUser } from '../dom/login';
import { counts, flushMutations, setActing } from '../dom/mutations';
import { ALIGNMENTS, hitTest, scrollTo } from '../targets/hit-test';
import { elementOf } from '../targets/refs';
import { awaitLongPress } from './drag-watch';
import type { InputPoint } from './input-point';
import { NewTabWatch } from './new-tabs';
import { type ActionResult, PageAction } from './page-action';
import { awaitFirstPaint } from './paint-holding';
import { type PageBefore, type SettleRequest, settle } from './settle';
import { insertText, type KeyFacts, keyEvents, pointerEvents } from './synthetic-input';
import { askTracker, channel, waitingPrompt } from './tracker-channel';

interface ActionState {
  /** Absent once the action has ended, and in a frame that only watches for its effects. */
  action?: PageAction;
  before: PageBefore;
  /** True until the action's changes are reported. A quiet action defers its diff to the next report. */
  isDiffDeferred: boolean;
  isDownloading: boolean;
  /** From before the first action whose changes have yet to be reported. */
  appearance?: Appearance;
  clipboard?: ClipboardWatch;
  newTabs?: NewTabWatch;
}

let state: ActionState = {
  before: { counts: { ...counts }, animations: new Set() },
  isDiffDeferred: false,
  isDownloading: false,
};

/** A link that saves a file does so a little after the click, and this is the only notice of it. */
function noteDownload(event: NavigateEvent): void {
  state.isDownloading ||= event.downloadRequest !== null;
}

function requireAction(): PageAction {
  if (state.action) return state.action;
  throw new Refusal('gone', 'The page was replaced before the input was sent, so nothing was done. Take a snapshot.');
}

/** Tells the tracker that the work which starts now is caused by the action. */
function startInput(): PageAction {
  askTracker('cause');
  return requireAction();
}

function startSyntheticInput(): PageAction {
  requireAction().stopMonitoring();
  return startInput();
}

const targetOf = (action?: PageAction): Element[] => (action?.element?.isConnected ? [action.element] : []);
const hasNewElements = (): boolean => counts.elements !== state.before.counts.elements;

function finish(): (ActionResult & { copied?: string }) | undefined {
  const result = state.action && { ...state.action.end(), copied: state.clipboard?.end() };
  state.action = undefined;
  state.newTabs?.end();
  askTracker('disarm');
  setActing(false);
  navigation?.removeEventListener('navigate', noteDownload);
  return result;
}

/** What the page has changed by itself since the last report. */
export function lateChanges(focus: Element[] = []): Change[] {
  return state.isDiffDeferred ? [] : takeChanges({ focus, late: true }).changes;
}

/** For when a whole snapshot is sent, which shows everything that the deferred diff would. */
export function dropDeferredDiff(): void {
  if (!state.isDiffDeferred) return;
  state.isDiffDeferred = false;
  setBaseline();
}

export const actionApi = {
  armTracker: (): boolean => askTracker('arm') !== undefined,

  /** Checks the target, brings it into reach, and starts watching. With no request it only watches. */
  async begin(
    request: Action | null,
  ): Promise<InputPoint & { late: Change[]; isTracked: boolean; isForeign: boolean }> {
    state.action?.end();
    state.action = undefined;
    await awaitFirstPaint();
    const action = request ? new PageAction(request) : undefined;
    await action?.bringIntoReach();
    const late = lateChanges(targetOf(action));
    if (action?.element) noteTarget(action.element);
    flushMutations();
    const before = { counts: { ...counts }, animations: new Set(finiteAnimations()) };
    const appearance =
      (state.isDiffDeferred && state.appearance) ||
      new Appearance(action?.inputPoint.scrolled ? action.element : undefined);
    state.clipboard?.end();
    const clipboard = action && new ClipboardWatch(`${channel.name}:copied`, action.element);
    state.newTabs?.end();
    const newTabs = action && new NewTabWatch();
    state = { action, before, appearance, clipboard, newTabs, isDiffDeferred: true, isDownloading: false };
    navigation?.addEventListener('navigate', noteDownload);
    setActing(true);
    action?.startMonitoring();
    const isTracked = action !== undefined && actionApi.armTracker();
    const isForeign = [...location.ancestorOrigins].some((each) => each !== origin);
    return { scrolled: false, ...action?.inputPoint, late, isTracked, isForeign };
  },

  /** Scrolls so that the frames around this one may show the element, and finds its point again. */
  realign({ target, attempt }: { target: string; attempt: number }): Point | undefined {
    const element = elementOf(target);
    scrollTo(element, ALIGNMENTS[attempt] ?? 'center');
    const { point } = hitTest(element);
    if (state.action?.element === element) state.action.inputPoint = { point, scrolled: true };
    return point;
  },

  startTyping: () => startInput().startTyping(),
  pasteInField: (): void => startInput().pasteInField(),
  finishSlide: (): void => startInput().finishSlide(),
  editorStep: (step: Parameters<PageAction['editorStep']>[0]) => startInput().editorStep(step),
  awaitTerminal: async (): Promise<void> => state.action?.awaitTerminal(),
  awaitLongPress,
  perform: (): void => startInput().perform(),
  readBack: (keep: boolean) => requireAction().readBack(keep),
  startSubmit: (): string => requireAction().startSubmit(),
  confirm: (): void => state.action?.confirm(),
  eventsSeen: (): string[] => [...(state.action?.monitor?.seen ?? [])],

  syntheticPointer({ types, button, modifiers }: { types: string[]; button: number; modifiers: number }): void {
    const { element, inputPoint } = startSyntheticInput();
    pointerEvents(element as Element, inputPoint.point as Point, types, button, modifiers);
  },

  syntheticKeys({ text, key, modifiers }: { text?: string; key?: KeyFacts; modifiers: number }): void {
    startSyntheticInput();
    if (key) keyEvents(focusedElement() ?? pageRoot(), key, modifiers);
    else insertText(text ?? '');
  },

  /** With confirm, it returns at once if the input missed the element. */
  async settle(request: SettleRequest & { confirm: boolean }) {
    const inputMissed = request.confirm && state.action?.hasInputMissed() === true;
    if (request.confirm && !inputMissed && state.action?.mayScroll) await awaitFrames(3);
    const settled = await settle(inputMissed ? { ...request, ms: 0 } : request, state.before);
    return { ...settled, inputMissed, isDownloading: state.isDownloading, hasNewElements: hasNewElements() };
  },

  end(quiet: boolean): Partial<ActionResult & Changes> & { needsUser?: string; copied?: string; frames?: string[] } {
    const focus = targetOf(state.action);
    const result = finish();
    const prompt = waitingPrompt();
    if (quiet) return { ...result, needsUser: prompt };
    state.isDiffDeferred = false;
    const diff = takeChanges({ focus });
    // A scroll's own result says where it went.
    const looks = diff.isTreeSame && !result?.scrolled ? state.appearance?.compare() : undefined;
    diff.changes.push(...(looks?.changes ?? []));
    diff.uncompared?.push(...(looks?.uncompared ?? []));
    const hasNewField = diff.changes.some(
      ({ added, node }) => added && /^(textbox|spinbutton|iframe)$/.test(node.role),
    );
    const need = prompt ?? (hasNewField && hasNewElements() ? needsUser() : undefined);
    return { ...result, ...diff, frames: diff.isTreeSame ? framesShown() : [], needsUser: need };
  },

  /** Ends an action that was refused, so that what follows counts as late changes. */
  abandon(): void {
    finish();
    state.isDiffDeferred = false;
  },
};
