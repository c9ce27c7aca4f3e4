// Identifies the row (list item, table row or card) around an element. Lists reuse their nodes for other records,
// so a node alone does not say what a click would hit.

import { drawnBoxOf, LIST_INPUTS } from '../dom/drawn-fields';
import {
  childrenOf,
  isElement,
  isLargerThan,
  isText,
  MAIN,
  NON_RENDERED_TAGS,
  selfAndAncestors,
} from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { isTicking } from '../dom/mutations';
import { unambiguousPrice } from '../dom/text/prices';
import { isLaidOut } from '../dom/visibility';

const ROWS = 'li,tr,article,[role=row],[role=listitem],[role=article],[role=treeitem]';
const BOUNDARIES = `body,form,dialog,[role=dialog],${MAIN}`;
/** Parts of a row that change while it stays the same record. */
const VOLATILE_PARTS =
  'button,select,textarea,time,output,progress,[contenteditable],[role=button],[role=combobox],[role=listbox],' +
  '[role=menu],[role=status],[role=log],[role=alert],[role=timer],[role=tooltip],[role=textbox],' +
  '[aria-live]:not([aria-live=off])';
const ID_ATTRIBUTES = ['data-id', 'data-key', 'data-row-key', 'data-item-id'];
const MAX_PHRASES = 24;
/** In elements. A whole article is not searched for drawn fields on behalf of each of its links. */
const MAX_FIELD_ROW = 200;

const NUMBER = String.raw`\d+(?:[.,:]\d+)*`;
const VOLATILE_TEXT = new RegExp(
  [
    unambiguousPrice(NUMBER),
    String.raw`${NUMBER}\s?%|\(${NUMBER}\)|\d+:\d\d(?::\d\d)?`,
    String.raw`\b(?:${NUMBER}|an?|a few)\s?(?:ms|s|m|h|d|secs?|seconds?|mins?|minutes?|hrs?|hours?|days?)\b(?: ago)?`,
    String.raw`just now|\d[\d.,]*k? (?:like|view|vote|comment|bid|point|item|unread|new|left|watcher|viewer|repl)\w*`,
  ].join('|'),
  'giu',
);

/** Text without its counters, prices and times. With keepNumbers, other numbers stay, as in "Invoice 12". */
export function stableText(text: string, keepNumbers: boolean): string {
  const stable = text.replace(VOLATILE_TEXT, '');
  const rest = keepNumbers ? stable : stable.replace(/(?<![\p{L}#\d]-?)\d+(?:[.,:]\d+)*/gu, '');
  return /[\p{L}\p{N}]/u.test(rest) ? rest.replace(/\s+/g, ' ').trim() : '';
}

function isRepeatedCard(card: Element, control: Element): boolean {
  const looksAlike = (other: Element | null): boolean =>
    other?.localName === card.localName &&
    other.classList[0] === card.classList[0] &&
    other.firstElementChild?.localName === card.firstElementChild?.localName &&
    Math.abs(other.childElementCount - card.childElementCount) <= 1 &&
    other.getElementsByTagName(control.localName).length > 0;
  if (isLargerThan(card, 80)) return false;
  const isTagged = ID_ATTRIBUTES.some((name) => card.hasAttribute(name));
  return isTagged || looksAlike(card.previousElementSibling) || looksAlike(card.nextElementSibling);
}

/** The nearest list item, table row or repeated card that says something besides its buttons. */
export function rowOf(element: Element): Element | undefined {
  for (const around of selfAndAncestors(element).take(12)) {
    if (around.matches(BOUNDARIES)) break;
    const isRow =
      around.matches(ROWS) || (around !== element && !around.matches('td,th') && isRepeatedCard(around, element));
    if (isRow && textsIn(around, 1).length > 0) return around;
  }
  return undefined;
}

function textsIn(row: Element, most: number): Text[] {
  const texts: Text[] = [];
  const drawnFields = isLargerThan(row, MAX_FIELD_ROW) ? [] : [...row.querySelectorAll(LIST_INPUTS)].map(drawnBoxOf);
  const visit = (node: Node): void => {
    for (const child of childrenOf(node)) {
      if (texts.length >= most) return;
      if (isText(child) && /[\p{L}\p{N}]/u.test(child.data)) texts.push(child);
      if (!isElement(child) || NON_RENDERED_TAGS.has(child.localName) || child.matches(VOLATILE_PARTS)) continue;
      if (drawnFields.includes(child)) continue;
      // A nested list holds other records.
      if (!child.matches('ul,ol,[role=group]') && !child.hasAttribute('hidden')) visit(child);
    }
  };
  visit(row);
  return texts;
}

/** The row's words, for a person or a model to read. */
export function rowText(row: Element): string {
  const shown = textsIn(row, MAX_PHRASES).filter((text) => !text.parentElement || isLaidOut(text.parentElement));
  return safeLine(shown.map((text) => text.data).join(' '), 120);
}

/** A row as the caller saw it. */
export class RowIdentity {
  text = '';
  private phrases: { stableText: string; holder: Node | null; withoutNumbers: string }[] = [];
  private key = '';
  private siblings = 0;

  constructor(readonly row: Element) {
    this.capture();
  }

  private capture(): void {
    const texts = textsIn(this.row, MAX_PHRASES);
    this.phrases = texts.map((text, index) => {
      // Frameworks split "Invoice 12" into two text nodes, so the title is the first text's whole element.
      const follows = index === 1 && text.previousSibling === texts[0];
      const isTitle = index === 0 || follows || Boolean(text.parentElement?.closest('a,th,h1,h2,h3,h4'));
      return {
        stableText: stableText(text.data, isTitle),
        holder: text.parentNode,
        withoutNumbers: stableText(text.data, false),
      };
    });
    this.text = safeLine(texts.map((text) => text.data).join(' '), 120);
    this.key = ID_ATTRIBUTES.map((name) => this.row.getAttribute(name)).join();
    // The browser keeps this length, but counts childElementCount anew each time.
    this.siblings = this.row.parentElement?.children.length ?? 0;
  }

  /** True while every phrase is still there. A new phrase, such as a badge, does not make it another record. */
  isSameRecord(now: RowIdentity): boolean {
    const isThere = (old: RowIdentity['phrases'][number]): boolean =>
      old.stableText === '' ||
      now.phrases.some((fresh) => fresh.stableText === old.stableText) ||
      (old.holder !== null &&
        isTicking(old.holder) &&
        now.phrases.some((fresh) => fresh.withoutNumbers === old.withoutNumbers));
    return this.key === now.key && this.phrases.every(isThere);
  }

  /** Accepts what the caller's own action did to the row, unless the list was reordered or resized. */
  acceptOwnChange(): void {
    const now = new RowIdentity(this.row);
    const keptTitle = now.phrases[0]?.stableText === this.phrases[0]?.stableText;
    const changed = this.phrases.filter((old) => !now.phrases.some((fresh) => fresh.stableText === old.stableText));
    if (keptTitle && changed.length <= 1 && now.key === this.key && now.siblings === this.siblings) this.capture();
  }
}
