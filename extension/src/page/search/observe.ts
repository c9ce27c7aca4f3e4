// Reports what a frame shows after a search. The daemon decides whether that is a response.
import type { ObservationRequest, SearchList, SearchObservation, SearchSuggestions } from '../../shared/protocol';
import { closest, contains, DIALOGS, isEditable, queryAll } from '../dom/flat-tree';
import { rawValueOf } from '../dom/masking/secrets';
import { plainWords, queryMatcher } from '../dom/text/words';
import { findItems, loneItem } from '../records/find-items';
import type { Item, ItemSearch } from '../records/item';
import { encloses, type Line, lengthOf, PageText } from '../records/page-text';
import { findNext } from '../records/paging';
import { recordsOf, safeRecord } from '../records/records';
import { otherSections } from '../records/sections';
import { containerRef, elementOf, identify, refOf } from '../targets/refs';
import { isHighlighted, offerAmong, optionsIn, suggestionsOf } from './controls/suggestions';
import { FIELDS, hasFrames } from './controls/surroundings';
import { describedRecords } from './json-ld';
import { refreshesSoon, saysLoading, showsSpinner } from './loading';
import { blocksOf, labelsQuery, readNotices, standsInForList } from './notices';
import { findOverlay, pageWall } from './walls';

const MAX_RECORDS = 50;
const MAX_LINES = 400;

/** The elements to show: an item's parent where the items are most of it, else the item's own. */
function holdersOf(items: Item[], pageText: PageText): Element[] {
  const holders = [...Map.groupBy(items, (item) => item.parts[0].parent)].flatMap(([parent, members]) => {
    const size = members.reduce((sum, item) => sum + pageText.sizeOf(item), 0);
    return parent?.parent && size >= 0.8 * pageText.sizeOf(parent) ? [parent] : members.flatMap((item) => item.parts);
  });
  return holders.slice(0, 2 * MAX_RECORDS).map((part) => part.element);
}

function listOf(items: Item[], search: ItemSearch): SearchList {
  const described = items.length > 0 ? describedRecords() : [];
  return {
    records: recordsOf(items.slice(0, MAX_RECORDS), search, described),
    count: items.length,
    matching: items.filter((item) => item.mentions).length,
    fresh: items.filter((item) => search.pageText.isFresh(item)).length,
    refs: holdersOf(items, search.pageText).map(containerRef),
  };
}

/** Results that only the JSON-LD identifies, provided that the page shows their titles. */
function describedList(lines: Line[], mentions: (text: string) => boolean): SearchList | undefined {
  const records = describedRecords().filter(({ title }) => lines.some((line) => line.text.includes(title)));
  if (records.length < 2) return undefined;
  const matching = records.filter(({ title }) => mentions(title)).length;
  const count = records.length;
  return { records: records.slice(0, MAX_RECORDS).map(safeRecord), count, matching, fresh: count, refs: [] };
}

function suggestionsIn(search: ItemSearch, query: string, holders: Element[]): SearchSuggestions | undefined {
  const { pageText } = search;
  if (!pageText.runs.some((run) => run.part.zone === 'suggestions' && run.fresh)) return undefined;
  const options = optionsIn(pageText);
  const offer = offerAmong(options, pageText, query);
  const within: ItemSearch = { ...search, admits: (part) => part.zone === 'suggestions' };
  const selected = options.some(isHighlighted);
  // A command palette highlights its first hit and opens it by script. A completion waits for an arrow key.
  const isPalette = selected && holders.some((field) => closest(field, DIALOGS));
  const entries = findItems(within);
  const hits = entries.filter(
    ({ parts: [{ element }] }) => isPalette || element.closest('a[href]') || element.querySelector('a[href]'),
  );
  const lines = pageText.linesOf().filter((line) => line.part.zone === 'suggestions');
  return {
    hits: listOf(hits, within),
    unlinked: listOf(hits.length > 0 ? [] : entries, within),
    empty: hits.length === 0 && readNotices(lines, query, search.mentions).empty,
    selected,
    offer: offer && refOf(offer.element),
  };
}

/** When results are shown, a spinner more likely belongs to an advertisement or to the next page. */
function isLoading(notices: Line[], isBare: boolean): boolean {
  if (document.readyState === 'loading' || notices.some(saysLoading) || (isBare && refreshesSoon())) return true;
  return (isBare || document.querySelector('[aria-busy=true]') !== null) && showsSpinner();
}

