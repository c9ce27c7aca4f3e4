// A form's field for one parameter of a routine, made from its JSON Schema. The daemon checks the values.

import { el } from '../dom';

export interface Field {
  name: string;
  element: HTMLElement;
  /** Returns undefined to leave the parameter to its default. */
  read(): unknown;
}

type Schema = Record<string, unknown>;
type Control = [control: HTMLElement, read: () => unknown];

const asText = (value: unknown): string => (typeof value === 'string' ? value : (JSON.stringify(value) ?? ''));

export function fieldFor(name: string, schema: Schema): Field {
  const [control, read] = controlFor(schema);
  const hint = typeof schema.description === 'string' && el('span', { className: 'hint' }, schema.description);
  const title = typeof schema.title === 'string' ? schema.title : name;
  const element =
    control instanceof HTMLInputElement && control.type === 'checkbox'
      ? el('label', { className: 'choice' }, control, title, hint)
      : el('label', {}, title, control, hint);
  return { name, element, read };
}

function controlFor(schema: Schema): Control {
  const { type = 'string', enum: choices } = schema;
  const preset = schema.default ?? undefined;
  const common = { required: preset === undefined, value: asText(preset) };
  if (Array.isArray(choices)) {
    const options = choices.map((choice, at) =>
      el('option', { value: `${at}`, selected: choice === preset }, asText(choice)),
    );
    const select = el('select', { required: common.required }, common.required && el('option'), ...options);
    return [select, () => choices[Number(select.value)]];
  }
  if (type === 'boolean') {
    const box = el('input', { type: 'checkbox', checked: preset === true });
    return [box, () => box.checked];
  }
  if (type === 'number' || type === 'integer') {
    const limits = { min: asText(schema.minimum), max: asText(schema.maximum), step: type === 'integer' ? '1' : 'any' };
    const input = el('input', { type: 'number', ...limits, ...common });
    return [input, () => (input.value === '' ? undefined : input.valueAsNumber)];
  }
  if (type !== 'string') {
    // The daemon takes a list or an object as its JSON.
    const area = el('textarea', { ...common, rows: 2, spellcheck: false, placeholder: 'As JSON, such as ["a", "b"]' });
    return [area, () => area.value.trim() || undefined];
  }
  // A one-line field would drop a default's line breaks.
  const input = common.value.includes('\n')
    ? el('textarea', { ...common, rows: 3 })
    : el('input', { type: schema.format === 'date' ? 'date' : 'text', autocomplete: 'off', ...common });
  return [input, () => input.value];
}
