// One element as one line of the tree.
import { isClickable, isDraggable } from '../dom/clickable';
import { editableCode, hasLinesOutOfView, isOnCanvas, isTerminal, surfaceOf } from '../dom/drawn-editors';
import { isDisabled, isEditable, isField, isFrame } from '../dom/flat-tree';
import { safeLine, shownValueOf } from '../dom/masking/secrets';
import { authoredNameOf, contentOf, NAME_LIMIT, nameOf } from '../dom/names';
import { checkedOf, isEditorRoot, NAMED_BY_CONTENT, roleOf, WIDGET_ROLES } from '../dom/roles';
import { setOf } from '../dom/text/words';
import { isRendered } from '../dom/visibility';
import { hintFor } from './hints';

/** A line of the tree before it has a ref. */
export interface Item {
  role: string;
  name: string;
  states: string[];
  text: string;
  children: Item[];
  source: Node;
  /** A control's ref is checked against its name and row when used; a container's is not. */
  ref?: 'control' | 'container';
  nameHasAllText?: boolean;
  /** Nothing inside is listed. */
  isLeaf?: boolean;
  /** Set on a fold: a line that stands for this many nodes which did not fit. */
  more?: number;
}

const UNLISTED = setOf(
  'generic none paragraph rowgroup strong emphasis code time mark subscript superscript insertion term definition ' +
    'sectionheader sectionfooter document separator caption',
);
const CONTAINER_ROLES = setOf(
  'list table grid treegrid tree form search dialog alertdialog main navigation banner contentinfo complementary ' +
    'region article tabpanel menu feed iframe img canvas video audio',
);
const TABLE_PARTS = setOf('row cell gridcell columnheader rowheader');
const ARIA_STATES = ['expanded', 'selected', 'pressed', 'current', 'invalid', 'busy'];
const PLAIN_INPUT_TYPES = setOf('text search checkbox radio button submit reset image range number');
const MAX_OPTIONS = 10;
const VALUE_LIMIT = 400;
const MAX_EDITOR_LINES = 80;

export function textItem(source: Node, text: string, role = 'text'): Item {
  return { role, name: '', states: [], text, children: [], source };
}

function statesOf(element: Element, role: string): string[] {
  const states: string[] = [];
  if (role === 'heading') {
    const level = Number(element.getAttribute('aria-level')) || Number(element.localName[1]) || 2;
    states.push(`level=${level}`);
  }
  const checked = checkedOf(element);
  if (checked) states.push(checked === true ? 'checked' : 'checked=mixed');
  if (element.hasAttributes()) {
    for (const state of ARIA_STATES) {
      const value = element.getAttribute(`aria-${state}`);
      if (value && value !== 'false') states.push(state);
    }
  }
  if (element.matches('details[open] > summary')) states.push('expanded');
  if (element instanceof HTMLMediaElement && !element.paused) states.push('playing');
  if (!WIDGET_ROLES.has(role)) return states;
  if (isDisabled(element)) states.push('disabled');
  if (element.matches('[required],[aria-required=true]')) states.push('required');
  if (element.matches('[readonly],[aria-readonly=true]')) states.push('readonly');
  if (element instanceof HTMLInputElement && !PLAIN_INPUT_TYPES.has(element.type)) states.push(`type=${element.type}`);
  return states;
}

function optionsOf(select: HTMLSelectElement, most: number): Item[] {
  const all = [...select.options];
  const shown = all.filter((option, index) => index < most || option.selected);
  const items = shown.map((option): Item => {
    const states = [option.selected && 'selected', option.disabled && 'disabled'].filter((state) => state !== false);
    return { ...textItem(option, '', 'option'), name: safeLine(option.label), states };
  });
  return all.length > shown.length ? [...items, { ...textItem(select, ''), more: all.length - shown.length }] : items;
}

function valueText(element: Element, role: string, limit: number): string {
  if (element instanceof HTMLInputElement && element.type === 'file') {
    return safeLine([...(element.files ?? [])].map((file) => file.name).join(', '));
  }
  if (isEditable(element) && (isField(element) || isEditorRoot(element))) return safeLine(shownValueOf(element), limit);
  if (!/^(slider|spinbutton|progressbar|meter)$/.test(role)) return '';
  const stated = element.getAttribute('aria-valuetext') ?? element.getAttribute('aria-valuenow');
  return safeLine(stated ?? element.getAttribute('value') ?? '');
}

