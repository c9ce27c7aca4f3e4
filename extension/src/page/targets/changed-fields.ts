// Remembers what each field held before an agent first acted on it, so that the gate can tell what a Save would change.
import { type ChangedField, FieldOff, FieldOn } from '../../shared/protocol';
import { closest, isEditable, isField, queryAll } from '../dom/flat-tree';
import { rawValueOf, safeLine, sensitivityOf, shownValueOf } from '../dom/masking/secrets';
import { contentOf } from '../dom/names';
import { checkedOf, roleOf } from '../dom/roles';
import { headingBefore } from './headings';
import { containerRef, displayName } from './refs';

const MAX_REMEMBERED = 200;
const MAX_VALUE = 300;

interface Value {
  raw: string;
  shown: string;
}

const originals = new Map<Element, Value>();

const isRadio = (element: Element): boolean => element.matches('input[type=radio],[role=radio]');

/** The field that input on the element would change, if any. */
export function fieldFor(element: Element): Element | undefined {
  const label = closest(element, 'label');
  const holdsValue = (each: Element): boolean =>
    isEditable(each) || checkedOf(each) !== undefined || each.matches('select,[role=combobox]');
  return [element, label instanceof HTMLLabelElement ? label.control : null].find(
    (each): each is Element => each !== null && holdsValue(each),
  );
}

/** The radio buttons that the arrow keys move between. */
export function radioGroupOf(radio: Element): Element[] {
  if (!isRadio(radio)) return [];
  if (radio instanceof HTMLInputElement && radio.name) {
    const inputs = (radio.getRootNode() as ParentNode).querySelectorAll<HTMLInputElement>('input[type=radio]');
    return [...inputs].filter((other) => other.name === radio.name && other.form === radio.form);
  }
  const group = closest(radio, '[role=radiogroup]');
  return group ? queryAll('input[type=radio],[role=radio]', group) : [radio];
}

function currentValue(field: Element): Value {
  const checked = checkedOf(field);
  if (checked === undefined) return { raw: rawValueOf(field), shown: safeLine(shownValueOf(field), MAX_VALUE) };
  const shown = checked ? FieldOn : FieldOff;
  return { raw: shown, shown };
}

/** Called before each input on an element. */
export function rememberValue(element: Element): void {
  const field = fieldFor(element);
  if (!field) return;
  for (const each of originals.keys()) {
    if (!each.isConnected || (originals.size >= MAX_REMEMBERED && !hasChanged(each))) originals.delete(each);
  }
  for (const each of [field, ...radioGroupOf(field)]) if (!originals.has(each)) originals.set(each, currentValue(each));
}

export function hasChanged(field: Element): boolean {
  const original = originals.get(field);
  return original !== undefined && original.raw !== currentValue(field).raw;
}

export function describeAsField(field: Element): ChangedField {
  const role = roleOf(field);
  const legend = closest(field, 'fieldset')?.querySelector('legend');
  const isNative = (isField(field) || field instanceof HTMLSelectElement) && role !== 'switch';
  return {
    ref: containerRef(field),
    label: displayName(field),
    name: safeLine(field.getAttribute('name') ?? field.id),
    section: legend ? contentOf(legend) : headingBefore(field),
    type: isNative ? field.type : isEditable(field) ? 'editor' : role,
    to: currentValue(field).shown,
    sensitive: sensitivityOf(field),
  };
}

/** Of a radio group, only the newly chosen button counts as changed. */
export function changedFields(isInForm: (field: Element) => boolean): ChangedField[] {
  return [...originals]
    .filter(([field]) => field.isConnected && hasChanged(field) && !(isRadio(field) && !checkedOf(field)))
    .map(([field, { shown }]) => ({
      ...describeAsField(field),
      from: safeLine(shown, MAX_VALUE),
      inForm: isInForm(field),
    }));
}
