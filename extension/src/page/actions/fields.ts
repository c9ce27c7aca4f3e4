// Putting values into fields, editors and native selects.
import type { ActionKind, Phase } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import {
  collapseSpace,
  contains,
  focusedElement,
  isDisabled,
  isEditable,
  isField,
  queryAll,
  selfAndAncestors,
} from '../dom/flat-tree';
import { safeLine, sensitivityOf } from '../dom/masking/secrets';
import { splitBoxesOf } from '../dom/masking/split-boxes';
import { isEditorRoot } from '../dom/roles';
import { isRendered } from '../dom/visibility';
import { disabledError } from '../targets/hit-test';
import { describeElement } from '../targets/refs';
import { selectAll } from './editing/selection';

const FORMATS: Record<string, string> = {
  date: 'YYYY-MM-DD',
  time: 'HH:MM, on a 24-hour clock',
  'datetime-local': 'YYYY-MM-DDTHH:MM',
  month: 'YYYY-MM',
  week: 'YYYY-Www',
  color: '#RRGGBB',
  range: 'a number',
  number: 'a number, with a point for decimals',
};
const MAX_CHOICES = 40;

/** The control that a label or a wrapper, such as a web component, stands for. Otherwise the element itself. */
export function controlWithin(element: Element, fits: (candidate: Element) => boolean): Element {
  if (fits(element)) return element;
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (control && fits(control)) return control;
  const inside = queryAll('input,textarea,select,[contenteditable],[role=textbox]', element).filter(fits);
  return inside.length === 1 && inside[0] ? inside[0] : element;
}

export function takesText(element: Element): boolean {
  return isEditable(element) && isRendered(element) && element.getAttribute('aria-hidden') !== 'true';
}

export function dispatchChange(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}

/** True for inputs that the browser edits through a picker, where keystrokes depend on the locale. */
export function usesPicker(element: Element): boolean {
  return element instanceof HTMLInputElement && element.type in FORMATS && element.type !== 'number';
}

/** A slider that the page draws itself, which only arrow keys can set. */
export function isCustomSlider(element: Element): boolean {
  return !isEditable(element) && element.matches(':is([role=slider],[role=spinbutton])[aria-valuenow]');
}

/** An element that draws itself and reads the keys, such as a spreadsheet on a canvas. */
export function readsKeys(element: Element): boolean {
  return element.matches('canvas,[role=application],[role=grid],[role=gridcell],[role=textbox]');
}

/** The field that a grid's cell has opened on getting the focus. */
export function cellEditorOf(cell: Element): Element | undefined {
  const focused = cell.matches('[role=gridcell]') ? focusedElement() : null;
  return focused && isField(focused) && takesText(focused) && contains(cell, focused) ? focused : undefined;
}

export function requireEnabled(element: Element, kind: ActionKind): void {
  if (!isDisabled(element) || /^(hover|scroll|evaluate|mouse|focus)$/.test(kind)) return;
  throw disabledError(element);
}

