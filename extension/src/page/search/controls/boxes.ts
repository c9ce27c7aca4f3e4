// Finds a page's search boxes, and the button of each.

import type { SearchField } from '../../../shared/protocol';
import { BUTTONS, closest, isEditable, isField, queryAll } from '../../dom/flat-tree';
import { rawValueOf, sensitivityOf } from '../../dom/masking/secrets';
import { captionOf } from '../../dom/names';
import { COMMITS, FIND, GO, MAGNIFIER, SEARCH, SECONDARY_BUTTON } from '../../dom/text/vocabulary';
import { attribute, attributes, hash, plainWords } from '../../dom/text/words';
import { isVisible } from '../../dom/visibility';
import { identify } from '../../targets/refs';
import { evidenceOf } from './evidence';
import { controlsOf, FIELDS, formOf, groupOf, iconHintsOf, isUsableField, wrapsPage } from './surroundings';
import { LEAST_WHAT_SCORE, weigh } from './weigh';

/** Past this many, the fields belong to a spreadsheet or a long form. */
const MAX_FIELDS = 120;

export interface Box {
  field: Element;
  score: number;
}

export function takesText(element: Element): boolean {
  if (element instanceof HTMLInputElement && !/^(text|search)$/.test(element.type)) return false;
  return isUsableField(element) && !(isField(element) && element.readOnly) && !sensitivityOf(element);
}

/** The visible, enabled search boxes, best first. Of equal ones, the first on the page wins. */
export function findBoxes(): Box[] {
  return queryAll(FIELDS)
    .filter(takesText)
    .slice(0, MAX_FIELDS)
    .map((field) => ({ field, score: weigh(evidenceOf(field)) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
}

/** Names a control across visits. Digits are left out, because frameworks number their ids. */
export function keyOf(control: Element): string {
  const own = attributes(control, 'name', 'id', 'aria-label', 'placeholder');
  const words = isEditable(control) ? attribute(formOf(control), 'action').split('?')[0] : captionOf(control);
  return hash(`${control.localName} ${own} ${words}`.replace(/\d+/g, '')).toString(36);
}

function gradeButton(button: Element, field: Element, isOwnForm: boolean): number {
  const [caption, hints] = [captionOf(button), iconHintsOf(button)];
  const opensSomething = button.matches(
    '[type=reset],[aria-haspopup]:not([aria-haspopup=false]),[aria-expanded],[aria-pressed]',
  );
  const isBeside =
    SECONDARY_BUTTON.test(caption) || (!SEARCH.test(caption) && / (clear|reset|close|cancel|toggle|voice)/.test(hints));
  if (opensSomething || isBeside || (/^ [x×]? $/.test(caption) && /[x×✕✖]/i.test(button.textContent))) return 0;
  if (COMMITS.test(caption) && !SEARCH.test(caption)) return 0;
  if (button.contains(field) || closest(button, '[role=listbox],[role=menu]')) return 0;
  const submits = isOwnForm && button.matches('[type=submit],[type=image],button:not([type])');
  const label = plainWords(attribute(button, 'aria-label'));
  if (submits) return SEARCH.test(caption) || FIND.test(caption) ? 6 : 5;
  if (SEARCH.test(label)) return 4;
  if (SEARCH.test(caption) || FIND.test(caption) || GO.test(caption)) return 3;
  return !caption.trim() && (MAGNIFIER.test(hints) || / (search|submit)/.test(hints)) ? 2 : 0;
}

/** The form's submit button, then one labelled as searching, then one that reads so, then a magnifier. */
export function buttonFor(field: Element): Element | undefined {
  const group = groupOf(field);
  const scripted = 'a[href^="javascript:"],a[href="#"],a:not([href]),[onclick]';
  const graded = controlsOf(group, `${BUTTONS},${scripted}`)
    .filter((button) => button !== field && isVisible(button) && button.getBoundingClientRect().width > 4)
    .map((button) => ({ button, grade: gradeButton(button, field, group instanceof HTMLFormElement) }));
  return graded.filter(({ grade }) => grade > 0).sort((a, b) => b.grade - a.grade)[0]?.button;
}

/** The form that sends the field to a stated address, if there is one. */
function sendingForm(field: Element): HTMLFormElement | undefined {
  const form = formOf(field);
  const isStated = /^(?!#|javascript:)./i.test(attribute(form, 'action').trim());
  return form && isStated && attribute(field, 'name') && !wrapsPage(form) ? form : undefined;
}

export function describeBox({ field, score }: Box, query: string): SearchField {
  const button = buttonFor(field);
  const submits = sendingForm(field) !== undefined;
  const suggests = field.matches('[role=combobox],[aria-autocomplete],[aria-controls],[aria-owns],[aria-haspopup]');
  return {
    element: identify(field),
    key: keyOf(field),
    score,
    button: button && identify(button),
    live: suggests || !submits,
    asksWhere: score < LEAST_WHAT_SCORE,
    submits,
    address: formAddress(field, query),
    holds: rawValueOf(field).trim() === query,
  };
}

/** The address that the field's form would open for a query, or empty if it is not sent by GET. */
export function formAddress(field: Element, query: string): string {
  const form = sendingForm(field);
  const url = form && URL.parse(attribute(form, 'action'), document.baseURI);
  if (!form || !url || !/^(get)?$/i.test(attribute(form, 'method'))) return '';
  const values = new URLSearchParams();
  for (const [name, value] of new FormData(form)) if (typeof value === 'string') values.append(name, value);
  values.set(attribute(field, 'name'), query);
  url.search = values.toString();
  return url.href;
}
