// What lies around a field: its form, or without a usable one the group of controls that it sits in.
import {
  BUTTONS,
  closest,
  DIALOGS,
  isDisabled,
  isEditable,
  parentOf,
  queryAll,
  selfAndAncestors,
} from '../../dom/flat-tree';
import { contentOf } from '../../dom/names';
import { attribute, attributes, identifierWords } from '../../dom/text/words';
import { isVisible } from '../../dom/visibility';

export const FIELDS = 'input,textarea,[contenteditable]:not([contenteditable=false])';

/** A group is no longer one widget when it has more links than this. */
const MAX_LINKS = 12;

export function hasFrames(): boolean {
  return queryAll('iframe,frame').some(isVisible);
}

export function formOf(control: Element): HTMLFormElement | undefined {
  const owner = (control as HTMLInputElement).form ?? closest(control, 'form');
  return owner instanceof HTMLFormElement ? owner : undefined;
}

/** The controls of a form, those that markup errors or a form attribute put outside it included. */
export function controlsOf(group: Element, selector: string): Element[] {
  const inside = queryAll(selector, group);
  if (!(group instanceof HTMLFormElement)) return inside;
  const listed = Reflect.get(HTMLFormElement.prototype, 'elements', group) as HTMLFormControlsCollection;
  return [...new Set([...inside, ...[...listed].filter((control) => control.matches(selector))])];
}

export function isUsableField(element: Element): boolean {
  return isEditable(element) && !isDisabled(element) && isVisible(element);
}

/** Some frameworks wrap the whole page in one form, which then says nothing about any field in it. */
export function wrapsPage(form: HTMLFormElement): boolean {
  if (/search/.test(attribute(form, 'role'))) return false;
  const links = form.querySelectorAll('a[href]').length;
  const holdsMost = links > MAX_LINKS && links * 2 > document.links.length;
  return form.querySelector('main,[name=__VIEWSTATE]') !== null || holdsMost;
}

/** The field's form, or else the smallest element around it that also has a button. */
export function groupOf(field: Element): Element {
  const form = formOf(field);
  if (form && !wrapsPage(form)) return form;
  let group = field;
  for (const around of selfAndAncestors(field).drop(1).take(5)) {
    if (around.querySelectorAll('a[href]').length > MAX_LINKS || around.matches('html')) break;
    const foreign = [...around.querySelectorAll('form')].some((other) => other !== form);
    if (foreign) break;
    group = around;
    if (around.querySelector(BUTTONS) || around.matches(`search,[role=search],${DIALOGS}`)) break;
  }
  return group;
}

/** The words in the identifiers of a control and its icon. */
export function iconHintsOf(control: Element): string {
  const parts = [control, ...queryAll('*', control).slice(0, 6)];
  const written = parts.map((part) => {
    const picture = attributes(part, 'src', part.localName === 'use' ? 'href' : 'icon', 'xlink:href').trim();
    const file = picture.startsWith('data:') ? '' : picture.split('/').at(-1);
    return `${attributes(part, 'id', 'name', 'class', 'data-testid', 'data-icon')} ${file}`;
  });
  const glyph = /[🔍🔎⌕\uf002\ue8b6]/u.test(control.textContent + attribute(control, 'value')) ? ' magnifier' : '';
  return identifierWords(written.join(' ') + glyph);
}

/** The short text right before a field, which is its label on pages that do not mark labels up. */
export function textBefore(field: Element): string {
  let at: Element | null = field;
  for (let level = 0; at && level < 3; level++, at = parentOf(at)) {
    for (let node = at.previousSibling; node; node = node.previousSibling) {
      if (node instanceof Comment || (node instanceof Element && !isVisible(node))) continue;
      const others = `input:not([type=hidden]),select,textarea,a[href],${BUTTONS}`;
      if (node instanceof Element && (node.matches(others) || node.querySelector(others))) return '';
      const text = node instanceof Element ? contentOf(node, 80) : (node.textContent ?? '').trim();
      if (text) return text.length <= 60 ? text : '';
    }
  }
  return '';
}
