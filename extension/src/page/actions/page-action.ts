// One action in one frame, from the last checks before the input to the report after it.
import type { Action, Element as ElementIdentity, InvalidField, Point, Scroll } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { contains, elementAt, focusedElement, isEditable, isField } from '../dom/flat-tree';
import { learnSecret, markSensitive, rawValueOf, safeLine, secrets, sensitivityOf, shownValueOf } from '../dom/secrets';
import { isLaidOut } from '../dom/visibility';
import { rememberValue } from '../targets/changed-fields';
import { digestOf } from '../targets/facts';
import { bringIntoReach, isOwnDecoration, reaches, requireVisible, unreachableError } from '../targets/hit-test';
import { parsePoint } from '../targets/locate';
import { acceptOwnChange, describeElement, elementOf, identify } from '../targets/refs';
import { noteWhatIsShown } from '../targets/revealed';
import {
  boxesFor,
  compareValue,
  dispatchChange,
  focus,
  isCustomSlider,
  moveCaretToEnd,
  moveFocus,
  optionsFor,
  paste,
  requireEnabled,
  requireTypable,
  selectAll,
  usesPicker,
} from './fields';
import { checkUpload, drop, openChooser, upload } from './files';
import { InputMonitor } from './input-monitor';
import { scroll } from './scroll';
import { Validation } from './validation';

export interface InputPoint {
  point?: Point;
  scrolled: boolean;
}

export interface ReadBack {
  value: string;
  sensitive: boolean;
  fit: 'same' | 'reshaped' | 'other';
  /** True for a plain input with room left, where an input mask may be at work. */
  mayTakeKeys: boolean;
}

/** "done" means that the page has taken the text with no keys; "steps" that arrow keys must reach it. */
type TypingMode = 'done' | 'keys' | 'text' | 'steps';

export interface ActionResult {
  readBack?: ReadBack;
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

/** Finds where to send input for a ref, or checks a point on it, written "e12@X,Y". */
export async function findInputPoint(target: string): Promise<InputPoint> {
  const [ref = '', place] = target.split('@');
  const element = elementOf(ref);
  if (place) {
    const point = parsePoint(place);
    const hit = elementAt(point.x, point.y);
    if (!hit || !reaches(hit, element)) throw unreachableError(element, hit);
    return { point, scrolled: false };
  }
  const { point, hit, scrolled } = await bringIntoReach(element);
  if (!point) throw unreachableError(element, hit);
  return { point, scrolled };
}

export class PageAction {
  readonly element?: Element;
  inputPoint: InputPoint = { scrolled: false };
  monitor?: InputMonitor;
  private validation?: Validation;
  private scrolled?: Scroll;
  private given?: string;
  private valueBeforeSubmit?: ReadBack;

  /** Refuses the action unless the element is still the one that the gate judged. */
  constructor(readonly action: Action) {
    const [ref] = action.target?.split('@') ?? [];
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
    if (action.kind === 'upload') checkUpload(element, action.files ?? []);
  }

  /** True for keys that go to the focused element, whatever it is. */
  private get usesFocus(): boolean {
    return this.action.kind === 'key' || (this.action.kind === 'type' && this.action.onFocused === true);
  }

  async bringIntoReach(): Promise<void> {
    const { action, element } = this;
    if (!element) return;
    if (POINTER_ACTIONS.test(action.kind)) {
      this.inputPoint = await findInputPoint(action.target ?? '');
    } else if ((action.kind === 'type' && !this.usesFocus) || (action.kind === 'select' && isLaidOut(element))) {
      const { point, hit, scrolled } = await bringIntoReach(element);
      if (!point && hit && !isOwnDecoration(hit, element)) throw unreachableError(element, hit);
      this.inputPoint = { point, scrolled };
    } else if (action.kind === 'scroll') {
      requireVisible(element);
    }
  }

