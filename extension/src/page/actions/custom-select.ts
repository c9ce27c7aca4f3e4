// The options of a select that the page draws itself.
import type { Choice, ChoiceRequest } from '../../shared/protocol';
import { contains, isDisabled, isEditable, queryAll, referenced, selfAndAncestors } from '../dom/flat-tree';
import { safeLine, shownValueOf } from '../dom/masking/secrets';
import { nameOf } from '../dom/names';
import { isVisible } from '../dom/visibility';
import { elementOf, refOf } from '../targets/refs';
import { controlWithin, pickChoices, takesText } from './fields';

const OPTIONS = '[role=option],[role^=menuitem],[role=treeitem],[role=radio],input[type=radio]';

const isFloating = (element: Element): boolean => /^(absolute|fixed)$/.test(getComputedStyle(element).position);
const listsOf = (control: Element): Element[] =>
  ['aria-controls', 'aria-owns'].flatMap((name) => referenced(control, name));
const isWritable = (field: Element): boolean => isEditable(field) && !field.hasAttribute('readonly');

function optionsOf(control: Element): Element[] {
  const within = (roots: Element[]): Element[] => roots.flatMap((root) => queryAll(OPTIONS, root)).filter(isVisible);
  const owned = within([control, ...listsOf(control)]);
  if (owned.length > 0) return owned;
  const root = control.getRootNode();
  const ofHost = root instanceof ShadowRoot ? within([root.host]) : [];
  if (ofHost.length > 0 || control.getAttribute('aria-expanded') === 'false') return ofHost;
  // A list that names no owner is the one that floats over the page.
  const floats = (option: Element): boolean => selfAndAncestors(option).some(isFloating);
  const all = queryAll('[role=option],[role^=menuitem]').filter(isVisible);
  return all.some(floats) || !control.matches('[role=combobox],[aria-haspopup]') ? all.filter(floats) : all;
}

/** A long list has a search box in its popup, and loads only some of its options until that is used. */
function popupSearchBox(control: Element, options: Element[]): Element | undefined {
  const list = options[0] ?? listsOf(control)[0];
  const popup = list && selfAndAncestors(list).find(isFloating);
  if (!popup || contains(popup, control)) return undefined;
  return [controlWithin(popup, (field) => takesText(field) && isVisible(field))].find(isWritable);
}

/** Looks for one option. */
export function findChoice({ ref, value, required }: ChoiceRequest): Choice {
  const control = elementOf(ref);
  const input = controlWithin(control, takesText);
  const options = optionsOf(control).filter((option) => !isDisabled(option));
  const searchBox = isWritable(input) ? undefined : popupSearchBox(control, options);
  const field = [searchBox ?? input].filter(isWritable).map(refOf)[0];
  // The browser draws these suggestions outside the page, and the field takes any text.
  if (input instanceof HTMLInputElement && input.list) return { isOpen: true, field, isTyped: true };
  const words = (option: Element): string[] => [
    nameOf(option),
    ...['data-value', 'value'].flatMap((name) => option.getAttribute(name) ?? []),
  ];
  try {
    const [option] = pickChoices(control, options, words, [value]) as [Element];
    const isMultiple = option.closest('[aria-multiselectable=true]') !== null;
    const isSelected = isMultiple && option.getAttribute('aria-selected') === 'true';
    return { isOpen: true, field, option: refOf(option), label: nameOf(option), isSelected };
  } catch (error) {
    if (required) throw error;
    return { isOpen: options.length > 0 || searchBox !== undefined, field };
  }
}

/** What a custom select shows as chosen: its field's value, its marked options, or the text in and beside it. */
export function choiceIn(control: Element): string {
  const input = controlWithin(control, takesText);
  if (!isEditable(input)) {
    const marked = queryAll('[aria-selected=true],[aria-checked=true],:checked', control).map(nameOf);
    return safeLine(marked.join(', ') || shownValueOf(control));
  }
  const chips = selfAndAncestors(input)
    .drop(1)
    .take(3)
    .map(shownValueOf)
    .find((text) => text.trim() !== '');
  return safeLine(shownValueOf(input) || (chips ?? ''));
}

export function shownChoice(ref: string): string {
  return choiceIn(elementOf(ref));
}
