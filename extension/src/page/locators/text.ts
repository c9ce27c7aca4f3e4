// Matching by text and by label. All text is masked first, so that a match tells nothing of a secret.
import type { TextExtent, TextMatch } from '../../shared/locators/steps';
import { collapseSpace, isElement, labelsOf, referenced } from '../dom/flat-tree';
import { maskedAttribute, withheldContent } from '../dom/masking/masked';
import { mask } from '../dom/masking/secrets';
import { setOf } from '../dom/text/words';
import type { ShadowAccess } from './tree';

export type TextTest = (text: string) => boolean;

const WITHOUT_TEXT = setOf('script style noscript head');

/** Collapses white space, and drops zero-width spaces and soft hyphens. */
export function normalized(text: string): string {
  return collapseSpace(text.replace(/[\u200b\u00ad]/g, ''));
}

/** A regular expression sees the text as it is. Plain text is compared after both sides have been tidied. */
export function textTest(match: TextMatch, tidy = normalized): TextTest {
  if (match instanceof RegExp) return (text) => match.test(text);
  const wanted = tidy(match.text);
  if (match.exact) return (text) => tidy(text) === wanted;
  const lower = wanted.toLowerCase();
  return (text) => tidy(text).toLowerCase().includes(lower);
}

function hasNoText(element: Element): boolean {
  return WITHOUT_TEXT.has(element.localName) || element.parentNode === document.head;
}

/** The text that an element has in place of its children's. */
function replacedText(element: Element): string | undefined {
  if (element instanceof HTMLInputElement && /^(submit|button|reset)$/.test(element.type)) return element.value;
  return withheldContent(element);
}

/** Remembers the text of elements for the length of one evaluation. */
export class Texts {
  private readonly known = new Map<Node, string>();

  constructor(private readonly shadow: ShadowAccess) {}

  matches(element: Element, test: TextTest, extent: TextExtent): boolean {
    if (hasNoText(element)) return false;
    if (extent === 'own') return this.ownRuns(element).some((run) => test(mask(run)));
    if (!test(this.textOf(element))) return false;
    if (extent === 'inside') return true;
    for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
      if (test(this.textOf(child))) return false;
    }
    const root = this.shadow(element);
    return !(root && test(this.textOf(root)));
  }

  /** An element is labelled by aria-labelledby, or else by aria-label, or else by its label elements. */
  labelsOf(element: Element): string[] {
    const named = referenced(element, 'aria-labelledby');
    const own = named.length === 0 ? maskedAttribute(element, 'aria-label') : null;
    if (own?.trim()) return [own];
    return (named.length > 0 ? named : labelsOf(element)).map((label) => this.textOf(label));
  }

  textOf(node: Element | ShadowRoot): string {
    return mask(this.joined(node));
  }

  private joined(node: Element | ShadowRoot): string {
    let text = this.known.get(node);
    if (text !== undefined) return text;
    if (isElement(node)) text = hasNoText(node) ? '' : replacedText(node);
    if (text === undefined) {
      text = '';
      for (let child = node.firstChild; child; child = child.nextSibling) {
        if (child instanceof Text) text += child.data;
        else if (isElement(child)) text += this.joined(child);
      }
      const root = isElement(node) && this.shadow(node);
      if (root) text += this.joined(root);
    }
    this.known.set(node, text);
    return text;
  }

  /** The element's own text, in the runs that its child elements divide it into. */
  private ownRuns(element: Element): string[] {
    const replaced = replacedText(element);
    if (replaced !== undefined) return [replaced];
    const runs = [''];
    for (let child = element.firstChild; child; child = child.nextSibling) {
      if (child instanceof Text) runs[runs.length - 1] += child.data;
      else if (isElement(child)) runs.push('');
    }
    const filled = runs.filter(Boolean);
    return filled.length > 0 ? filled : [''];
  }
}
