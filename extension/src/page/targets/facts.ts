// What the gate is told about an element. All of it is read from the page, and none from the caller.
import type { Facts, Field, Form } from '../../shared/protocol';
import { isCodeEditor } from '../dom/drawn-editors';
import {
  BUTTONS,
  CONTROLS,
  childrenOf,
  closest,
  contains,
  DIALOGS,
  isEditable,
  isElement,
  isField,
  isLargerThan,
  isText,
  labelsOf,
  parentOf,
  queryAll,
  renderedText,
  selfAndAncestors,
} from '../dom/flat-tree';
import { holdsToken } from '../dom/masking/masked';
import { rawValueOf, safeLine, sensitivityOf, shownValueOf } from '../dom/masking/secrets';
import { containsTicker } from '../dom/mutations';
import { authoredNameOf, contentOf, nameOf } from '../dom/names';
import { checkedOf, roleOf } from '../dom/roles';
import { isRendered, isVisible } from '../dom/visibility';
import { changedFields, describeAsField, fieldFor, hasChanged } from './changed-fields';
import { headingBefore } from './headings';
import { displayName, refOf } from './refs';
import { isRevealed } from './revealed';
import { rowOf, rowText, stableText } from './rows';

const FIELDS = 'input,select,textarea,[contenteditable]:not([contenteditable=false])';
const HINTS = ['id', 'name', 'class', 'data-testid', 'data-action', 'data-icon', 'data-variant', 'variant', 'color'];
/** Tooltip libraries move a title into an attribute of their own. */
const TOOLTIPS = [
  'title',
  'data-bs-original-title',
  'data-original-title',
  'data-bs-title',
  'data-tooltip',
  'data-tooltip-content',
  'data-tippy-content',
  'data-tip',
  'mattooltip',
];
/** Widget libraries that give a dialog no role still call it one. */
const UNMARKED_DIALOGS = ':is(.modal,.dialog):not(html,body)';
const MAX_FIELDS = 60;
const MAX_PROSE = 500;

const DOCUMENT_ID = [...crypto.getRandomValues(new Uint32Array(2))].map((part) => part.toString(36)).join('');
/** Never leaves the page, so a digest says nothing about the password that went into it. */
const SALT = crypto.getRandomValues(new Uint32Array(2));

function hash(text: string): string {
  let [low = 0, high = 0] = SALT;
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 0x01000193);
    high = Math.imul((high << 5) | (high >>> 27), 0x2c1b3c6d) ^ low;
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

function submits(element: Element): boolean {
  const isButton = element instanceof HTMLButtonElement || element instanceof HTMLInputElement;
  return isButton && (element.type === 'submit' || element.type === 'image') && element.form !== null;
}

/** The form element or, without one, the nearest small group that has both fields and buttons. */
export function formOf(element: Element): Element | undefined {
  const own = (element as HTMLInputElement).form;
  const form = own instanceof HTMLFormElement ? own : closest(element, 'form');
  if (form) return form;
  for (const around of selfAndAncestors(element).drop(1).take(7)) {
    if (isLargerThan(around, 400)) break;
    if (around.querySelector(FIELDS) && around.querySelector(BUTTONS)) return around;
  }
  return undefined;
}

/** Fields named "elements" or "action" hide those properties of their form. */
function formProperty<Name extends 'elements' | 'action' | 'method'>(
  form: HTMLFormElement,
  name: Name,
): HTMLFormElement[Name] {
  return Reflect.get(HTMLFormElement.prototype, name, form);
}

function controlsIn(form: Element, selector: string): Element[] {
  const inside = isLargerThan(form, 3000) ? [...form.querySelectorAll(selector)] : queryAll(selector, form);
  const attached = form instanceof HTMLFormElement ? [...formProperty(form, 'elements')] : [];
  return [...new Set([...attached.filter((element) => element.matches(selector)), ...inside])];
}

export function fieldsOf(form: Element): Element[] {
  return controlsIn(form, FIELDS).filter((field) => !field.matches(BUTTONS));
}

/** In a long form, the fields that an agent changed are never the ones left out. */
function fieldsToDescribe(form: Element): Element[] {
  return fieldsOf(form).filter((field, index) => index < MAX_FIELDS || hasChanged(field));
}

function describeField(field: Element, details: boolean): Field {
  const checked = checkedOf(field);
  const showsValue = details && checked === undefined && !holdsToken(field);
  return {
    name: safeLine(`${field.matches('[type=hidden]') ? '' : nameOf(field)} ${field.getAttribute('name') ?? ''}`),
    type: isField(field) || field instanceof HTMLSelectElement ? field.type : 'editor',
    autocomplete: field.getAttribute('autocomplete') ?? undefined,
    sensitive: sensitivityOf(field),
    filled: checked === undefined ? rawValueOf(field) !== '' : checked !== false,
    chosen: field instanceof HTMLSelectElement ? safeLine(rawValueOf(field)) : undefined,
    isCode: isCodeEditor(field) || undefined,
    changed: hasChanged(field),
    label: showsValue ? nameOf(field) : undefined,
    value: showsValue ? safeLine(shownValueOf(field), MAX_PROSE) : undefined,
  };
}

