// All of a document's words in one string, so that a match may run across inline elements.

import { type Fit, fitAt } from '../../shared/text-fit';
import { bisect } from '../dom/bisect';
import { isElement, isField, isText, NON_RENDERED_TAGS, parentOf, shadowOf } from '../dom/flat-tree';
import { mask, shownValueOf } from '../dom/masking/secrets';
import { excerpt } from '../dom/text/excerpt';
import { setOf } from '../dom/text/words';

const INLINE = setOf('a abbr b bdi code em font i kbd mark q s small span strong sub sup time u wbr');
const WORDED = '[aria-label],[placeholder],[title],[alt],input,textarea';
const WORD_ATTRIBUTES = ['aria-label', 'placeholder', 'title', 'alt'];

export interface TextMatch {
  element: Element;
  fit: Fit;
  /** False for a match in a label or a value. */
  isText: boolean;
  /** The match with the words around it. */
  excerpt(): string;
}

class TextIndex {
  private readonly parts: string[] = [];
  private readonly starts: number[] = [];
  private readonly nodes: Node[] = [];
  private length = 0;

  add(node: Node, text: string): void {
    this.starts.push(this.length);
    this.nodes.push(node);
    this.parts.push(text);
    this.length += text.length;
  }

  separate(): void {
    if (this.parts.at(-1) === '\n') return;
    this.parts.push('\n');
    this.length++;
  }

  addChildren(parent: Node): void {
    for (let node = parent.firstChild; node; node = node.nextSibling) {
      if (isText(node)) this.add(node, mask(node.data));
      else if (isElement(node)) this.addElement(node);
    }
  }

  private addElement(element: Element): void {
    const tag = element.localName;
    if (NON_RENDERED_TAGS.has(tag) || tag === 'textarea') return;
    const isBlock = !INLINE.has(tag);
    if (isBlock) this.separate();
    const shadow = shadowOf(element);
    if (shadow) this.addRoot(shadow);
    this.addChildren(element);
    if (isBlock) this.separate();
  }

  addRoot(root: Element | ShadowRoot): void {
    this.addChildren(root);
    for (const element of root.querySelectorAll(WORDED)) {
      const value =
        isField(element) && !element.matches('[type=hidden],[type=checkbox],[type=radio]') ? shownValueOf(element) : '';
      for (const words of [...WORD_ATTRIBUTES.map((name) => element.getAttribute(name)), value]) {
        if (!words) continue;
        this.separate();
        this.add(element, mask(words));
      }
    }
    this.separate();
  }

  private nodeAt(offset: number): Node {
    const after = bisect(this.starts.length, (index) => (this.starts[index] ?? 0) <= offset);
    return this.nodes[Math.max(after - 1, 0)] as Node;
  }

  /** It stays within the matching nodes, since their neighbours may be hidden. */
  private excerptOf(all: string, start: number, end: number): string {
    const after = (offset: number): number =>
      bisect(this.starts.length, (index) => (this.starts[index] ?? 0) <= offset);
    const from = this.starts[after(start) - 1] ?? 0;
    return excerpt(all.slice(from, this.starts[after(end - 1)]).trimEnd(), start - from, end - from);
  }

  *search(pattern: RegExp): Generator<TextMatch> {
    const all = this.parts.join('');
    const isSeam = (at: number): boolean => this.nodeAt(at - 1).parentNode !== this.nodeAt(at).parentNode;
    for (const match of all.matchAll(pattern)) {
      if (!match[0].trim()) continue;
      const [first, last] = [this.nodeAt(match.index), this.nodeAt(match.index + match[0].trimEnd().length - 1)];
      let element = isElement(first) ? first : parentOf(first);
      // A match across nodes belongs to a near element around both, and not to half the page.
      for (let steps = 0; element && steps < 2 && first !== last && !element.contains(last); steps++)
        element = element.parentElement;
      if (!element || (first !== last && !element.contains(last))) continue;
      const [start, end] = [match.index, match.index + match[0].length];
      yield {
        element,
        fit: fitAt(all, start, end, isSeam),
        isText: isText(first),
        excerpt: () => this.excerptOf(all, start, end),
      };
    }
  }
}

/** Matches text in any letter case and with any white space. */
export function patternFor(text: string): RegExp {
  const words = text.trim().split(/\s+/);
  return new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')).join('\\s+'), 'gi');
}

/** Every match in a text, label or value, hidden ones too, with the innermost element that has it. */
export function textMatches(pattern: RegExp, root: Element): TextMatch[] {
  const index = new TextIndex();
  index.addRoot(root);
  return [...index.search(pattern)];
}