/** A code editor or a terminal gets a line for each of its lines, so that a diff shows only those that changed. */
function addDrawnLines(item: Item, catcher: Element, most: number): void {
  const all = shownValueOf(catcher)
    .split('\n')
    .map((line) => line.trimEnd())
    .filter(Boolean);
  const shown = isTerminal(catcher) ? all.slice(-most) : all.slice(0, most);
  item.text = '';
  item.children = shown.map((line) =>
    textItem(surfaceOf(catcher) ?? catcher, /^\s*/.exec(line)?.[0] + safeLine(line, VALUE_LIMIT)),
  );
  if (shown.length < all.length || hasLinesOutOfView(catcher)) item.states.push('more lines out of view');
  if (all.length === 0 && isOnCanvas(catcher))
    item.states.push(isTerminal(catcher) ? 'canvas: click it to read it' : 'canvas');
}

function scrolls(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.overflowY !== 'auto' && style.overflowY !== 'scroll') return false;
  return element !== document.body && element.scrollHeight > element.clientHeight + 40;
}

/** A styled label often stands in for a checkbox or a file input that is not drawn. */
function hiddenControlOf(element: Element): HTMLInputElement | undefined {
  const control = element instanceof HTMLLabelElement ? element.control : null;
  const standsIn = control instanceof HTMLInputElement && /^(checkbox|radio|file)$/.test(control.type);
  return standsIn && !isRendered(control) ? control : undefined;
}

export interface Surroundings {
  /** An ancestor's name already has this element's text. */
  isTextInName: boolean;
  /** The element was asked for by itself, so it is listed in full whatever it is. */
  isTarget: boolean;
}

/** Returns nothing for an element that gets no line of its own. */
export function describe(element: Element, style: CSSStyleDeclaration, around: Surroundings): Item | undefined {
  const standIn = hiddenControlOf(element);
  const role = roleOf(standIn ?? element);
  const isWidget = WIDGET_ROLES.has(role) || isEditorRoot(element);
  const extras: string[] = [];
  if (!isWidget) {
    if (!around.isTextInName && isClickable(element, style)) extras.push('clickable');
    if (isDraggable(element, style)) extras.push('draggable');
  }
  const isControl = isWidget || extras.length > 0;
  if (around.isTextInName && !isControl && !isFrame(element)) return undefined;
  const isScroller = !isWidget && scrolls(element, style);
  const isListed = isControl || isScroller || around.isTarget || !UNLISTED.has(role);
  if (!isListed && !element.hasAttribute('aria-label') && !element.hasAttribute('aria-labelledby')) return undefined;

  const item = textItem(element, valueText(element, role, around.isTarget ? 20_000 : VALUE_LIMIT), role);
  item.states = [...statesOf(element, role), ...extras, ...(isScroller ? ['scrollable'] : [])];
  item.isLeaf =
    isField(element) || isEditorRoot(element) || element.matches('select,iframe,frame,img,video,audio,canvas');
  if (element instanceof HTMLSelectElement) item.children = optionsOf(element, around.isTarget ? 1000 : MAX_OPTIONS);
  if (surfaceOf(element) || editableCode(element))
    addDrawnLines(item, element, around.isTarget ? 5000 : MAX_EDITOR_LINES);
  if (isControl || (role === 'row' && element.hasAttribute('aria-selected'))) item.ref = 'control';
  else if (isScroller || around.isTarget || CONTAINER_ROLES.has(role)) item.ref = 'container';
  giveName(item, element, around, standIn !== undefined || (!isWidget && isControl && UNLISTED.has(role)));
  const hint = isControl && !item.name && !item.text && !isEditable(element) ? hintFor(element, style) : '';
  if (hint) item.states.push(hint);
  return item.role === 'img' && !item.name && !isControl && !around.isTarget ? undefined : item;
}

/** An icon's alt often repeats the label beside it, as in "Edit Edit". */
function withoutIconEcho(name: string, element: Element): string {
  const half = name.slice(0, name.length >> 1);
  return name === `${half} ${half}` && element.querySelector('img')?.alt.trim() === half ? half : name;
}

function giveName(item: Item, element: Element, around: Surroundings, knownByText: boolean): void {
  const byContent =
    knownByText || (NAMED_BY_CONTENT.has(item.role) && (around.isTarget || !TABLE_PARTS.has(item.role)));
  item.name = byContent || TABLE_PARTS.has(item.role) ? authoredNameOf(element) : nameOf(element);
  if (item.name || !byContent) return;
  const content = contentOf(element);
  item.name = withoutIconEcho(content, element) || safeLine(element.getAttribute('title') ?? '');
  item.nameHasAllText = content !== '' && content.length <= NAME_LIMIT;
  // A long card is listed part by part, so its name need only tell it apart.
  if (content.length > NAME_LIMIT && !around.isTarget) item.name = safeLine(content, 50);
}