function describeForm(form: Element, element: Element, details: boolean): Form {
  const buttons = controlsIn(form, BUTTONS).slice(0, MAX_FIELDS);
  const submitters = buttons.filter(submits);
  const pressed = submits(element) ? element : submitters[0];
  const isReal = form instanceof HTMLFormElement;
  const ownAction = pressed?.hasAttribute('formaction') ? (pressed as HTMLButtonElement).formAction : undefined;
  return {
    implied: !isReal,
    action: isReal ? safeLine(ownAction ?? formProperty(form, 'action'), 2000) : undefined,
    method: isReal ? (pressed?.getAttribute('formmethod')?.toLowerCase() ?? formProperty(form, 'method')) : undefined,
    search: closest(element, 'search,[role=search]') !== undefined,
    buttons: (submitters.length > 0 ? submitters : buttons.filter(isVisible)).slice(0, 8).map(displayName),
    fields: fieldsToDescribe(form).map((field) => describeField(field, details)),
  };
}

/** The controls that a click on the element would reach. */
export function controlsReached(element: Element, hit: Element | undefined): Element[] {
  const around = [element, hit ?? element].flatMap((start) =>
    selfAndAncestors(start)
      .filter((each) => each.matches(`${CONTROLS},label,[onclick]`) && each !== document.body)
      .take(3)
      .toArray(),
  );
  const controls = around.flatMap((each) => (each instanceof HTMLLabelElement ? (each.control ?? []) : []));
  return [...new Set([element, ...around, ...controls])];
}

export function labelsOn(control: Element): string[] {
  const isSmall = !isLargerThan(control, 80);
  const text = isSmall && !isEditable(control) && !control.matches('select,body') ? renderedText(control) : '';
  const labels = labelsOf(control).map((label) => contentOf(label));
  const tooltips = TOOLTIPS.map((name) => safeLine(control.getAttribute(name) ?? ''));
  const caption = control.matches('input:is([type=submit],[type=button])') ? rawValueOf(control) : text;
  return [displayName(control), safeLine(caption ?? ''), ...tooltips, ...labels];
}

function hintsOf(element: Element): string {
  const icons = Iterator.from(element.querySelectorAll('i,svg,use,img,span:empty')).take(3);
  const words = [element, ...icons].flatMap((each) => HINTS.map((name) => each.getAttribute(name) ?? ''));
  const sprite = element.querySelector('use')?.href.baseVal.split('#')[1] ?? '';
  // A class such as "aria-invalid:ring-destructive" styles a state that the control is not in.
  return safeLine(
    [sprite, ...words.flatMap((each) => each.split(' ')).filter((word) => !word.includes(':'))].join(' '),
    300,
  );
}

function groupOf(element: Element): string {
  const around = selfAndAncestors(element)
    .drop(1)
    .take(4)
    .filter((each) => !each.matches('main,body,html'));
  const words = around.flatMap((each) => ['id', 'class', 'aria-label'].map((name) => each.getAttribute(name) ?? ''));
  return safeLine(words.toArray().join(' '), 300);
}

function methodOf(controls: Element[], form: Element | undefined): string | undefined {
  for (const each of form ? [...controls, form] : controls) {
    const method = each.getAttribute('data-turbo-method') ?? each.getAttribute('data-method');
    if (method) return safeLine(method, 10).toUpperCase();
    if (each.hasAttribute('hx-delete')) return 'DELETE';
  }
  return form?.querySelector('input[name=_method][value=delete i]') ? 'DELETE' : undefined;
}

/** True for a button that points to a hidden form with something to fill in, and a button of the same name to send it. */
function opensItsForm(control: Element): boolean {
  const ids = [...control.attributes].flatMap(({ name, value }) =>
    name === 'aria-controls' ? value : /^(href|data-)/.test(name) && value.startsWith('#') ? value.slice(1) : [],
  );
  const caption = (button: Element): string =>
    safeLine(button instanceof HTMLInputElement ? button.value : (button.textContent ?? ''));
  return ids.some((id) => {
    const panel = document.getElementById(id);
    if (!panel || isRendered(panel) || !panel.querySelector('textarea,input:is(:not([type]),[type=text])'))
      return false;
    const isTwin = (button: Element): boolean => submits(button) && caption(button) === caption(control);
    return caption(control) !== '' && [...panel.querySelectorAll('button,input')].some(isTwin);
  });
}

function opensOf(controls: Element[]): string | undefined {
  const all = (selector: string): boolean => controls.every((control) => control.matches(selector));
  if (all('[aria-haspopup=true],[aria-haspopup=menu],[aria-haspopup=listbox]')) return 'menu';
  if (controls.every(opensItsForm)) return 'form';
  if (all('[aria-pressed],[aria-current],th:not([scope=row]) *,[role=columnheader] *')) return 'view';
  return all('[aria-expanded]:not([aria-haspopup])') ? 'section' : undefined;
}

