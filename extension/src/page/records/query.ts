// Works out what a results page was searched for, when the caller has not said.
import { isField, queryAll } from '../dom/flat-tree';
import { sensitivityOf } from '../dom/masking/secrets';
import { KEYWORD, QUERY_PARAMETER, RESULTS, SEARCH } from '../dom/text/vocabulary';
import { attribute, attributes, identifierWords, plainWords } from '../dom/text/words';

const MAX_CHARS = 100;
const QUOTED = /["“„«「『‘]\s*([^"“”«»「」『』’]+?)\s*["”“»」』’]/;

function namesQuery(name: string): boolean {
  const words = identifierWords(name);
  return QUERY_PARAMETER.test(words) || KEYWORD.test(words) || /^ search( (terms?|text|string|for))? $/.test(words);
}

/** The query that an address carries, in its parameters or those of its fragment. */
export function queryInAddress({ search, hash }: URL | Location): string | undefined {
  const parameters = [...new URLSearchParams(search), ...new URLSearchParams(hash.split('?')[1])];
  return parameters.find(([name, value]) => /\p{L}/u.test(value) && namesQuery(name))?.[1];
}

function queryInBox(): string | undefined {
  const isBox = (field: Element): boolean =>
    namesQuery(attribute(field, 'name')) ||
    SEARCH.test(identifierWords(attributes(field, 'type', 'role', 'id', 'name', 'class', 'placeholder', 'aria-label')));
  // Older sites put their prompt in the box as its value.
  const isPrompt = (value: string): boolean => SEARCH.test(plainWords(value)) || KEYWORD.test(plainWords(value));
  return queryAll('input:is([type=search],[type=text],:not([type])),textarea')
    .filter(isField)
    .find((field) => field.value.trim() && isBox(field) && !isPrompt(field.value) && !sensitivityOf(field))?.value;
}

/** Reads 'Results for "cello"', "Search: cello" and "cello - Example Search". */
export function queryInTitle(title: string): string | undefined {
  const speaksOfSearch = (text: string): boolean => SEARCH.test(plainWords(text)) || RESULTS.test(plainWords(text));
  if (!speaksOfSearch(title)) return undefined;
  const pieces = title.split(/\s[-–—|·:]+\s|[_|：]|:\s/);
  const named =
    QUOTED.exec(title)?.[1] ?? pieces.map((piece) => /\b(?:for|für|pour|para) (.+)/.exec(piece)?.[1]).find(Boolean);
  return (
    named ?? pieces.find((piece) => piece.trim() && !speaksOfSearch(piece) && !/^\S+\.[a-z]{2,3}$/.test(piece.trim()))
  );
}

export function queryOfPage(): string {
  const query = queryInAddress(location) ?? queryInBox() ?? queryInTitle(document.title) ?? '';
  return query.length <= MAX_CHARS ? query.trim() : '';
}
