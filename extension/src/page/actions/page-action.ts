// One action in one frame, from the last checks before the input to the report after it.
import type { Action, Dragged, Element as ElementIdentity, InvalidField, Point, Scroll } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { readCanvasTerminal } from '../dom/copy-events';
import { contains, focusedElement, isEditable } from '../dom/flat-tree';
import { rawValueOf, safeLine, sensitivityOf, shownValueOf } from '../dom/masking/secrets';
import { isLaidOut } from '../dom/visibility';
import { rememberValue } from '../targets/changed-fields';
import { digestOf } from '../targets/facts';
import { bringIntoReach, isForScreenReaders, isOwnDecoration, unreachableError } from '../targets/hit-test';
import { acceptOwnChange, describeElement, elementOf, identify } from '../targets/refs';
import { noteWhatIsShown } from '../targets/revealed';
import { DragWatch } from './drag-watch';
import { finishSlide } from './editing/range';
import { selectedText } from './editing/selection';
import { awaitTerminal, type ReadBack, Typing, type TypingPlan } from './editing/typing';
import {
  boxesFor,
  cellEditorOf,
  dispatchChange,
  focus,
  moveFocus,
  optionsFor,
  readsKeys,
  requireEnabled,
  requireTypable,
} from './fields';
import { checkUpload, drop, openChooser, upload } from './files';
import { InputMonitor } from './input-monitor';
import { findInputPoint, type InputPoint, splitTarget } from './input-point';
import { Scrolling } from './scroll';
import { Validation } from './validation';

export interface ActionResult {
  readBack?: ReadBack;
  selected?: string;
  replaced?: string;
  dragged?: Dragged;
  invalid: InvalidField[];
  scrolled?: Scroll;
  focused?: ElementIdentity;
  warning?: string;
  secondPressStopped?: boolean;
  /** True if the page left a key to the browser. */
  isKeyUnhandled?: boolean;
}

const RELEASED_ELSEWHERE =
  'the page moved or redrew the element between press and release, so it got no click. Unless the press was enough, click it again.';
const POINTER_ACTIONS = /^(click|hover|drag|drop|mouse)$/;

export class PageAction {
  readonly element?: Element;
  inputPoint: InputPoint = { scrolled: false };
  monitor?: InputMonitor;
  private validation?: Validation;
  private scrolling?: Scrolling;
  private typing?: Typing;
  private dragWatch?: DragWatch;
  /** The options that were chosen in a native select. */
  private chosen?: string;
  private selectedBefore = '';
  private valueBeforeSubmit?: ReadBack;

  /** Refuses the action unless the element is still the one that the gate judged. */
  constructor(readonly action: Action) {
    const { ref } = splitTarget(action.target ?? '');
    const chooser = action.kind === 'upload' ? openChooser() : undefined;
    if (!ref) return;
    const element = chooser && !chooser.isConnected && digestOf(chooser) === action.digest ? chooser : elementOf(ref);
    this.element = element;
    if (action.digest && action.digest !== digestOf(element)) {
      throw new Refusal(
        'changed',
        `${describeElement(element)} or its form changed while the action was being checked, so nothing was done. Try again.`,
      );
    }
    requireEnabled(element, action.kind);
    if (action.kind === 'type' && !this.usesFocus) requireTypable(element, action.text ?? '');
    if (this.usesFocus && element !== (focusedElement() ?? element)) {
      throw new Refusal(
        'changed',
        'The focus moved while the keys were being checked, so none was pressed. Try again.',
      );
    }
    if (action.kind === 'type' && this.usesFocus && !action.slowly && !isEditable(element) && !readsKeys(element)) {
      throw new Refusal(
        'bad_argument',
        'No field has the focus, so nothing was typed. Give a target. To press the keys on the page anyway, pass slowly.',
      );
    }
    if (action.kind === 'upload') checkUpload(element, action.files ?? []);
  }

  /** True for keys that go to the focused element, whatever it is. */
  private get usesFocus(): boolean {
    return this.action.kind === 'key' || (this.action.kind === 'type' && this.action.onFocused === true);
  }

