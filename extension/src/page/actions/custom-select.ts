// The options of a select that the page draws itself.
import type { Choice, ChoiceRequest } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { awaitFrames } from '../dom/animation';
import { isClickable } from '../dom/clickable';
import { drawnBoxOf } from '../dom/drawn-fields';
import { contains, isDisabled, isEditable, queryAll, referenced, selfAndAncestors } from '../dom/flat-tree';
import { safeLine, shownValueOf } from '../dom/masking/secrets';
import { nameOf } from '../dom/names';
import { isCollapsed, isRendered, isVisible, queryVisible } from '../dom/visibility';
import { describeElement, displayName, elementOf, liveElementOf, refOf } from '../targets/refs';
import { controlWithin, matchChoice, noSuchChoice, takesText } from './fields';

const OPTIONS = '[role=option],[role^=menuitem],[role=treeitem],[role=radio],input[type=radio]';
const LONGEST_SCROLL_MS = 3000;

const isFloating = (element: Element): boolean => /^(absolute|fixed)$/.test(getComputedStyle(element).position);
const isFolded = (list: Element): boolean => isCollapsed(list, getComputedStyle(list));
const listsOf = (control: Element): Element[] =>
  ['aria-controls', 'aria-owns'].flatMap((name) => referenced(control, name));
/** In a select that does not filter, a typed letter would choose the first option that starts with it. */
const isFilter = (field: Element): boolean => isEditable(field) && !field.matches('[readonly],[inputmode=none]');

/** The target may only wrap the part that says so. */
function saysClosed(control: Element): boolean {
  const expander =
    control.ariaExpanded === null
      ? control.querySelector('[aria-expanded]:is([aria-haspopup],[role=combobox])')
      : control;
  return expander?.ariaExpanded === 'false';
}

/** The rows that a user sees, where the control's own list is only a few of them, kept out of sight for screen readers. */
function drawnOptions(control: Element): Element[] {
  const list = listsOf(control).find((each) => each.firstElementChild && isFolded(each));
  // A list that is folded up beside its control is only closed.
  if (!list?.parentElement || !isRendered(list) || contains(list.parentElement, control)) return [];
  return queryVisible('*', list.parentElement).filter((each) => {
    const style = getComputedStyle(each);
    return style.cursor === 'pointer' && isClickable(each, style) && !list.contains(each) && displayName(each) !== '';
  });
}

function optionsOf(control: Element): Element[] {
  const drawn = drawnOptions(control);
  if (drawn.length > 0) return drawn;
  const within = (roots: Element[]): Element[] => [...new Set(roots.flatMap((root) => queryVisible(OPTIONS, root)))];
  const lists = listsOf(control).filter((list) => !isFolded(list));
  const owned = within([control, ...lists]);
  if (owned.length > 0) return owned;
  const root = control.getRootNode();
  const ofHost = root instanceof ShadowRoot ? within([root.host]) : [];
  const isShownEmpty = lists.some((list) => list.matches('[role=listbox]') && isVisible(list));
  if (ofHost.length > 0 || isShownEmpty || saysClosed(control)) return ofHost;
  // A list that names no owner is the one that floats over the page.
  const floats = (option: Element): boolean => selfAndAncestors(option).some(isFloating);
  const all = queryVisible('[role=option],[role^=menuitem]');
  return all.some(floats) || !control.matches('[role=combobox],[aria-haspopup]') ? all.filter(floats) : all;
}

/** A long list has a search box in its popup, and loads only some of its options until that is used. */
function popupSearchBox(control: Element, options: Element[]): Element | undefined {
  const list = options[0] ?? listsOf(control)[0];
  // A virtual list floats its rows too, so the popup is the outermost.
  const popup = list && [...selfAndAncestors(list)].findLast((each) => isFloating(each) && !contains(each, control));
  if (!popup) return undefined;
  const box = controlWithin(popup, (field) => takesText(field) && isVisible(field));
  return isFilter(box) ? box : undefined;
}

const enabledOptionsOf = (control: Element): Element[] => optionsOf(control).filter((option) => !isDisabled(option));

const wordsOf = (option: Element): string[] => [
  displayName(option),
  ...['data-value', 'value'].flatMap((name) => option.getAttribute(name) ?? []),
];

