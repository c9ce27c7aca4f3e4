// Picks, among a page's repeated parts, those that are its results.

import { attribute, hintsOf, plainWords, webAddress } from '../dom/words';
import { NOTHING_FOUND } from '../search/vocabulary';
import { findGroups, firstLink, isLink, isMarked, mostAlike } from './groups';
import { encloses, type PageText, type Part, type Span } from './page-text';
import type { Section } from './sections';

/** These head an item whose other lines are their following siblings. */
const LEADS = 'dt,h2,h3,h4,a,tr[class]';
const OTHER_HINTS =
  / (facets?|filters?|pagination|pager|breadcrumbs?|tabs?|menu|nav|navbar|sidebar|footer|related|recommend\w*|toc) /;

export interface Item extends Span {
  /** The item's element, and after it the siblings that belong to it. */
  parts: [Part, ...Part[]];
  mentions: boolean;
}

export interface ItemSearch {
  pageText: PageText;
  mentions: (text: string) => boolean;
  /** Which parts may be items. */
  admits: (part: Part) => boolean;
  /** The sections that are headed as something other than the hits. */
  others: Section[];
}

function itemsOf(group: Part[], { pageText, mentions }: ItemSearch): Item[] {
  let followers = group[0]?.element.matches('dt') ? 1 : 0;
  return group.map((part, index) => {
    const parts: Item['parts'] = [part];
    if (part.element.matches(LEADS) && part.parent) {
      const siblings = part.parent.children;
      const at = siblings.indexOf(part);
      const next = group[index + 1];
      if (next?.parent === part.parent) followers = Math.min(siblings.indexOf(next) - at - 1, 4);
      parts.push(...siblings.slice(at + 1, at + 1 + followers));
    }
    const span = { start: part.start, end: (parts.at(-1) as Part).end };
    return { ...span, parts, mentions: mentions(pageText.textOf(span)) };
  });
}

/** True for a link to this same search with another page, order, facet or spelling. */
function refines(link: Part, { mentions }: ItemSearch): boolean {
  const written = attribute(link.element, 'href');
  const url = written.startsWith('#') ? undefined : webAddress(written);
  if (url?.pathname !== location.pathname) return false;
  const kept = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  if (kept.some(([name, value]) => mentions(value) && url.searchParams.has(name))) return true;
  return (
    kept.length > 0 && kept.filter(([name, value]) => url.searchParams.get(name) === value).length * 2 > kept.length
  );
}

/** True for prose, a table's heading row, a notice and a facet. */
function isNoResult(item: Item, link: Part | undefined, search: ItemSearch): boolean {
  const { pageText } = search;
  const [{ element, isBlock, start }] = item.parts;
  const size = pageText.sizeOf(item);
  if (link) return (size < 60 && refines(link, search)) || (element.matches('p') && link.start > start + 1);
  if (!isBlock || element.matches('p,span,h1,h2,h3,h4') || element.querySelector('th+th,[role=columnheader]'))
    return true;
  if (size < 40 && element.querySelector('input') && !element.matches('tr,[role=row]')) return true;
  return size < 120 && NOTHING_FOUND.test(plainWords(pageText.textOf(item)));
}

/** How much an item looks like a result. One that the page showed before the search counts for little. */
function scoreItem(item: Item, search: ItemSearch): number {
  const { pageText } = search;
  const link = firstLink(item.parts[0]);
  if (isNoResult(item, link, search)) return 0;
  const relevance = item.mentions ? 3 : pageText.isFresh(item) ? 1 : 0.1;
  return (
    Math.min(Math.sqrt(pageText.sizeOf(item)), 15) * relevance * (link ? 1 : 0.5) * (item.parts[0].isBlock ? 1 : 0.6)
  );
}

/** Leaves out the site's recommendations and its lists of other searches. Hits that merely follow those stay. */
function withoutOthers(items: Item[], { others }: ItemSearch): Item[] {
  const foreign = others.flatMap((section) => {
    const inside = items.filter((item) => encloses(section, item));
    const areQueries = section.listsQueries && inside[0]?.start === section.start;
    return !areQueries && inside.filter((item) => item.mentions).length * 2 > inside.length ? [] : inside;
  });
  return items.filter((item) => !foreign.includes(item));
}

interface Scored {
  items: Item[];
  score: number;
}