/** The page's results, and what its other new lines say about them. */
function readResults(search: ItemSearch, fresh: Line[], query: string) {
  const { pageText, mentions } = search;
  const candidates = findItems(search).filter((item) => !labelsQuery(pageText.textOf(item), query));
  // A skeleton of dots or blocks holds the place of a hit that is still being fetched.
  const found = candidates.filter((item) => !/^[\s.·•…_█-▓-]{6,}$/.test(pageText.textOf(item)));
  const hasPlaceholders = found.length < candidates.length;
  const isListed = (line: Line): boolean =>
    found.some((item) => encloses(item, line)) ||
    (search.others.some((section) => encloses(section, line)) && line.part.element.closest('a,li,button') !== null);
  const outside = fresh.filter((line) => !isListed(line)).slice(0, MAX_LINES);
  const notices = readNotices(outside, query, mentions);
  const matching = found.filter((item) => item.mentions && pageText.isFresh(item)).length;
  // Under "nothing found" a list is the site's other suggestions; in a long article it is part of the article.
  const empty = notices.empty && matching * 2 <= found.length && !(notices.corrected && found.length > 0);
  const listed = found.reduce((sum, item) => sum + pageText.sizeOf(item), 0);
  const isArticle = query !== '' && notices.prose > Math.max(1000, listed) && !notices.announces;
  const isResultsPage = notices.announces || mentions(location.search);
  const items = empty || isArticle ? [] : found.length === 0 && isResultsPage ? loneItem(search) : found;
  const results = (items.length === 0 && !empty && describedList(fresh, mentions)) || listOf(items, search);
  if (items.length > 0 || empty) results.refs.unshift(...blocksOf(notices.worthShowing, pageText).map(containerRef));
  return {
    items,
    results,
    outside,
    hasPlaceholders,
    notices: { ...notices, empty, mentions: notices.mentions || matching > 0 },
  };
}

export function observeSearch({ query = '', baseline, scope }: ObservationRequest): SearchObservation {
  const holdsQuery = (field: Element): boolean =>
    isEditable(field) && plainWords(rawValueOf(field)) === plainWords(query);
  const holders = query ? queryAll(FIELDS).filter(holdsQuery) : [];
  const pageText = new PageText({
    root: scope ? elementOf(scope) : undefined,
    seen: new Set(baseline?.seen),
    isSuggestions: suggestionsOf(holders),
  });
  const namesQuery = queryMatcher(query);
  const suggested = pageText.parts.find((part) => part.zone === 'suggestions' && part.end > part.start);
  const search: ItemSearch = {
    pageText,
    mentions: namesQuery,
    admits: (part) => part.zone !== 'suggestions' && !(suggested && encloses(part, suggested)),
    others: query ? otherSections(pageText, namesQuery) : [],
  };
  const fresh = pageText.linesOf().filter((line) => line.fresh && line.part.zone !== 'suggestions');
  const { items, results, outside, hasPlaceholders, notices } = readResults(search, fresh, query);
  const { mentions, announces, failed } = notices;
  const present = new Set(pageText.runs.map((run) => run.hash));
  const lost = baseline?.content?.filter((sum) => !present.has(sum)).length ?? 0;
  const empty =
    notices.empty || (lost > 1 && results.count === 0 && holders.length > 0 && !failed && standsInForList(fresh));
  const next = results.count > 0 ? findNext(items.map((item) => item.parts[0].element)) : undefined;
  const isBare = results.count === 0 && !empty;
  // The dialog that holds the query is the search itself, whatever its results are about.
  const overlay = findOverlay(pageText);
  const isOwn = overlay?.layers.some((layer) => holders.some((field) => contains(layer, field)));
  const mayBeWall = results.matching === 0 && !empty;
  return {
    fresh: lengthOf(fresh),
    lost,
    mentions,
    announces,
    empty,
    failed,
    loading: hasPlaceholders || isLoading(outside, isBare),
    holds: holders.length > 0,
    framed: hasFrames(),
    wall: (isOwn ? undefined : overlay?.wall) ?? (mayBeWall ? pageWall(pageText, mentions || !isBare) : undefined),
    results,
    suggestions: suggestionsIn(search, query, holders),
    next: next && identify(next),
  };
}
