// One piece of typing: where the text goes, how it gets there, and whether it arrived.
import type { Action } from '../../../shared/protocol';
import { Refusal } from '../../../shared/refusal';
import { nextFrame } from '../../dom/animation';
import { copy, paste, readCanvasTerminal } from '../../dom/copy-events';
import {
  hasCodeFont,
  hasGap,
  hasLinesOutOfView,
  isOnCanvas,
  isTerminal,
  isTuckedAway,
  layoutOf,
  surfaceOf,
} from '../../dom/drawn-editors';
import { editContextOf, isEditable, isField } from '../../dom/flat-tree';
import {
  learnSecret,
  markSensitive,
  mask,
  rawValueOf,
  safeLine,
  secrets,
  sensitivityOf,
  shownValueOf,
} from '../../dom/masking/secrets';
import { describeElement } from '../../targets/refs';
import { boxesFor, dispatchChange, isCustomSlider, usesPicker } from '../fields';
import { Chips } from './chips';
import { asLines, compareField, compareProse, type Fit } from './compare';
import { EditorText, findPhrase, splice } from './phrase';
import { slideNear } from './range';
import { announceSelection, moveCaretToEnd, selectAll } from './selection';

export interface ReadBack {
  /** Absent when the text cannot be read back. */
  value?: string;
  sensitive: boolean;
  fit: Fit | 'unverified';
  /** True for a plain input with room left, where an input mask may be at work. */
  mayTakeKeys: boolean;
}

/** What the worker has to send. */
export interface TypingPlan {
  /**
   * "done": nothing. "text": the text, and its last character as a key. "insert": the text alone. "keys": each key in
   * turn. "burst": all the keys at once. "steps": arrow keys, until a slider has the value. "editor": see typeInEditor.
   * "slide": the key that the text names, as a range input's last step. "clear": Delete, and then start again.
   */
  mode: 'done' | 'text' | 'insert' | 'keys' | 'burst' | 'steps' | 'editor' | 'slide' | 'clear';
  text: string;
}

/**
 * "field" holds its text as a value, and "rich" as nodes. "code" draws only what is in view of a document of its own.
 * "blind" takes keys and shows nothing that could be compared: a terminal or a canvas.
 */
type Kind = 'field' | 'rich' | 'code' | 'blind';

const MAX_VALUE = 300;
/** Losing more text than this is worth a sentence in the reply. */
const NOTABLE_LOSS = 40;
const DRAW_MS = 400;
const TERMINAL = { answerMs: 1000, quietMs: 120, longestMs: 2000 };

function kindOf(element: Element): Kind {
  if (isCustomSlider(element)) return 'field';
  if (!isEditable(element) || isTerminal(element)) return 'blind';
  if (surfaceOf(element)) return isOnCanvas(element) && !editContextOf(element) ? 'blind' : 'code';
  return isField(element) ? 'field' : hasGap(element) ? 'code' : 'rich';
}

const squeezed = (text: string): string => text.replace(/[\s\u200b]+/g, '');

export class Typing {
  readonly kind: Kind;
  /** The start of the text that this typing wiped out, if that was much. */
  replaced?: string;
  private text: string;
  /** What the element should hold afterwards, where that can be known. */
  private wanted?: string;
  private readonly before: string;
  /** A code editor's whole text, from a copy after the typing. */
  private copied?: string;
  private readonly chips?: Chips;
  /** True once the worker has been told to delete the selection. */
  private isCleared = false;

  constructor(
    private readonly element: Element,
    private readonly action: Action,
  ) {
    this.kind = kindOf(element);
    this.before = rawValueOf(element);
    const lines = (action.text ?? '').replace(/\r\n?/g, '\n');
    const isOneLine = element instanceof HTMLInputElement || this.kind === 'blind';
    this.text = isOneLine ? lines.replace(/\n+$/, '') : lines;
    // In a one-line field, a new line would submit the form.
    if (element instanceof HTMLInputElement) this.text = this.text.replaceAll('\n', ' ');
    if (this.kind !== 'blind') this.chips = new Chips(element);
    this.requirePossible();
  }

  private requirePossible(): void {
    const { element, action, kind } = this;
    const refuse = (why: string): never => {
      throw new Refusal('bad_argument', `${describeElement(element)} ${why} Nothing was typed.`);
    };
    if (kind === 'blind' && this.text.includes('\n'))
      refuse('would take a new line as Enter. Type one line at a time, with submit.');
    if (!action.replace) return;
    if (kind === 'blind' || sensitivityOf(element) || usesPicker(element) || isCustomSlider(element))
      refuse('has no text in which a phrase can be found. Leave replace out.');
  }