/** The pane of a virtual list, which draws only the options that are near its window. */
function virtualPaneOf(control: Element, options: Element[]): Element | undefined {
  const [first, last] = [options[0], options.at(-1)];
  if (!first || !last) return undefined;
  const pane = selfAndAncestors(first)
    .take(6)
    .find((each) => each.scrollHeight > each.clientHeight * 1.5 && getComputedStyle(each).overflowY !== 'visible');
  const drawnHeight = last.getBoundingClientRect().bottom - first.getBoundingClientRect().top;
  return pane?.clientHeight && !contains(pane, control) && drawnHeight < pane.scrollHeight * 0.7 ? pane : undefined;
}

/** A row just outside the window moves, or is drawn anew, once it is scrolled in. */
async function scrollToMiddle(option: Element, pane: Element): Promise<void> {
  const top = option.getBoundingClientRect().top - pane.getBoundingClientRect().top - pane.clientHeight / 2;
  pane.scrollBy({ top, behavior: 'instant' });
  await awaitFrames(2);
}

/** Scrolls a virtual list from its top until the option is drawn. Throws, with the choices, if it never is. */
async function scrollToOption(control: Element, pane: Element, value: string): Promise<Element> {
  const deadline = performance.now() + LONGEST_SCROLL_MS;
  const seen = new Set<string>();
  for (let top = 0; top < pane.scrollHeight; top += pane.clientHeight) {
    if (performance.now() > deadline) {
      const where = `The first ${seen.size} options of ${describeElement(control)}`;
      throw new Refusal('not_found', `${where} lack ${JSON.stringify(value)}. Scroll its list, and click the option.`);
    }
    pane.scrollTo({ top, behavior: 'instant' });
    // The scroll event comes with one frame, and the list's new rows with the next.
    await awaitFrames(2);
    const options = enabledOptionsOf(control);
    const option = matchChoice(options, wordsOf, value);
    if (option) {
      await scrollToMiddle(option, pane);
      return matchChoice(enabledOptionsOf(control), wordsOf, value) ?? option;
    }
    for (const each of options) seen.add(displayName(each));
  }
  throw noSuchChoice(control, [...seen], value);
}

/** In a list that takes several options, a click on a chosen one would take it off again. */
function isAlreadyChosen(option: Element): boolean {
  const mayTakeSeveral = option.closest('[aria-multiselectable=true]') !== null || !option.matches(OPTIONS);
  return mayTakeSeveral && option.getAttribute('aria-selected') === 'true';
}

/** A select with no role is known by its text, which each choice changes. Its row must still be the same record. */
function selectOf(ref: string): Element {
  const live = liveElementOf(ref);
  if (live) refOf(live);
  return elementOf(ref);
}

/** Looks for one option. */
export async function findChoice({ ref, value, required }: ChoiceRequest): Promise<Choice> {
  const control = selectOf(ref);
  const input = controlWithin(control, takesText);
  const options = enabledOptionsOf(control);
  const filter = isFilter(input) ? input : popupSearchBox(control, options);
  const field = filter && refOf(filter);
  const hasPopupFilter = filter !== undefined && filter !== input;
  // The browser draws these suggestions outside the page, and the field takes any text.
  if (input instanceof HTMLInputElement && input.list) return { isOpen: true, field, isTyped: true };
  let option = matchChoice(options, wordsOf, value);
  if (!option && !required) return { isOpen: options.length > 0 || hasPopupFilter, field };
  const pane = option || field ? undefined : virtualPaneOf(control, options);
  if (pane) option = await scrollToOption(control, pane, value);
  if (!option) throw noSuchChoice(control, options.map(displayName), value);
  return {
    isOpen: true,
    field,
    option: refOf(option),
    label: displayName(option),
    isSelected: isAlreadyChosen(option),
  };
}

/** What a custom select shows as chosen: its field's value, its marked options, or the text in and beside it. */
export function choiceIn(control: Element): string {
  const input = controlWithin(control, takesText);
  if (!isEditable(input)) {
    const marked = queryAll('[aria-selected=true],[aria-checked=true],:checked', control).map(nameOf);
    return safeLine(marked.join(', ') || shownValueOf(control));
  }
  const box = drawnBoxOf(input);
  const chips = (box ? [box] : [...selfAndAncestors(input).drop(1).take(3)])
    .map(shownValueOf)
    .find((text) => text.trim() !== '');
  return safeLine(shownValueOf(input) || (chips ?? ''));
}

export function shownChoice(ref: string): string {
  return choiceIn(selectOf(ref));
}