/** The start of a group's text. Its buttons are left out, because they name other actions. */
function textWithoutControls(group: Element): string {
  let text = '';
  let budget = 300;
  const visit = (node: Node): void => {
    for (const child of childrenOf(node)) {
      if (text.length > MAX_PROSE || budget-- < 0) return;
      if (isText(child)) text += child.data.replace(/\s+/g, ' ');
      if (!isElement(child) || child.matches(`${BUTTONS},${FIELDS},a[href]`) || !isRendered(child)) continue;
      const gap = child.matches('b,i,em,strong') ? '' : ' ';
      text += gap;
      visit(child);
      text += gap;
    }
  };
  visit(group);
  return safeLine(text, MAX_PROSE);
}

function noticeOf(element: Element): string | undefined {
  for (const around of selfAndAncestors(element).drop(1).take(4)) {
    if (around.matches('article') || isLargerThan(around, 60)) break;
    const prose = textWithoutControls(around);
    if (prose || around.matches(DIALOGS) || around.querySelector(FIELDS)) return prose;
  }
  return undefined;
}

export function contextOf(element: Element): string {
  const row = rowOf(element);
  return row ? rowText(row) : headingBefore(element);
}

function linkOf(controls: Element[]): string | undefined {
  const href = controls.find((control) => control.matches('a[href],area[href]'))?.getAttribute('href');
  return typeof href === 'string' ? URL.parse(href, document.baseURI)?.href : undefined;
}

export function digestOf(element: Element): string {
  const form = formOf(element);
  const row = rowOf(element);
  const withoutTickers = (owner: Element, text: string): string =>
    containsTicker(owner) ? stableText(text, false) : text;
  const values = (form ? fieldsOf(form) : [element].filter(isEditable)).map((field) => [
    rawValueOf(field),
    checkedOf(field),
  ]);
  const action = form instanceof HTMLFormElement ? formProperty(form, 'action') : '';
  const record = row ? withoutTickers(row, rowText(row)) : '';
  return hash(
    JSON.stringify([
      withoutTickers(element, displayName(element)),
      record,
      linkOf(controlsReached(element, undefined)),
      action,
      values,
    ]),
  );
}

/** hit is what lies under the point where the click would land. With details, the form's values are included. */
export function factsOf(element: Element, hit?: Element, details = false): Facts {
  const ref = refOf(element);
  return { ...wordsOf(element, hit, details), ref, digest: digestOf(element), revealed: isRevealed(element) };
}

/** The facts that can be read without remembering anything, so that they can be read unmasked too. */
export function wordsOf(element: Element, hit?: Element, details = false): Omit<Facts, 'digest'> {
  const controls = controlsReached(element, hit);
  const submitter = controls.find(submits);
  const form = formOf(submitter ?? element);
  const around = parentOf(element) ?? element;
  const dialog = closest(around, DIALOGS) ?? closest(around, UNMARKED_DIALOGS);
  const heading = headingBefore(element);
  const checked = controls.map(checkedOf).find((state) => state !== undefined);
  const own = { role: roleOf(element), name: displayName(element) };
  const field = controls.map(fieldFor).find(Boolean);
  return {
    ...own,
    context: contextOf(element),
    url: location.protocol === 'about:' || location.protocol === 'data:' ? inheritedOrigin() : location.href,
    title: safeLine(document.title),
    document: DOCUMENT_ID,
    tag: element.localName,
    type: (element instanceof HTMLInputElement ? element.type : element.getAttribute('type')) ?? undefined,
    labels: [...new Set(controls.flatMap(labelsOn))].filter((words) => words && words !== own.name),
    hints: hintsOf(element),
    href: linkOf(controls),
    method: methodOf(controls, submitter || isEditable(element) ? form : undefined),
    opens: opensOf(controls),
    group: groupOf(element),
    dialog:
      dialog && (safeLine(`${authoredNameOf(dialog)} ${textWithoutControls(dialog)}`, MAX_PROSE) || contentOf(dialog)),
    heading,
    notice: noticeOf(controls.find((control) => control.matches(CONTROLS)) ?? element),
    editable: isEditable(element),
    multiline: isEditable(element) && !(element instanceof HTMLInputElement),
    isCode: isCodeEditor(element) || undefined,
    sensitive: sensitivityOf(element),
    checked: checked === undefined ? undefined : checked === true,
    submits: submitter !== undefined,
    form: form && describeForm(form, submitter ?? element, details),
    changed: changedFields(
      (each) => each === field || (form !== undefined && (contains(form, each) || formOf(each) === form)),
    ),
    asField: field && describeAsField(field),
  };
}

/** A frame with no address of its own belongs to the nearest site around it. */
export function inheritedOrigin(): string {
  return [self.origin, ...location.ancestorOrigins].find((origin) => origin !== 'null') ?? 'null';
}
