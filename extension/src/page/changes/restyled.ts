// Changes that a person sees and the tree's lines do not show.
import {
  CONTROLS,
  closest,
  GRAPHICS,
  isElement,
  isField,
  isFrame,
  isLargerThan,
  isText,
  NON_RENDERED_TAGS,
  parentOf,
  renderedText,
  selfAndAncestors,
  textNodesIn,
} from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { isAnimatedByScript, isTicking, type MutatedNodes, TEXT } from '../dom/mutations';
import { roleOf } from '../dom/roles';
import { attribute, setOf } from '../dom/text/words';
import { isLaidOut, isRendered, isVisible } from '../dom/visibility';
import { type Item, textItem } from '../snapshot/describe';
import type { TreeBuilder } from '../snapshot/tree-builder';
import { displayName } from '../targets/refs';
import { type LineChange, remark } from './redrawn';

/** Marks that the pointer and the focus leave on anything, whether or not it did its work. */
const INTERACTION = /focus|hover|ripple|mouse|touched|dirty|pristine/i;
const UNSEEN_ATTRIBUTES = setOf(
  'id name for tabindex href target rel action title nonce autocomplete role aria-describedby aria-controls aria-owns ' +
    'aria-labelledby aria-activedescendant aria-live',
);
const UNSEEN_STYLES = /^(cursor|pointer-events|will-change|touch-action|transition.*|.*user-select)$/;
const PICTURES = `${GRAPHICS},picture`;
const MAX_LISTED = 5;

/** An element as the subject of a remark. A large one is not named, since its name would be all its text. */
export function about(element: Element, text: string): Item {
  if (element === document.body || element === document.documentElement) return textItem(element, text, 'page');
  const subject = closest(element, CONTROLS) ?? element.closest('svg') ?? element;
  const name = isLargerThan(subject, 40) ? '' : displayName(subject);
  const ref = subject.matches(CONTROLS) ? 'control' : 'container';
  return { ...textItem(subject, text, roleOf(subject)), name, ref };
}

function hasTextOutsideControls(element: Element): boolean {
  return textNodesIn(element).some((text) => /\S/.test(text.data) && !text.parentElement?.closest(CONTROLS));
}

/**
 * Text that has faded in or out, or been struck out or restored. Controls often fade with the pointer alone, so
 * they count only on request.
 */
export function restyledText(before: TreeBuilder, after: TreeBuilder, withControls = false): LineChange[] {
  const say = (element: Element, state: string, added = true): LineChange[] => {
    const text = safeLine(renderedText(element));
    if (!text || isAnimatedByScript(element)) return [];
    return [remark({ ...textItem(element, text), states: [state] }, added)];
  };
  return [
    ...after
      .restyledSince(before, 'isTransparent')
      .filter(([element]) => withControls || hasTextOutsideControls(element))
      .flatMap(([element, isOn]) => say(element, isOn ? 'faded out' : 'faded in', !isOn))
      .take(100),
    ...after
      .restyledSince(before, 'isStruckOut')
      .flatMap(([element, isOn]) => say(element, isOn ? 'struck out' : 'no longer struck out'))
      .take(100),
  ];
}

function classChanges(old: string, now: string): string[] {
  const [was, is] = [setOf(old), setOf(now)];
  const only = (verb: string, names: Set<string>): string[] =>
    [...names].filter((name) => name && !INTERACTION.test(name)).map((name) => `${verb} the class ${name}`);
  return [...only('gained', is.difference(was)), ...only('lost', was.difference(is))];
}

