// One action in one frame, from the last checks before the input to the report after it.
import type { Action, InvalidField, Element as Named, Point, Scroll } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { Appearance } from '../changes/appearance';
import { contains, elementAt, focusedElement, isDisabled, isEditable, isField } from '../dom/flat-tree';
import { markSensitive, rawValueOf, secrets, sensitivityOf, shownValueOf, tidy } from '../dom/secrets';
import { digestOf } from '../targets/facts';
import { approach, covered, isOwnDecoration, reaches, requireVisible } from '../targets/hit-test';
import { parsePoint } from '../targets/locate';
import { acceptOwnChange, elementOf, mention, named } from '../targets/refs';
import {
  announceChange,
  boxesFor,
  checkTypable,
  compareValue,
  focus,
  isPicked,
  isStepped,
  optionsFor,
  paste,
  selectAll,
} from './fields';
import { checkUpload, drop, openChooser, upload } from './files';
import { Guard } from './input-monitor';
import { scroll } from './scroll';
import { Validation } from './validation';

export interface Aim {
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

export interface Ending {
  readBack?: ReadBack;
  invalid: InvalidField[];
  scrolled?: Scroll;
  focused?: Named;
  warning?: string;
}

const SLIPPED =
  'the page moved or redrew the element between press and release, so it got no click. Unless the press was enough, click it again.';
const POINTED = /^(click|hover|drag|drop)$/;

/** Aims at a ref, or at a ref's own point, written "e12@X,Y". */
export async function aimAt(target: string): Promise<Aim & { element: Element }> {
  const [ref = '', place] = target.split('@');
  const element = elementOf(ref);
  if (place) {
    const point = parsePoint(place);
    const hit = elementAt(point.x, point.y);
    if (!hit || !reaches(hit, element)) throw covered(element, hit);
    return { element, point, scrolled: false };
  }
  const { point, hit, scrolled } = await approach(element);
  if (!point) throw covered(element, hit);
  return { element, point, scrolled };
}

export class Turn {
  readonly element?: Element;
  aim: Aim = { scrolled: false };
  guard?: Guard;
  appearance?: Appearance;
  private validation?: Validation;
  private scrolled?: Scroll;
  private given?: string;
  private kept?: ReadBack;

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
        `${mention(element)} or its form changed while the action was being checked, so nothing was done. Try again.`,
      );
    }
    if (isDisabled(element) && !/^(hover|scroll|evaluate)$/.test(action.kind)) {
      throw new Refusal(
        'disabled',
        `${mention(element)} is disabled, so nothing was done. Something else on the page must enable it first.`,
      );
    }
    if (action.kind === 'type') checkTypable(element, action.text ?? '');
    if (action.kind === 'key' && element !== (focusedElement() ?? element)) {
      throw new Refusal(
        'changed',
        'The focus moved while the key was being checked, so it was not pressed. Try again.',
      );
    }
    if (action.kind === 'upload') checkUpload(element, action.files ?? []);
  }

  /** Brings the element into reach. */
  async approach(): Promise<void> {
    const { action, element } = this;
    if (!element) return;
    if (POINTED.test(action.kind)) {
      const { point, scrolled } = await aimAt(action.target ?? '');
      this.aim = { point, scrolled };
    } else if (action.kind === 'type' || (action.kind === 'select' && element.checkVisibility())) {
      const { point, hit, scrolled } = await approach(element);
      if (!point && hit && !isOwnDecoration(hit, element)) throw covered(element, hit);
      this.aim = { point, scrolled };
    } else if (action.kind === 'scroll') {
      requireVisible(element);
    }
  }

  /** Starts watching for the input. */
  arm(): void {
    const { action, element } = this;
    if (!element) return;
    this.validation = new Validation(element);
    if (action.kind === 'click' || action.kind === 'key') this.appearance = new Appearance(element);
    if (action.kind === 'click' || action.kind === 'drag') this.guard = new Guard(element, 'pointer');
    if (action.kind === 'hover') this.guard = new Guard(element, 'hover');
    if (action.kind === 'key' && !/(^|\+)(shift|control|ctrl|alt|meta)$/i.test(action.key ?? ''))
      this.guard = new Guard(element, 'keyboard');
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
    this.guard = new Guard(focused, 'keyboard');
    return '';
  }

  private prepareFor(element: Element, text: string): TypingMode {
    if (this.action.secret) markSensitive(element, sensitivityOf(element) ?? 'password');
    const sensitivity = sensitivityOf(element);
    if (sensitivity) {
      secrets.add(text);
      for (const box of boxesFor(element, text)) markSensitive(box, sensitivity);
    }
    focus(element);
    this.guard?.release();
    this.guard = undefined;
    if (isField(element) && isPicked(element)) {
      element.value = text.trim();
      announceChange(element);
      return 'done';
    }
    if (isStepped(element)) return 'steps';
    selectAll(element);
    if (!text && !rawValueOf(element)) return 'done';
    if (!isField(element) && text.includes('\n')) {
      // Editors learn of a new selection from this event, which would otherwise come too late.
      document.dispatchEvent(new Event('selectionchange'));
      if (paste(element, text)) return 'done';
    }
    this.guard = new Guard(element, 'keyboard');
    // A code split over one box for each digit moves the focus on by itself.
    return isField(element) && element.maxLength === 1 ? 'keys' : 'text';
  }

  /** Does an action that needs no input device. */
  perform(): void {
    const { action, element } = this;
    if (action.kind === 'scroll') this.scrolled = scroll(element, action);
    if (action.kind === 'upload') upload(element as HTMLInputElement, action.files ?? []);
    if (action.kind === 'drop') drop(element as Element, this.aim.point as Point, action);
    if (action.kind === 'select' && element instanceof HTMLSelectElement) {
      const chosen = optionsFor(element, action.values ?? []);
      element.focus({ preventScroll: true });
      for (const option of element.options) option.selected = chosen.includes(option);
      this.given = rawValueOf(element);
      announceChange(element);
    }
  }

  /** With keep, this is the value that is reported, for a submit may clear the field. */
  readBack(keep = false): ReadBack | undefined {
    const { element, given } = this;
    if (this.kept || !element?.isConnected || given === undefined) return this.kept;
    const boxes = boxesFor(element, given);
    const shown =
      boxes.length > 1 && !sensitivityOf(element) ? boxes.map(shownValueOf).join('') : shownValueOf(element);
    const readBack = {
      value: shown.length > 300 ? tidy(shown, 300) : shown.toWellFormed(),
      sensitive: sensitivityOf(element) !== undefined,
      fit: compareValue(element, given, boxes.map(rawValueOf).join('')),
      mayTakeKeys:
        element instanceof HTMLInputElement &&
        !isPicked(element) &&
        (element.maxLength < 0 || given.length <= element.maxLength),
    };
    if (keep) this.kept = readBack;
    return readBack;
  }

  /** The browser starts to scroll a few frames after such a key. */
  get mayScroll(): boolean {
    const { action, element } = this;
    return /(^|\+)(page|arrow|home|end|space)/i.test(action.key ?? '') && !(element && isEditable(element));
  }

  hasGoneAstray(): boolean {
    this.guard?.release();
    return this.guard?.seen.size === 0;
  }

  /** Throws unless the input reached the element. */
  confirm(): void {
    const { guard, element } = this;
    guard?.release();
    if (!guard || !element) return;
    const isKeyboard = this.action.kind === 'type' || this.action.kind === 'key';
    if (guard.intruder !== undefined && !isKeyboard) throw covered(element, guard.intruder);
    if (guard.intruder === undefined && guard.seen.size > 0) return;
    const focused = isKeyboard ? focusedElement() : null;
    const cause =
      focused && focused !== element ? `the focus moved to ${mention(focused)}` : 'the page moved or swallowed it';
    throw new Refusal(
      'not_reached',
      `The input never reached ${mention(element)}: ${cause}. Take a snapshot before you try again.`,
    );
  }

  end(): Ending {
    this.guard?.release();
    const { action, element } = this;
    const isFilling = (action.kind === 'type' && !action.submit) || action.kind === 'select';
    if (element?.isConnected) acceptOwnChange(element);
    const focus = action.kind === 'key' ? focusedElement() : null;
    const focused = focus && focus !== element && focus !== document.body ? named(focus) : undefined;
    return {
      readBack: this.readBack(),
      invalid: this.validation?.finish(isFilling) ?? [],
      scrolled: this.scrolled,
      focused,
      warning: action.kind === 'click' && this.guard?.hasSlipped ? SLIPPED : undefined,
    };
  }
}
