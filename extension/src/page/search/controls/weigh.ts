// Weighs the evidence that a field is the site's search box. No search is better than typing into the wrong field.

import {
  COMMITS,
  FILTER,
  FIND,
  GO,
  HONEYPOT,
  KEYWORD,
  MAGNIFIER,
  PERSONAL,
  QUERY_PARAMETER,
  SEARCH,
  WHAT,
  WHERE,
} from '../../dom/text/vocabulary';
import type { Evidence } from './evidence';

/** The least score at which a field is typed into. */
const THRESHOLD = 4;
/** A box that asks where scores less than this, and every other box at least this. */
export const LEAST_WHAT_SCORE = 1;

const points = (...graded: [boolean, number][]): number =>
  graded.reduce((sum, [holds, weight]) => (holds ? sum + weight : sum), 0);

/** The first grade that holds: evidence of one kind is not counted twice. */
const best = (...graded: [boolean, number][]): number => graded.find(([holds]) => holds)?.[1] ?? 0;

function saysSearch(field: Evidence): boolean {
  return field.declared || SEARCH.test(field.caption);
}

/** "Search mail" and "Find by e-mail" search; "Your e-mail" does not, even with type=search. */
function asksForPerson({ caption, nearby, name, autocomplete }: Evidence): boolean {
  if (/user|mail|password|cc-|one-time|tel|name$/.test(autocomplete)) return true;
  const searches = SEARCH.test(caption + nearby + name) || FIND.test(caption) || FILTER.test(caption);
  return PERSONAL.test(caption + nearby + name) && !searches;
}

/** Login, newsletter, comment and payment fields, whatever else speaks for them. */
function isRuledOut(field: Evidence): boolean {
  const { group } = field;
  if (HONEYPOT.test(field.caption + field.nearby + field.hints) || asksForPerson(field)) return true;
  const hasSearchButton = SEARCH.test(group.buttonCaptions);
  const commits = group.hasPassword || (COMMITS.test(group.buttonCaptions) && !hasSearchButton);
  // Enter would send the form. Without a form, the button may only be the field's neighbour.
  const isAlone = group.method === '' || (group.method === 'get' && group.fields === 1);
  if (commits && !isAlone) return true;
  return (commits || field.multiline || (group.hasPersonal && !hasSearchButton)) && !saysSearch(field);
}

function ownPoints(field: Evidence): number {
  const words = field.caption + field.nearby;
  const suggestsSearch = (text: string): boolean => [SEARCH, FIND, KEYWORD, FILTER].some((list) => list.test(text));
  return (
    points([field.declared, 4], [field.hasIcon, 2]) +
    best([suggestsSearch(field.caption), 4], [suggestsSearch(words), 3]) +
    best(
      [SEARCH.test(field.hints) || /^ (q|query|keywords?) $/.test(field.name), 4],
      [QUERY_PARAMETER.test(field.name) || KEYWORD.test(field.hints), 2],
    )
  );
}

function groupPoints(field: Evidence): number {
  const { group, landmark, around } = field;
  const { buttonCaptions, buttonHints } = group;
  return (
    best([landmark, 4], [SEARCH.test(group.hints), 2], [SEARCH.test(around), 1.5]) +
    best([SEARCH.test(group.action), 2.5], [/ (find|results?|query) /.test(group.action), 1.5]) +
    best(
      [SEARCH.test(buttonCaptions), 3],
      [FIND.test(buttonCaptions), 2.5],
      [SEARCH.test(buttonHints) || MAGNIFIER.test(buttonHints), 2],
      [GO.test(buttonCaptions), 0.5],
    ) +
    points(
      [group.method === 'get' && group.fields === 1, 2],
      [group.method === 'post' && !saysSearch(field) && !SEARCH.test(field.hints + group.action), -1],
      [group.fields > 4, -2],
    ) +
    points([COMMITS.test(group.action + group.hints) && !SEARCH.test(buttonCaptions), -3])
  );
}

/** True for a box that asks where, and not what. */
function asksWhere(field: Evidence): boolean {
  const words = field.caption + field.nearby;
  return WHERE.test(words + field.name) && !WHAT.test(words) && !KEYWORD.test(words);
}

/** Zero for a field that is not a search box. Among those that are, the higher score is the better box. */
export function weigh(field: Evidence): number {
  if (isRuledOut(field)) return 0;
  const own = ownPoints(field);
  const confidence = own + groupPoints(field);
  const isPlace = asksWhere(field);
  // Only the first field of a search form takes the query, unless another has evidence of its own.
  const isExtra = own === 0 && field.group.position > 0 && !WHAT.test(field.caption + field.nearby);
  if (confidence < THRESHOLD || isExtra || (isPlace && !saysSearch(field) && !SEARCH.test(field.group.buttonCaptions)))
    return 0;
  // Past a point, more signs of searching do not make a box the main one; its place on the page does.
  const rank =
    Math.min(confidence, 10) +
    confidence / 10 +
    points(
      [field.place === 'dialog', 2],
      [field.place === 'header', 1],
      [field.place === 'footer', -1],
      [WHAT.test(field.caption + field.nearby), 0.5],
      [FILTER.test(field.caption + field.hints) && !SEARCH.test(field.caption), -3],
      [field.focused, 1],
      [field.concealed, -5],
    );
  return Math.max(rank, LEAST_WHAT_SCORE) / (isPlace ? 20 : 1);
}