function styleChanges(old: string, now: string): string[] {
  // The attribute is split by hand, because a page's security policy may forbid parsing it as a style.
  const declarations = (text: string): Map<string, string> =>
    new Map([...text.matchAll(/([\w-]+)\s*:\s*([^;]*)/g)].map(([, name = '', value = '']) => [name, value.trim()]));
  const [was, is] = [declarations(old), declarations(now)];
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter(
    (name) => !UNSEEN_STYLES.test(name) && was.get(name) !== is.get(name),
  );
  return changed.slice(0, 4).map((name) => {
    const value = is.get(name);
    if (!value) return `lost its ${name}`;
    return /url\(|["']/.test(value) || value.length > 40 ? `has another ${name}` : `has ${name} ${value}`;
  });
}

/** Other attributes' values are not given: they may hold tokens that the page does not show. */
function attributeChanges(element: Element, name: string, old: string | null): string[] {
  const now = Element.prototype.getAttribute.call(element, name);
  if (now === old || INTERACTION.test(name)) return [];
  if (name === 'class') return classChanges(old ?? '', now ?? '');
  if (name === 'style') return styleChanges(old ?? '', now ?? '');
  if (element.matches('img,use,image') && /^(src|srcset|href)$/.test(name)) return ['shows another picture'];
  // A frame's new document is reported when it has loaded.
  if (isFrame(element) && name.startsWith('src')) return [];
  if (UNSEEN_ATTRIBUTES.has(name) || (name === 'value' && isField(element))) return [];
  return [now === null ? `lost the attribute ${name}` : `has ${old === null ? 'the' : 'another'} ${name} attribute`];
}

const isInteractionMark = (node: Node): boolean =>
  selfAndAncestors(node)
    .take(2)
    .some(
      (element) => /ripple/i.test(attribute(element, 'class')) && !element.matches(CONTROLS) && !element.textContent,
    );

function edits(mutated: MutatedNodes, before: TreeBuilder): Item[] {
  return [...mutated.oldValues].flatMap(([node, values]) => {
    const element = isElement(node) ? node : parentOf(node);
    if (!element?.isConnected || NON_RENDERED_TAGS.has(element.localName) || isInteractionMark(element)) return [];
    if (mutated.added.has(node)) return [];
    if (!isElement(node)) {
      const isEdited = isText(node) && node.data.trim() !== values.get(TEXT)?.trim() && isRendered(element);
      return isEdited ? textItem(node, safeLine(node.data) || '(emptied)') : [];
    }
    const parent = parentOf(element);
    const mayHaveShown = !before.sawAsUndrawn(element) && (!parent || isLaidOut(parent));
    if ((!isRendered(element) && !mayHaveShown) || element.matches('input[type=hidden]')) return [];
    const phrases = new Set([...values].flatMap(([name, old]) => attributeChanges(element, name, old)));
    return phrases.size > 0 ? about(element, safeLine([...phrases].join(', '))) : [];
  });
}

function contentName(node: Node): string {
  const hasOnlyShownText =
    !isElement(node) || !(node.matches('textarea') || node.querySelector('script,style,textarea'));
  const text = hasOnlyShownText ? safeLine(node.textContent ?? '', 80) : '';
  if (text) return JSON.stringify(text);
  return isElement(node) && (node.matches(PICTURES) || node.querySelector(PICTURES)) ? 'a picture' : 'an element';
}

function insertionsAndRemovals(mutated: MutatedNodes, before: TreeBuilder): Item[] {
  const isContent = (node: Node): boolean =>
    isElement(node) ? !NON_RENDERED_TAGS.has(node.localName) : isText(node) && /\S/.test(node.data);
  const gone = new Map([...mutated.removed].filter(([node]) => !node.isConnected && isContent(node)));
  const inParent = (parent: Node | null, node: Node, text: string): Item[] => {
    const holder = parent instanceof ShadowRoot ? parent.host : parent;
    if (!isElement(holder) || !holder.isConnected || !isRendered(holder) || isInteractionMark(node)) return [];
    return isInteractionMark(holder) || (isTicking(holder) && !isLargerThan(holder, 10) && holder !== document.body)
      ? []
      : [about(holder, `${text} ${contentName(node)}`)];
  };
  const inserted = [...mutated.added].flatMap((node) => {
    if (!node.isConnected || !isContent(node)) return [];
    // A node that was only drawn again, the same and in the same parent, is no change.
    const twin = gone.entries().find(([old, parent]) => parent === node.parentNode && old.isEqualNode(node));
    if (twin) gone.delete(twin[0]);
    if (twin || (isElement(node) && !isVisible(node))) return [];
    return inParent(node.parentNode, node, mutated.removed.has(node) ? 'has a new place for' : 'gained');
  });
  const removed = [...gone].flatMap(([node, parent]) =>
    before.sawAsUndrawn(node, parent) ? [] : inParent(parent, node, 'lost'),
  );
  return [...inserted, ...removed];
}

/** Whatever else the DOM's records show. It is detail, so it is for when no line of the tree has changed. */
export function otherMutations(mutated: MutatedNodes, before: TreeBuilder, changedFields: Element[]): LineChange[] {
  const fields = changedFields.filter((field) => isRendered(parentOf(field) ?? field));
  return [
    ...fields.map((field) => about(field, 'holds another value')),
    ...edits(mutated, before),
    ...insertionsAndRemovals(mutated, before),
  ]
    .slice(0, MAX_LISTED)
    .map((item) => remark(item));
}