  /** Selects what the text replaces, or places the caret. The element has the focus. */
  async start(): Promise<TypingPlan> {
    const { element, action, text, kind } = this;
    if (action.secret) markSensitive(element, sensitivityOf(element) ?? 'password');
    const sensitivity = sensitivityOf(element);
    if (sensitivity) {
      learnSecret(text, element);
      if (action.secret) secrets.add(text);
      for (const box of boxesFor(element, text)) markSensitive(box, sensitivity);
    }
    if (!text && (action.at || kind === 'blind')) return { mode: 'done', text };
    if (kind === 'blind') return { mode: 'burst', text };
    if (this.isCleared) return this.insertInRichText();
    if (!action.at && !action.replace) this.willReplaceAll(this.before);
    if (kind === 'code') return { mode: 'editor', text };
    return kind === 'field' ? this.startInField() : this.startInRichText();
  }

  private willReplaceAll(old: string): void {
    this.wanted = this.text;
    const isLost = old.length > NOTABLE_LOSS && !asLines(this.text).includes(asLines(old));
    if (isLost && !(this.element instanceof HTMLInputElement) && !sensitivityOf(this.element))
      this.replaced = safeLine(old, MAX_VALUE);
  }

  private startInField(): TypingPlan {
    const { element, action, text, before } = this;
    if (!isField(element)) {
      this.wanted = text;
      return { mode: 'steps', text };
    }
    const key = element instanceof HTMLInputElement && element.type === 'range' && slideNear(element, text.trim());
    if (key) return { mode: 'slide', text: key };
    if (usesPicker(element) && !action.at) {
      element.value = text.trim();
      dispatchChange(element);
      return { mode: 'done', text };
    }
    // A code split over one box for each digit moves the focus on by itself.
    const mode = element.maxLength === 1 || boxesFor(element, text).length > 1 ? 'keys' : 'text';
    if (action.replace) {
      const span = findPhrase(action.replace, before, element);
      this.wanted = splice(before, span, text);
      // E-mail and number fields cannot select a part.
      if (element.selectionStart === null) {
        selectAll(element);
        return { mode, text: this.wanted };
      }
      element.setSelectionRange(span.start, span.end);
    } else if (action.at) {
      if (action.at === 'end') moveCaretToEnd(element);
      const { selectionStart: start, selectionEnd: end } = element;
      if (action.at === 'end') this.wanted = before + text;
      else if (start !== null && end !== null) this.wanted = splice(before, { start, end }, text);
    } else {
      selectAll(element);
      if (!text && !element.value) return { mode: 'done', text };
    }
    return { mode, text };
  }

  /** An editor may let a paste pass, catch it in a hidden element, and insert the text a moment later. */
  private async pasteInRichText(): Promise<boolean> {
    const state = (): string => `${getSelection()?.isCollapsed} ${rawValueOf(this.element)}`;
    const before = state();
    if (paste(this.element, this.text)) return true;
    await new Promise((resolve) => setTimeout(resolve));
    await nextFrame();
    return state() !== before;
  }

  private async startInRichText(): Promise<TypingPlan> {
    const { element, action, text } = this;
    if (action.replace) {
      const content = new EditorText(element);
      const span = findPhrase(action.replace, content.text, element);
      this.wanted = splice(content.text, span, text);
      content.select(span);
    } else if (action.at === 'end') {
      moveCaretToEnd(element);
    } else if (!action.at) {
      selectAll(element);
      if (!text && !this.before) return { mode: 'done', text };
    }
    announceSelection();
    // Some editors paste lines beside a selection that a script has made. All of them obey it for a key.
    this.isCleared = text.includes('\n') && !action.at && this.before !== '' && !hasCodeFont(element);
    return this.isCleared ? { mode: 'clear', text: '' } : this.insertInRichText();
  }

  private async insertInRichText(): Promise<TypingPlan> {
    const { element, action, text } = this;
    const isCode = hasCodeFont(element);
    const mayPaste = text.includes('\n') ? !(action.at && action.slowly) : isCode && text !== '' && !action.slowly;
    if (mayPaste && (await this.pasteInRichText())) return { mode: 'done', text };
    // As a key of its own, a bracket or a quote would be closed, and a space would turn "-" into a list.
    return { mode: /[\p{L}\p{N}]$/u.test(text) ? 'text' : 'insert', text };
  }

  /** A code editor's whole text, while all of it is selected. Undefined if there is no being sure of that. */
  private wholeText(): string | undefined {
    const { element } = this;
    const [copied, drawn] = [copy(element), rawValueOf(element)];
    // Folds, hints and placeholders are drawn too, so a few lines may be missing from the copy.
    const lines = drawn.split('\n').map(squeezed).filter(Boolean);
    const whole = squeezed(copied);
    if (lines.filter((line) => whole.includes(line)).length > lines.length * 0.6) return copied;
    return surfaceOf(element) && !hasLinesOutOfView(element) ? drawn : undefined;
  }