function score(group: Part[], search: ItemSearch): Scored {
  const worths = withoutOthers(itemsOf(group, search), search).map((item) => ({
    item,
    worth: scoreItem(item, search),
  }));
  const worthy = worths.filter(({ worth }) => worth > 0).map(({ item }) => item);
  // Among linked items, one without a link is a heading or a notice.
  const linked = new Set(worthy.filter((item) => firstLink(item.parts[0])));
  const items = linked.size > worthy.length / 2 ? worthy.filter((item) => item.mentions || linked.has(item)) : worthy;
  const first = items[0]?.parts[0];
  if (!first) return { items, score: 0 };
  const hints = hintsOf(first.element) + hintsOf(first.parent?.element) + hintsOf(first.parent?.parent?.element);
  const isAside = first.zone === 'chrome' || (OTHER_HINTS.test(hints) && !/ results? /.test(hints));
  const matching = items.filter((item) => item.mentions).length;
  const meanSize = items.reduce((sum, item) => sum + search.pageText.sizeOf(item), 0) / items.length;

  const isLone =
    items.length === 1 && !(isMarked(first) && firstLink(first) && (matching > 0 || / result /.test(hints)));
  // Old text that happens to name the query is a menu, unless all of it does, as in a list that was narrowed.
  const fresh = items.filter((item) => search.pageText.isFresh(item)).length;
  const isStale = fresh * 4 < items.length && (isAside || matching < items.length);
  if (isLone || isStale || (matching === 0 && (isAside || meanSize < 8))) return { items, score: 0 };
  const sum = worths.reduce((total, { worth }) => total + worth, 0);
  return {
    items,
    score:
      sum *
      (isAside ? 0.2 : 1) *
      (isMarked(first) ? 1.3 : 1) *
      (mostAlike(items.map((item) => item.parts[0])) / items.length) ** 0.7 *
      (items.length === 1 ? 0.5 : 1),
  };
}

/** The items of the list that looks most like results, with those of any other list that names the query throughout. */
export function findItems(search: ItemSearch): Item[] {
  const lists = findGroups(search.pageText, search.admits)
    .map((group) => score(group, search))
    .filter((list) => list.score > 0)
    .sort((a, b) => b.score - a.score);
  const [top] = lists;
  if (!top) return [];
  // Tags or bullet points inside each result may outweigh the results themselves.
  const holds = (item: Item): boolean => top.items.some((inner) => encloses(item, inner));
  const outer = lists.slice(1, 12).find(({ items }) => {
    const holders = items.slice(0, 30).filter(holds);
    return holders.length > 1 && items.length < top.items.length && holders.every((item) => isTitled(item, top.items));
  });
  const found = [...(outer ?? top).items];
  for (const { items } of lists.slice(0, 12)) {
    const isApart = (item: Item): boolean => !found.some((other) => item.start < other.end && other.start < item.end);
    const belongs = (item: Item): boolean =>
      item.mentions && item.parts[0].zone !== 'chrome' && search.pageText.isFresh(item);
    const isList = items[0]?.parts[0].element.localName === found[0]?.parts[0].element.localName;
    if (isList && items.every((item) => belongs(item) && firstLink(item.parts[0]) && isApart(item)))
      found.push(...items);
  }
  return found.sort((a, b) => a.start - b.start);
}

/** True when an item has a link of its own before the first of the inner items. */
function isTitled(item: Item, inner: Item[]): boolean {
  const link = firstLink(item.parts[0]);
  return link !== undefined && !inner.some((each) => encloses(each, link));
}

/** The only new link that names the query: a single result, which the search for repeated parts cannot find. */
export function loneItem(search: ItemSearch): Item[] {
  const { pageText, mentions } = search;
  const links = pageText.parts.filter(
    (part) =>
      part.zone === 'content' &&
      isLink(part) &&
      pageText.isFresh(part) &&
      mentions(pageText.textOf(part)) &&
      !refines(part, search) &&
      !search.others.some((section) => encloses(section, part)),
  );
  const [link] = links;
  if (!link || links.length > 1) return [];
  const part =
    link.parent?.parent && link.parent.start === link.start && pageText.sizeOf(link.parent) < 400 ? link.parent : link;
  return [{ start: part.start, end: part.end, parts: [part], mentions: true }];
}