  async bringIntoReach(): Promise<void> {
    const { action, element } = this;
    if (action.kind === 'scroll') {
      this.scrolling = new Scrolling(element, action);
      this.inputPoint = await this.scrolling.wheelPoint();
    }
    // With no point, the worker asks for a click as a screen reader makes it.
    if (!element || (action.kind === 'click' && !action.button && isForScreenReaders(element))) return;
    if (POINTER_ACTIONS.test(action.kind)) {
      this.inputPoint = await findInputPoint(action.target ?? '');
    } else if ((action.kind === 'type' && !this.usesFocus) || (action.kind === 'select' && isLaidOut(element))) {
      const { point, hit, scrolled } = await bringIntoReach(element);
      if (!point && hit && !isOwnDecoration(hit, element)) throw unreachableError(element, hit);
      this.inputPoint = { point, scrolled };
    }
  }

  /** Starts watching for the input. */
  startMonitoring(): void {
    const { action, element } = this;
    if (!element) return;
    rememberValue(element);
    if (action.approved) noteWhatIsShown(element);
    this.validation = new Validation(element);
    if (action.kind === 'drag') this.dragWatch = new DragWatch(element, action.destination);
    if (/^(click|drag)$/.test(action.kind)) this.selectedBefore = selectedText();
    if (action.phase === 'up' || (action.kind === 'click' && !this.inputPoint.point)) return;
    if (/^(click|drag|mouse)$/.test(action.kind)) this.monitor = new InputMonitor(element, 'pointer', action.double);
    if (action.kind === 'hover') this.monitor = new InputMonitor(element, 'hover');
    if (action.kind === 'key' && !/(^|\+)(shift|control|ctrl|alt|meta)$/i.test(action.key ?? ''))
      this.monitor = new InputMonitor(element, 'keyboard');
  }

  stopMonitoring(): void {
    this.monitor?.stop();
    this.monitor = undefined;
  }

  /** Readies the field for text. */
  async startTyping(): Promise<TypingPlan> {
    const element = this.element as Element;
    this.stopMonitoring();
    if (!this.usesFocus) focus(element);
    this.typing ??= new Typing(cellEditorOf(element) ?? element, this.action);
    return this.awaitingKeys(await this.typing.start());
  }

  pasteInField(): void {
    this.typing?.pasteInField();
  }

  finishSlide(): void {
    finishSlide(this.element as HTMLInputElement, this.action.text?.trim() ?? '');
  }

  /** The steps of typing in a code editor, between which the worker presses keys. */
  async editorStep(step: 'selected' | 'paste' | 'draw' | 'copy'): Promise<TypingPlan | undefined> {
    const typing = this.typing as Typing;
    if (step === 'selected') {
      this.confirm();
      typing.afterSelectAll();
    }
    if (step === 'draw') await typing.awaitDrawn();
    if (step === 'copy') typing.copyAll();
    if (step !== 'paste') return undefined;
    this.stopMonitoring();
    const plan = typing.pasteInEditor();
    // Text that goes to an EditContext fires no event on its element.
    return plan.mode === 'keys' ? this.awaitingKeys(plan) : plan;
  }

  private awaitingKeys(plan: TypingPlan): TypingPlan {
    if (plan.mode !== 'done' && plan.mode !== 'steps')
      this.monitor = new InputMonitor(this.element as Element, 'keyboard');
    return plan;
  }

  /** Waits for the answer to what was typed or pressed in a terminal. */
  async awaitTerminal(): Promise<void> {
    const { action, element } = this;
    if (element && (action.kind === 'type' || action.key === 'Enter')) await awaitTerminal(element);
  }

  /** Keeps the value for the report, since a submit may clear it. Returns why Enter must not be pressed, if so. */
  startSubmit(): string {
    this.confirm();
    const read = this.readBack(true);
    if (read?.fit === 'other') return 'the field does not hold what was given';
    const focused = focusedElement();
    const isInField =
      focused &&
      (boxesFor(this.element as Element, this.action.text ?? '').includes(focused) ||
        (isEditable(focused) && !this.element?.isConnected) ||
        contains(focused, this.element as Element) ||
        focused === cellEditorOf(this.element as Element) ||
        (read?.fit === 'unverified' && (isEditable(focused) || contains(this.element as Element, focused))));
    if (!isInField) return 'the page moved the focus elsewhere';
    this.monitor = new InputMonitor(focused, 'keyboard');
    return '';
  }

