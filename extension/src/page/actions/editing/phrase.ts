// Finds the one phrase that is to be replaced, in a text or in a rich editor's nodes.
import { Refusal } from '../../../shared/refusal';
import { isElement, isText } from '../../dom/flat-tree';
import { mask, safeLine } from '../../dom/masking/secrets';
import { escapeRegExp } from '../../dom/text/words';
import { isRendered } from '../../dom/visibility';
import { describeElement } from '../../targets/refs';

export interface Span {
  start: number;
  end: number;
}

/** A caller cannot tell a tab from spaces in a snapshot, and seldom copies curly quotes. */
function loosePattern(phrase: string): RegExp {
  const source = escapeRegExp(phrase.replace(/\s+/g, ' '))
    .replaceAll(' ', '[\\s\\u200b\\ufeff]+')
    .replace(/['‘’]/g, "['‘’]")
    .replace(/["“”]/g, '["“”]');
  return new RegExp(source, 'g');
}

function matchesOf(phrase: string, text: string): Span[] {
  const spans = (pattern: RegExp): Span[] =>
    [...text.matchAll(pattern)].map((match) => ({ start: match.index, end: match.index + match[0].length }));
  const exact = spans(new RegExp(escapeRegExp(phrase), 'g'));
  return exact.length > 0 ? exact : spans(loosePattern(phrase));
}

/** Refuses unless the phrase is there exactly once. */
export function findPhrase(phrase: string, text: string, owner: Element): Span {
  // Only what the caller could see counts, or the answer would spell out a secret.
  const found = matchesOf(phrase, mask(text)).length > 0 ? matchesOf(phrase, text.replaceAll('\u00a0', ' ')) : [];
  if (found.length === 1 && found[0]) return found[0];
  const [field, quoted] = [describeElement(owner), JSON.stringify(phrase.slice(0, 100))];
  if (found.length > 1) {
    const advice = 'Give more of the words around it, in replace and in text.';
    throw new Refusal('ambiguous', `${field} has ${quoted} ${found.length} times, so nothing was changed. ${advice}`);
  }
  const held = JSON.stringify(safeLine(text, 300));
  throw new Refusal('not_found', `${field} does not have ${quoted}, so nothing was changed. It holds ${held}.`);
}

export function splice(text: string, { start, end }: Span, inserted: string): string {
  return text.slice(0, start) + inserted + text.slice(end);
}

/** A rich editor's text, with a new line between blocks, and the node that each part of it comes from. */
export class EditorText {
  text = '';
  private readonly parts: { node: Text; start: number }[] = [];

  constructor(root: Element) {
    this.add(root);
  }

  private add(parent: Node): void {
    for (const node of parent.childNodes) {
      if (isText(node)) {
        this.parts.push({ node, start: this.text.length });
        this.text += node.data;
      } else if (isElement(node) && isRendered(node)) {
        const gap = node.localName === 'br' || !/^(inline|contents)/.test(getComputedStyle(node).display) ? '\n' : '';
        if (!this.text.endsWith('\n')) this.text += gap;
        this.add(node);
        if (!this.text.endsWith('\n')) this.text += gap;
      }
    }
  }

  select({ start, end }: Span): void {
    const first = this.parts.find((part) => part.start + part.node.length > start);
    const last = this.parts.findLast((part) => part.start < end);
    if (!first || !last) throw new Refusal('not_found', 'The phrase has no text to select, so nothing was changed.');
    const [from, to] = [Math.max(0, start - first.start), Math.min(last.node.length, end - last.start)];
    getSelection()?.setBaseAndExtent(first.node, from, last.node, to);
  }
}
