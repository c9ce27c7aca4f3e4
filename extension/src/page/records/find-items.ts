// Picks, among a page's repeated parts, those that are its results.

import { NOTHING_FOUND } from '../dom/text/vocabulary';
import { attribute, plainWords, webAddress } from '../dom/text/words';
import { evidenceOf } from './evidence';
import { findGroups, firstLink, type Group, isHeading, isLink, isLinkedHeading, shapeOf } from './groups';
import { type Item, type ItemSearch, partsOf } from './item';
import { PLACEHOLDER_HINTS } from './labels-and-hints';
import { encloses, hintsIn, overlaps, type Part, partsUnder } from './page-text';
import { queryInAddress } from './query';
import { placeOf } from './sections';
import { isHeadingRow } from './tables';
import { type ListEvidence, weighList } from './weigh';

/** These head an item whose other lines are their following siblings. */
const LEADS = 'dt,h2,h3,h4,a,tr[class]';
/** So many of the best lists are compared with the winner. */
const RIVALS = 12;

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
function refines(link: Part, { mentions, pageText }: ItemSearch): boolean {
  const written = attribute(link.element, 'href');
  const url = written.startsWith('#') ? undefined : webAddress(written);
  if (!url) return false;
  const asked = queryInAddress(url);
  const text = pageText.textOf(link);
  const isOtherSearch = asked !== undefined && plainWords(asked) === plainWords(text) && mentions(text);
  if (url.pathname !== location.pathname) return isOtherSearch && text.includes(' ');
  if (isOtherSearch) return true;
  // A link that keeps the whole address and adds to it may as well open a hit, which then names the query.
  const kept = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  const keepsQuery = kept.some(([name, value]) => mentions(value) && url.searchParams.has(name));
  const keepsMost = kept.filter(([name, value]) => url.searchParams.get(name) === value).length * 2 > kept.length;
  return keepsQuery || (keepsMost && !mentions(text) && !link.element.closest('tr,[role=row]'));
}

function isPlaceholder({ parts: [part] }: Item, text: string): boolean {
  return (
    PLACEHOLDER_HINTS.test(hintsIn(part)) ||
    part.element.ariaBusy === 'true' ||
    /^\W*(\{\{.*\}\}|\$\{.*\})\W*$/.test(text)
  );
}

/** True for prose, a table's heading row, a placeholder, a control, a notice and a facet. */
function isNoResult(item: Item, search: ItemSearch): boolean {
  const { pageText } = search;
  const [{ element, isBlock, start }] = item.parts;
  const link = firstLink(item.parts[0]);
  const size = pageText.sizeOf(item);
  const text = size < 120 ? pageText.textOf(item) : '';
  const isRow = element.matches('tr,[role=row]');
  if ((isRow && isHeadingRow(element)) || isPlaceholder(item, text)) return true;
  if (link) return (size < 60 && refines(link, search)) || (element.matches('p') && link.start > start + 1);
  if (element.matches('p,span,h1,h2,h3,h4') || (!isBlock && !element.localName.includes('-'))) return true;
  if (size < 40 && !isRow && element.querySelector('input')) return true;
  const control =
    item.mentions || isRow ? undefined : partsUnder(item.parts[0]).find((part) => part.element.matches('a,button'));
  return (size < 40 && control !== undefined && encloses(control, item)) || NOTHING_FOUND.test(plainWords(text));
}

/** Leaves out the site's recommendations and its lists of other searches. Hits that merely follow those stay. */
function withoutOthers(items: Item[], { others, keepsOthers }: ItemSearch): Item[] {
  if (keepsOthers) return items;
  const foreign = others.flatMap((section) => {
    const inside = items.filter((item) => encloses(section, item));
    const areQueries = section.listsQueries && inside[0]?.start === section.start;
    return !areQueries && inside.filter((item) => item.mentions).length * 2 > inside.length ? [] : inside;
  });
  return items.filter((item) => !foreign.includes(item));
}

export interface Candidate {
  items: Item[];
  evidence: ListEvidence;
  score: number;
}

function resultsAmong(parts: Part[], search: ItemSearch): Item[] {
  const items = withoutOthers(itemsOf(parts, search), search).filter((item) => !isNoResult(item, search));
  // Among linked items, one without a link is a heading or a notice.
  const linked = new Set(items.filter((item) => firstLink(item.parts[0])));
  return linked.size > items.length / 2 ? items.filter((item) => item.mentions || linked.has(item)) : items;
}

function candidateOf(group: Group, search: ItemSearch): Candidate[] {
  const items = resultsAmong(group.parts, search);
  if (items.length === 0) return [];
  const evidence = evidenceOf(items, group.regularity, search);
  const score = weighList(evidence);
  return score === undefined ? [] : [{ items, evidence, score }];
}

/** The lists that may be the results, the best first. */
export function rankLists(search: ItemSearch): Candidate[] {
  const { pageText, admits, like } = search;
  const groups = findGroups(pageText, admits);
  const known = like ? pageText.parts.filter((part) => part.end > part.start && part.element.matches(like)) : [];
  // The last page may have a single item, which repeats nothing.
  if (new Set(known.map(({ parent }) => parent)).size === 1) groups.push({ parts: known, regularity: 1 });
  return groups
    .filter(({ parts }) => !like || parts.some((part) => part.element.matches(like)))
    .flatMap((group) => candidateOf(group, search))
    .sort((a, b) => b.score - a.score);
}