  /** Called once a code editor has been told to select all. It works out what the editor should hold afterwards. */
  afterSelectAll(): void {
    const { element, action } = this;
    const context = editContextOf(element);
    // With no editor behind it, an EditContext follows the document's selection.
    if (context && surfaceOf(element) === element && context.selectionStart === context.selectionEnd)
      selectAll(element);
    const whole = this.wholeText();
    if (action.at && whole !== undefined) this.wanted = whole + this.text;
    if (!action.replace) return;
    const [line = element] = surfaceOf(element) ? layoutOf(element).lines : [];
    // The whole text is written again, which would strip a rich document of its formatting.
    if (whole === undefined || !(hasCodeFont(line) || !line.firstElementChild) || isOnCanvas(element)) {
      const advice = 'Select the phrase with the mouse or the keys, and type with no target.';
      throw new Refusal(
        'bad_argument',
        `${describeElement(element)} does not give its whole text, so nothing was changed. ${advice}`,
      );
    }
    this.text = splice(whole, findPhrase(action.replace, whole, element), this.text);
    this.wanted = this.text;
  }

  /** Offers a code editor the text as a paste. If it does not take that, the plan says what to send. */
  pasteInEditor(): TypingPlan {
    const { element, text, action } = this;
    if (action.slowly && !action.replace) return { mode: 'keys', text };
    return { mode: text && paste(element, text) ? 'done' : 'insert', text };
  }

  /** A field that is split into parts, such as a date's, takes a whole value only as a paste. */
  pasteInField(): void {
    selectAll(this.element);
    // Left selected, the value would be lost to the next key.
    if (!paste(this.element, this.text)) moveCaretToEnd(this.element);
  }

  /** An editor may take a few frames to draw what it was given. */
  async awaitDrawn(): Promise<void> {
    const deadline = performance.now() + DRAW_MS;
    const isPending = (): boolean => rawValueOf(this.element) === this.before && this.wanted !== this.before;
    while (isPending() && performance.now() < deadline) await nextFrame();
  }

  /** Drawn lines cannot show tabs, wrapping or what is out of view. This reads them, while all is selected. */
  copyAll(): void {
    this.copied = this.wholeText();
  }

  private compare(value: string): ReadBack['fit'] {
    const { element, wanted, text, before, kind } = this;
    if (wanted === undefined) {
      if (!text || (value !== before && squeezed(value).includes(squeezed(text)))) return 'same';
      if (kind === 'code') return value === before || !text.includes('\n') ? 'other' : 'unverified';
      return kind === 'field' && compareField(text, value) === 'reshaped' ? 'reshaped' : 'other';
    }
    if (kind === 'rich') return compareProse(wanted, value);
    if (kind === 'code') {
      if (value.trimEnd() === wanted.trimEnd()) return 'same';
      const isPart = this.copied === undefined && value !== before && squeezed(wanted).includes(squeezed(value));
      if (isPart && hasLinesOutOfView(element)) return 'unverified';
      return squeezed(value) === squeezed(wanted) ? 'reshaped' : 'other';
    }
    if (isCustomSlider(element)) return Number(value) === Number(wanted) ? 'same' : 'other';
    const asPicked = (picked: string): string => picked.trim().toLowerCase().replace(' ', 't');
    if (usesPicker(element) && asPicked(value) === asPicked(wanted)) return 'same';
    return compareField(wanted, value, this.action.at || this.action.replace ? '' : before);
  }

  readBack(): ReadBack {
    const { element, text, kind, action } = this;
    const sensitive = sensitivityOf(element) !== undefined;
    const unverified: ReadBack = { sensitive, fit: 'unverified', mayTakeKeys: false };
    if (kind === 'blind') return unverified;
    const boxes = boxesFor(element, text);
    const value = this.copied ?? boxes.map(rawValueOf).join('');
    const fit = this.compare(value);
    const isPassedOn = kind !== 'code' && value === '' && isTuckedAway(element);
    if (fit === 'unverified' || (fit === 'other' && (isPassedOn || this.chips?.took(text, value)))) return unverified;
    const shown = sensitive ? shownValueOf(element) : mask(value);
    return {
      value: this.excerpt(shown),
      sensitive,
      fit,
      mayTakeKeys:
        element instanceof HTMLInputElement &&
        !usesPicker(element) &&
        !action.at &&
        !action.replace &&
        (element.maxLength < 0 || text.length <= element.maxLength),
    };
  }

  /** Of a long value, the part that was typed. */
  private excerpt(value: string): string {
    if (value.length <= MAX_VALUE) return value.toWellFormed();
    const { at, replace, text = '' } = this.action;
    const place = at === 'end' ? value.lastIndexOf(mask(text)) : at || replace ? value.indexOf(mask(text)) : 0;
    const start = Math.max(0, place - MAX_VALUE / 5);
    return (start > 0 ? '…' : '') + safeLine(value.slice(start), MAX_VALUE);
  }
}

/** A terminal's answer comes over a socket that was open before, so it is awaited on the screen. */
export async function awaitTerminal(element: Element): Promise<void> {
  if (!isTerminal(element)) return;
  const start = performance.now();
  let [screen, quietAt] = [rawValueOf(element), start + TERMINAL.answerMs];
  while (performance.now() < Math.min(quietAt, start + TERMINAL.longestMs)) {
    await nextFrame();
    readCanvasTerminal();
    if (rawValueOf(element) !== screen) [screen, quietAt] = [rawValueOf(element), performance.now() + TERMINAL.quietMs];
  }
}