  /** Starts watching for the input. */
  startMonitoring(): void {
    const { action, element } = this;
    if (!element) return;
    rememberValue(element);
    if (action.approved) noteWhatIsShown(element);
    this.validation = new Validation(element);
    if (action.phase === 'up') return;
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
  startTyping(): { mode: TypingMode; text: string } {
    const element = this.element as Element;
    this.given = this.action.text ?? '';
    const lines = this.given.replace(/\r\n?/g, '\n');
    // In a one-line field, a new line would submit the form.
    const text = element instanceof HTMLInputElement ? lines.replace(/\n+$/, '').replaceAll('\n', ' ') : lines;
    return { mode: this.prepareFor(element, text), text };
  }

  /** Keeps the value for the report, since a submit may clear it. Returns why Enter must not be pressed, if so. */
  startSubmit(): string {
    this.confirm();
    const read = this.readBack(true);
    if (read?.fit === 'other') return 'the field does not hold what was given';
    const focused = focusedElement();
    const isInField =
      focused &&
      (boxesFor(this.element as Element, this.given ?? '').includes(focused) ||
        (isEditable(focused) && !this.element?.isConnected) ||
        contains(focused, this.element as Element));
    if (!isInField) return 'the page moved the focus elsewhere';
    this.monitor = new InputMonitor(focused, 'keyboard');
    return '';
  }

  private prepareFor(element: Element, text: string): TypingMode {
    if (this.action.secret) markSensitive(element, sensitivityOf(element) ?? 'password');
    const sensitivity = sensitivityOf(element);
    if (sensitivity) {
      learnSecret(text, element);
      if (this.action.secret) secrets.add(text);
      for (const box of boxesFor(element, text)) markSensitive(box, sensitivity);
    }
    if (!this.usesFocus) focus(element);
    this.stopMonitoring();
    if (this.action.at) {
      if (this.action.at === 'end') moveCaretToEnd(element);
      if (!text) return 'done';
      this.monitor = new InputMonitor(element, 'keyboard');
      return 'text';
    }
    if (isField(element) && usesPicker(element)) {
      element.value = text.trim();
      dispatchChange(element);
      return 'done';
    }
    if (isCustomSlider(element)) return 'steps';
    selectAll(element);
    if (!text && !rawValueOf(element)) return 'done';
    if (!isField(element) && text.includes('\n')) {
      // Editors learn of a new selection from this event, which would otherwise come too late.
      document.dispatchEvent(new Event('selectionchange'));
      if (paste(element, text)) return 'done';
    }
    this.monitor = new InputMonitor(element, 'keyboard');
    // A code split over one box for each digit moves the focus on by itself.
    return isField(element) && element.maxLength === 1 ? 'keys' : 'text';
  }

  /** Performs an action that needs neither mouse nor keyboard. */
  perform(): void {
    const { action, element } = this;
    if (action.kind === 'scroll') this.scrolled = scroll(element, action);
    if (action.kind === 'focus') moveFocus(element as HTMLElement, action.phase);
    if (action.kind === 'upload') upload(element as HTMLInputElement, action.files ?? []);
    if (action.kind === 'drop') drop(element as Element, this.inputPoint.point as Point, action);
    if (action.kind === 'select' && element instanceof HTMLSelectElement) {
      const chosen = optionsFor(element, action.values ?? []);
      element.focus({ preventScroll: true });
      for (const option of element.options) option.selected = chosen.includes(option);
      this.given = rawValueOf(element);
      dispatchChange(element);
    }
  }

  /** With keep, the value is saved for the report, because a submit may clear the field. */
  readBack(keep = false): ReadBack | undefined {
    const { element, given } = this;
    if (this.valueBeforeSubmit || !element?.isConnected || given === undefined) return this.valueBeforeSubmit;
    // Keys that went to no field, or to one that only catches them, leave nothing to compare.
    if (this.action.at && !(isEditable(element) && rawValueOf(element))) return undefined;
    const boxes = boxesFor(element, given);
    const shown =
      boxes.length > 1 && !sensitivityOf(element) ? boxes.map(shownValueOf).join('') : shownValueOf(element);
    const readBack = {
      value: shown.length > 300 ? safeLine(shown, 300) : shown.toWellFormed(),
      sensitive: sensitivityOf(element) !== undefined,
      fit: compareValue(element, given, boxes.map(rawValueOf).join(''), Boolean(this.action.at)),
      mayTakeKeys:
        element instanceof HTMLInputElement &&
        !usesPicker(element) &&
        (element.maxLength < 0 || given.length <= element.maxLength),
    };
    if (keep) this.valueBeforeSubmit = readBack;
    return readBack;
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
        : 'the page moved or swallowed it';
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
    return {
      readBack: this.readBack(),
      invalid: this.validation?.finish(isFilling) ?? [],
      scrolled: this.scrolled,
      isKeyUnhandled: action.kind === 'key' && this.monitor?.keydown?.defaultPrevented === false,
      focused,
      secondPressStopped: action.double && this.monitor?.wasSecondPressStopped,
      warning: action.kind === 'click' && this.monitor?.wasReleasedElsewhere ? RELEASED_ELSEWHERE : undefined,
    };
  }
}