  /** Performs an action that needs neither mouse nor keyboard. */
  perform(): void {
    const { action, element } = this;
    this.scrolling?.scroll();
    if (action.kind === 'click') (element as HTMLElement).click();
    if (action.kind === 'focus') moveFocus(element as HTMLElement, action.phase);
    if (action.kind === 'upload') upload(element as HTMLInputElement, action.files ?? []);
    if (action.kind === 'drop') drop(element as Element, this.inputPoint.point as Point, action);
    if (action.kind === 'select' && element instanceof HTMLSelectElement) {
      const chosen = optionsFor(element, action.values ?? []);
      element.focus({ preventScroll: true });
      for (const option of element.options) option.selected = chosen.includes(option);
      this.chosen = rawValueOf(element);
      dispatchChange(element);
    }
  }

  /** With keep, the value is saved for the report, because a submit may clear the field. */
  readBack(keep = false): ReadBack | undefined {
    const { element } = this;
    if (this.valueBeforeSubmit || !element?.isConnected) return this.valueBeforeSubmit;
    const readBack = this.typing?.readBack() ?? this.readChoice(element);
    if (keep) this.valueBeforeSubmit = readBack;
    return readBack;
  }

  private readChoice(select: Element): ReadBack | undefined {
    if (this.chosen === undefined) return undefined;
    const fit = rawValueOf(select) === this.chosen ? 'same' : 'other';
    const sensitive = sensitivityOf(select) !== undefined;
    return { value: safeLine(shownValueOf(select), 300), sensitive, fit, mayTakeKeys: false };
  }

  /** What a key, a double click or a drag has selected. Tab selects a field's text on its way in, which is no news. */
  private newSelection(hasFocusMoved: boolean): string | undefined {
    if (!/^(key|click|drag)$/.test(this.action.kind) || hasFocusMoved) return undefined;
    const selected = selectedText();
    return selected !== this.selectedBefore && selected !== '' ? selected : undefined;
  }

  /** The browser starts to scroll a few frames after such a key. */
  get mayScroll(): boolean {
    const { action, element } = this;
    return /(^|\+)(page|arrow|home|end|space)/i.test(action.key ?? '') && !(element && isEditable(element));
  }

  hasInputMissed(): boolean {
    this.monitor?.stop();
    return this.monitor?.seen.size === 0;
  }

  /** Throws unless the input reached the element. */
  confirm(): void {
    const { monitor, element } = this;
    monitor?.stop();
    if (!monitor || !element) return;
    const isKeyboard = this.action.kind === 'type' || this.action.kind === 'key';
    if (monitor.wrongTarget !== undefined && !isKeyboard) throw unreachableError(element, monitor.wrongTarget);
    if (monitor.wrongTarget === undefined && monitor.seen.size > 0) return;
    const focused = isKeyboard ? focusedElement() : null;
    const cause =
      focused && focused !== element
        ? `the focus moved to ${describeElement(focused)}`
        : "the page moved or swallowed it, or one of the browser's own prompts is open over the tab";
    throw new Refusal(
      'not_reached',
      `The input never reached ${describeElement(element)}: ${cause}. Take a snapshot before you try again.`,
    );
  }

  end(): ActionResult {
    this.monitor?.stop();
    const { action, element } = this;
    const isFilling = (action.kind === 'type' && !action.submit) || action.kind === 'select';
    if (element?.isConnected) acceptOwnChange(element);
    const focus = action.kind === 'key' ? focusedElement() : null;
    const focused = focus && focus !== element && focus !== document.body ? identify(focus) : undefined;
    readCanvasTerminal();
    return {
      readBack: this.readBack(),
      replaced: this.typing?.replaced,
      selected: this.newSelection(focused !== undefined),
      dragged: this.dragWatch?.result(),
      invalid: this.validation?.finish(isFilling) ?? [],
      isKeyUnhandled: action.kind === 'key' && this.monitor?.keydown?.defaultPrevented === false,
      scrolled: this.scrolling?.result(),
      focused,
      secondPressStopped: action.double && this.monitor?.wasSecondPressStopped,
      warning: action.kind === 'click' && this.monitor?.wasReleasedElsewhere ? RELEASED_ELSEWHERE : undefined,
    };
  }
}