export function requireTypable(element: Element, text: string): void {
  if (isCustomSlider(element)) {
    if (text.trim() && Number.isFinite(Number(text))) return;
    throw new Refusal('bad_argument', `${describeElement(element)} takes a number. Nothing was changed.`);
  }
  if (!isEditable(element) && !readsKeys(element)) {
    const instead = element.matches('select,[role=combobox],[role=listbox]')
      ? 'Use browser_select_option.'
      : 'Target a text field, or click this to open one.';
    throw new Refusal('bad_argument', `${describeElement(element)} does not take text. ${instead}`);
  }
  if (element.matches('[readonly],[aria-readonly=true]')) {
    throw new Refusal(
      'disabled',
      `${describeElement(element)} is read-only, so nothing was typed. If it opens a picker, click it.`,
    );
  }
  if (!(element instanceof HTMLInputElement) || !(element.type in FORMATS) || text === '') return;
  const probe = document.createElement('input');
  probe.type = element.type === 'range' ? 'number' : element.type;
  probe.value = text.trim();
  if (element.type === 'color' ? /^#[\da-f]{6}$/i.test(text.trim()) : probe.value !== '') return;
  throw new Refusal(
    'bad_argument',
    `${describeElement(element)} is a ${element.type} field and takes ${FORMATS[element.type]}. Nothing was typed.`,
  );
}

export function focus(element: Element): void {
  let host = element;
  while (!isField(host) && isEditable(host) && !isEditorRoot(host) && host.parentElement) host = host.parentElement;
  // Also when it is its document's active element already: that document may be a frame without the focus.
  (host as HTMLElement).focus({ preventScroll: true });
  const focused = focusedElement();
  if (focused && (contains(element, focused) || focused === host)) return;
  const elsewhere =
    focused && focused !== document.body
      ? `it went to ${describeElement(focused)}. Use that`
      : 'something may block it. Try clicking it';
  throw new Refusal(
    'not_reached',
    `${describeElement(element)} did not take the focus, so no keys were sent: ${elsewhere}.`,
  );
}

/** Unlike focus, this accepts an element that cannot take the focus, as a user's click on it would. */
export function moveFocus(element: HTMLElement, phase?: Phase): void {
  const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
  if (phase === 'blur') control.blur();
  else control.focus();
  if (phase === 'select') selectAll(control);
}

/** Boxes that take a pasted code whole have no length limit, so they are known by what they are for. */
function unlimitedCodeBoxes(element: Element, text: string): Element[] | undefined {
  if (sensitivityOf(element) !== 'code') return undefined;
  const boxes = splitBoxesOf(element);
  return boxes?.[0] === element && boxes.length === text.length ? boxes : undefined;
}

/** The field or, for a code with one box for each character, the boxes that the text fills. */
export function boxesFor(element: Element, text: string): Element[] {
  const BOX = 'input[maxlength="1"]';
  if (!element.matches(BOX)) return unlimitedCodeBoxes(element, text) ?? [element];
  const group = selfAndAncestors(element)
    .take(5)
    .find((around) => around.querySelectorAll(BOX).length > 1);
  const boxes = group ? [...group.querySelectorAll(BOX)] : [element];
  return boxes.slice(boxes.indexOf(element)).slice(0, Math.max(1, text.length));
}

const loosely = (text: string): string => collapseSpace(text).toLowerCase();

/** Finds a choice by its label or value: exactly, or else in any letter case. */
export function matchChoice<Choice>(
  choices: Choice[],
  words: (choice: Choice) => string[],
  value: string,
): Choice | undefined {
  return (
    choices.find((choice) => words(choice)[0] === value) ??
    choices.find((choice) => words(choice).includes(value)) ??
    choices.find((choice) => words(choice).map(loosely).includes(loosely(value)))
  );
}

export function noSuchChoice(owner: Element, labels: string[], value: string): Refusal {
  const near = labels.filter((label) => loosely(label).includes(loosely(value)));
  const listed = (labels.length > MAX_CHOICES && near.length > 0 ? near : labels).slice(0, MAX_CHOICES);
  const rest = labels.length > listed.length ? ` and ${labels.length - listed.length} more` : '';
  const list = listed.map((label) => JSON.stringify(safeLine(label, 60))).join(', ') || 'none';
  return new Refusal(
    'not_found',
    `${describeElement(owner)} has no option ${JSON.stringify(value)}. The choices are: ${list}${rest}.`,
  );
}

export function optionsFor(select: HTMLSelectElement, wanted: string[]): HTMLOptionElement[] {
  if (wanted.length !== 1 && !select.multiple) {
    throw new Refusal('bad_argument', `${describeElement(select)} takes exactly one value, and got ${wanted.length}.`);
  }
  const all = [...select.options];
  const options = wanted.map((value) => {
    const option = matchChoice(all, (each) => [each.label, each.value], value);
    if (!option)
      throw noSuchChoice(
        select,
        all.map((each) => each.label),
        value,
      );
    return option;
  });
  const disabled = options.find((option) => option.matches(':disabled'));
  if (disabled)
    throw new Refusal(
      'disabled',
      `The option ${JSON.stringify(safeLine(disabled.label))} is disabled. Choose another.`,
    );
  return options;
}
