// Accessible names, following accname 1.2 and Chrome.

import { surfaceOf } from './drawn-editors';
import { childrenOf, isElement, isField, isText, labelsOf, NON_RENDERED_TAGS, referenced } from './flat-tree';
import { mask, safeLine, shownValueOf } from './masking/secrets';
import { NAMED_BY_CONTENT, roleOf } from './roles';
import { attributes, plainWords } from './text/words';
import { isExposed } from './visibility';

export const NAME_LIMIT = 160;

/** Stops the walk of a huge subtree: only the start of its text would be kept. */
const ENOUGH_TEXT = 1000;

interface Walk {
  visited: Set<Node>;
  /** Set for descendants of the named element, where every role is named by its content. */
  nested?: boolean;
  inLabelledBy?: boolean;
  /** Set when a label is itself hidden, so that its hidden content counts. */
  withHidden?: boolean;
  /** Set for all of the text as the page wrote it, with no text-transform and no spaces added between inline parts. */
  verbatim?: boolean;
}

const CAPTIONS: Record<string, string> = { fieldset: 'legend', table: 'caption', figure: 'figcaption' };
const DEFAULT_BUTTON_NAMES: Record<string, string> = { submit: 'Submit', reset: 'Reset', button: '' };

function hasText(text: string | null | undefined): text is string {
  return /[^ \t\n\f\r]/.test(text ?? '');
}

/** Tabs keep room for their bold state with an invisible copy of their label. */
function isOnlySpacer(element: Element, pseudo: CSSStyleDeclaration): boolean {
  return pseudo.visibility !== 'visible' && getComputedStyle(element).visibility === 'visible';
}