/** A piece of each card may outscore the cards: their titles, or the tags and bullet points inside them. */
function outermost(top: Candidate, rivals: Candidate[]): Candidate {
  const sample = top.items.slice(0, 60);
  const outer = rivals.find(({ items, score }) => {
    const holders = items.slice(0, 60).filter((item) => sample.some((inner) => encloses(item, inner)));
    const held = sample.filter((inner) => holders.some((item) => encloses(item, inner)));
    if (holders.length < 2 || score < top.score - 4 || held.length < 0.8 * sample.length) return false;
    if (holders.length === held.length)
      return top.evidence.detailed < 0.5 && holders.length > 0.8 * Math.min(items.length, 60);
    return (
      top.evidence.detailed < 0.5 &&
      top.evidence.size < 40 &&
      top.evidence.pictured + top.evidence.priced < 0.5 &&
      holders.every((item) => isTitled(item, sample))
    );
  });
  return outer ?? top;
}

/** Leaves out what a site puts between its hits: panels of videos or other searches, and copies of a template. */
function withoutStrays({ items, evidence }: Candidate, { pageText, mentions }: ItemSearch): Item[] {
  const isPanel = (item: Item): boolean => {
    const parts = partsOf(item);
    const [first] = parts.filter(isHeading);
    const titles = parts.filter(isLinkedHeading);
    if (!first) return !parts.some((part) => isLink(part) && mentions(pageText.textOf(part))) && evidence.matching > 0;
    return first !== titles[0] && titles.length !== 1;
  };
  const kept = evidence.headed >= 0.6 && evidence.sections < 0.4 ? items.filter((item) => !isPanel(item)) : items;
  const copies = Map.groupBy(kept, (item) => {
    const link = evidence.isRows ? undefined : firstLink(item.parts[0]);
    return link ? `${attribute(link.element, 'href')} ${pageText.textOf(item)}` : item;
  });
  const isTemplate = ([item, copy]: Item[]): boolean =>
    copy !== undefined && !item?.mentions && evidence.matching > 0.6;
  return [...copies.values()].filter((same) => !isTemplate(same)).flat();
}

/** Siblings of the items that have other classes, but are titled or built as the items are. */
function otherKinds({ items, evidence }: Candidate, search: ItemSearch): Item[] {
  const { pageText, admits } = search;
  const own = new Set(items.flatMap((item) => item.parts));
  const heads = items.slice(0, 30).map((item) => item.parts[0]);
  const headingsIn = (part: Part): string[] =>
    partsUnder(part)
      .filter(isLinkedHeading)
      .map(({ element }) => element.localName)
      .toArray();
  const [tags, shapes, ranks] = [
    new Set(heads.map(({ element }) => element.localName)),
    new Set(heads.map(shapeOf)),
    new Set(heads.map((part) => headingsIn(part)[0])),
  ];
  const isAlike = (part: Part): boolean => {
    if (!tags.has(part.element.localName) || !firstLink(part)) return false;
    if (evidence.headed < 0.5)
      return shapes.has(shapeOf(part)) && (shapeOf(part).includes(',') || part.element.matches('li,tr'));
    const [first, ...rest] = headingsIn(part);
    return first !== undefined && ranks.has(first) && !rest.includes(first);
  };
  const parents = new Set(items.flatMap((item) => item.parts[0].parent ?? []));
  const siblings = [...parents]
    .flatMap((parent) => parent.children)
    .filter((part) => !own.has(part) && admits(part) && isAlike(part));
  return siblings.flatMap((part) => resultsAmong([part], search)).filter((item) => pageText.isFresh(item));
}

/** True for a list that goes on from the chosen one: it is made of the same tag, and names the query throughout. */
function continues({ items }: Candidate, chosen: Candidate, { pageText }: ItemSearch): boolean {
  const tag = chosen.items[0]?.parts[0].element.localName;
  return items.every(({ parts: [part], mentions }) => {
    const isAside = part.zone === 'chrome' || placeOf(part, pageText).isAside;
    return part.element.localName === tag && mentions && !isAside && pageText.isFresh(part) && firstLink(part);
  });
}

/** The items of the list that looks most like results, with those of other kinds that belong to it. */
export function findItems(search: ItemSearch, ranked = rankLists(search)): Item[] {
  const [top, ...rivals] = ranked.slice(0, RIVALS);
  if (!top) return [];
  const chosen = outermost(top, rivals);
  const found = withoutStrays(chosen, search);
  const isApart = (item: Item): boolean =>
    ![chosen.items, found].some((items) => items.some((other) => overlaps(item, other)));
  found.push(...otherKinds(chosen, search).filter(isApart));
  for (const rival of rivals) {
    if (continues(rival, chosen, search) && rival.items.every(isApart)) found.push(...rival.items);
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
