// Recognises the list that opens under a box as the user types.
import { closest, DIALOGS, queryAll, referenced } from '../../dom/flat-tree';
import { contentOf } from '../../dom/names';
import { attribute, hintsOf, plainWords, webAddress } from '../../dom/text/words';
import { isLaidOut, isVisible } from '../../dom/visibility';
import type { PageText, Part } from '../../records/page-text';
import { refOf } from '../../targets/refs';

const OPTIONS = '[role=option],li,a';
const LIST_HINTS = / (suggest\w*|autocomplete|autosuggest|typeahead|predictive|completions?) /;

function hangsFrom(field: Element, list: Element): boolean {
  const [above, below] = [field.getBoundingClientRect(), list.getBoundingClientRect()];
  return Math.abs(below.top - above.bottom) < 40 && below.left < above.right && below.right > above.left;
}

/** A test for the elements that are the suggestions of one of the fields. */
export function suggestionsOf(fields: Element[]): (element: Element, style: CSSStyleDeclaration) => boolean {
  const owners = fields.flatMap((field) => closest(field, '[role=combobox]') ?? []);
  const owned = new Set(
    owners.flatMap((owner) => [...referenced(owner, 'aria-controls'), ...referenced(owner, 'aria-owns')]),
  );
  return (element, style) =>
    fields.some((field) => {
      if (element.contains(field)) return false;
      if (owned.has(element)) return true;
      if (attribute(element, 'role') === 'listbox')
        return hangsFrom(field, element) || closest(field, DIALOGS)?.contains(element);
      const floats =
        /absolute|fixed/.test(style.position) && element.clientWidth < Math.max(field.clientWidth * 2, 700);
      const isNamed =
        element.matches('div,ul') && /suggest|complet|typeahead|predict/i.test(element.className + element.id);
      return (floats || (isNamed && LIST_HINTS.test(hintsOf(element)))) && hangsFrom(field, element);
    });
}

export function optionsIn(pageText: PageText): Part[] {
  return pageText.parts.filter(
    (part) => part.zone === 'suggestions' && part.end > part.start && part.element.matches(OPTIONS),
  );
}

export function isHighlighted({ element }: Part): boolean {
  return (
    attribute(element, 'aria-selected') === 'true' || / (active|selected|highlight\w*|focused) /.test(hintsOf(element))
  );
}

/** The suggestion that searches for the query as it was typed: the query itself, or "See all results". */
export function offerAmong(options: Part[], pageText: PageText, query: string): Part | undefined {
  const wanted = plainWords(query);
  return options.find((option) => {
    const link = option.element.matches('a[href]') ? option.element : option.element.querySelector('a[href]');
    if (!link) return plainWords(pageText.textOf(option)) === wanted;
    const values = [...(webAddress(attribute(link, 'href'))?.searchParams ?? [])];
    return (
      option.element === link &&
      values.some(([name, value]) => !/highlight|^hl?$/.test(name) && plainWords(value) === wanted)
    );
  });
}

/** The ref of the open suggestion that best completes a value, or empty. */
export function suggestionFor(field: Element, value: string): string {
  const isList = suggestionsOf([field]);
  const lists = queryAll('[role=listbox],ul,div').filter(
    (list) => isLaidOut(list) && isList(list, getComputedStyle(list)),
  );
  const wanted = plainWords(value);
  const options = lists
    .flatMap((list) => (list.querySelector(OPTIONS) ? queryAll(OPTIONS, list) : [...list.children]))
    .filter(isVisible)
    .map((option) => ({ option, words: plainWords(contentOf(option)) }));
  const match =
    options.find(({ words }) => words === wanted) ??
    options.find(({ words }) => words.startsWith(wanted)) ??
    options.find(({ words }) => words.includes(wanted));
  return match ? refOf(match.option) : '';
}