function generated(element: Element, pseudo: '::before' | '::after'): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none' || isOnlySpacer(element, style)) return '';
  const tokens: string[] = content.match(/url\("(?:[^"\\]|\\.)*"\)|"(?:[^"\\]|\\.)*"|\//g) ?? [];
  const slash = tokens.indexOf('/');
  const text = tokens
    .slice(slash + 1)
    .filter((token) => token.startsWith('"'))
    .map((token) => token.slice(1, -1).replace(/\\a ?/g, ' ').replace(/\\(.)/g, '$1'))
    .join('')
    // Icon fonts draw private-use characters, which say nothing.
    .replace(/\p{Co}/gu, '');
  return slash >= 0 || style.display !== 'inline' ? ` ${text} ` : text;
}

function transformed(text: string, transform: string): string {
  if (transform === 'uppercase') return text.toUpperCase();
  if (transform === 'lowercase') return text.toLowerCase();
  return transform === 'capitalize' ? text.replace(/(?<![\p{L}'’])\p{L}/gu, (letter) => letter.toUpperCase()) : text;
}

function fromContent(element: Element, walk: Walk): string {
  const style = getComputedStyle(element);
  const showsText = walk.withHidden || style.visibility === 'visible';
  let text = generated(element, '::before');
  for (const child of [...childrenOf(element), ...referenced(element, 'aria-owns')]) {
    if (text.length > ENOUGH_TEXT && !walk.verbatim) break;
    if (isText(child)) text += showsText ? transformed(child.data, walk.verbatim ? 'none' : style.textTransform) : '';
    else if (isElement(child)) text += fromChild(child, walk);
  }
  return text + generated(element, '::after');
}

function fromChild(child: Element, walk: Walk): string {
  if (NON_RENDERED_TAGS.has(child.localName) || walk.visited.has(child)) return '';
  const { display, visibility } = getComputedStyle(child);
  if (!walk.withHidden && (display === 'none' || child.getAttribute('aria-hidden') === 'true')) return '';
  const below = { ...walk, nested: true };
  if (child instanceof HTMLSlotElement || (!walk.withHidden && visibility !== 'visible'))
    return fromContent(child, below);
  const authored = fromAuthor(child, below);
  if (authored !== undefined && !walk.verbatim) return ` ${authored} `;
  const text = authored ?? fromContentOrTitle(child, below);
  return (display === 'inline' || display === 'contents') && child.localName !== 'br' ? text : ` ${text} `;
}

/** The value of a control that sits inside another's label. */
function embeddedValue(element: Element): string | undefined {
  if (surfaceOf(element)) return undefined;
  const role = roleOf(element);
  if (role === 'slider' || role === 'spinbutton') {
    const stated = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
    return stated ?? shownValueOf(element);
  }
  if (role === 'listbox' && !(element instanceof HTMLSelectElement)) {
    return [...element.querySelectorAll('[aria-selected=true]')].map((option) => option.textContent).join(' ');
  }
  return /^(textbox|searchbox|combobox|listbox)$/.test(role) ? shownValueOf(element) : undefined;
}

function fromLabels(labels: Element[], walk: Walk): string {
  return labels.map((label) => compute(label, { ...walk, nested: true, withHidden: !isExposed(label) })).join(' ');
}

function fromHostLanguage(element: Element, walk: Walk): string | null | undefined {
  const labels = labelsOf(element).filter((label) => !walk.visited.has(label));
  const labelled = fromLabels(labels, walk);
  if (hasText(labelled)) return labelled;
  if (element instanceof HTMLInputElement) {
    if (element.type in DEFAULT_BUTTON_NAMES) return element.value || DEFAULT_BUTTON_NAMES[element.type];
    if (element.type === 'image') return element.alt || element.value || element.title || 'Submit';
  }
  if (element.matches('img,area')) return element.getAttribute('alt');
  if (element.matches('option,optgroup')) return element.getAttribute('label');
  if (element instanceof SVGElement) {
    return element.querySelector(':scope > title')?.textContent ?? element.getAttribute('xlink:title');
  }
  const tag = CAPTIONS[element.localName];
  // Not a selector, which would try every row of a long table.
  const caption = tag && [element.firstElementChild, element.lastElementChild].find((e) => e?.localName === tag);
  return caption ? fromLabels([caption], walk) : undefined;
}

function fromAuthor(element: Element, walk: Walk): string | undefined {
  const isOwnLabel = walk.visited.has(element);
  walk.visited.add(element);
  if (!walk.inLabelledBy) {
    const labelled = fromLabels(referenced(element, 'aria-labelledby'), { ...walk, inLabelledBy: true });
    if (hasText(labelled)) return labelled;
  }
  const value = walk.nested && !isOwnLabel ? embeddedValue(element) : undefined;
  if (hasText(value)) return value;
  const label = element.getAttribute('aria-label');
  if (hasText(label)) return label;
  const native = element.matches('img[role=none],img[role=presentation]') ? '' : fromHostLanguage(element, walk);
  return hasText(native) ? native : undefined;
}

function fromContentOrTitle(element: Element, walk: Walk): string {
  const isNamedByContent = walk.nested || NAMED_BY_CONTENT.has(roleOf(element));
  const content = isNamedByContent && !element.matches('textarea,select') ? fromContent(element, walk) : '';
  if (hasText(content)) return content;
  if (element.matches('img[alt=""]')) return '';
  const placeholder = isField(element) ? element.placeholder : element.getAttribute('data-placeholder');
  return (
    [element.getAttribute('title'), placeholder, element.getAttribute('aria-placeholder')].find(hasText) ?? content
  );
}

function compute(element: Element, walk: Walk): string {
  return fromAuthor(element, walk) ?? fromContentOrTitle(element, walk);
}

export function nameOf(element: Element): string {
  return safeLine(compute(element, { visited: new Set() }), NAME_LIMIT);
}

/** The whole name, masked, for matching against. With withHidden, a hidden element is named by its hidden content. */
export function fullNameOf(element: Element, withHidden = false): string {
  return mask(compute(element, { visited: new Set(), verbatim: true, withHidden }));
}

/** The name that the author gave, by a label of some kind; not one from the content or a tooltip. */
export function authoredNameOf(element: Element): string {
  return safeLine(fromAuthor(element, { visited: new Set() }) ?? '', NAME_LIMIT);
}

/** The words that an element shows, whatever its role and labels. */
export function contentOf(element: Element, limit = NAME_LIMIT): string {
  return safeLine(fromContent(element, { visited: new Set([element]), nested: true }), limit);
}

/** The words that a control shows or is named by. */
export function captionOf(control: Element): string {
  return plainWords(`${nameOf(control)} ${attributes(control, 'title', 'alt')}`);
}
