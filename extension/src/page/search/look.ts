// Reports what a frame shows after a search. The daemon decides whether that is a response.
import type { SearchList, SearchLook, SearchLookRequest, SearchSuggestions } from '../../protocol';
import { isEditable, queryAll } from '../dom';
import { elementOf, named, placeRef, refOf } from '../refs';
import { rawValueOf } from '../secrets';
import { recordOf, tidyRecord } from './fields';
import { findItems, type Item, type ItemSearch } from './items';
import { saysLoading, showsSpinner } from './loading';
import { blockOf, encloses, type Line, Outline } from './outline';
import { findNext } from './paging';
import { describedRecords } from './structured';
import { isHighlighted, offerAmong, optionsIn, suggestionsOf } from './suggestions';
import { FIELDS, hasFrames } from './surroundings';
import { mentionOf, plain } from './text';
import { findCover, pageWall } from './walls';
import { FAILURE, NO_THINGS_FOUND, NOTHING_FOUND, PROMPT, RESULTS } from './words';

const MOST_RECORDS = 50;
/** A longer line is prose, and no notice about the search. */
const NOTICE_CHARS = 220;
/** A line that only repeats what was typed. */
const ECHO = /^ ((you )?typ\w+ |search (for )?|query )?query $/;

/** The elements to show: an item's parent where the items are most of it, else the item's own. */
function holdersOf(items: Item[], outline: Outline): Element[] {
  const holders = [...Map.groupBy(items, (item) => item.parts[0].parent)].flatMap(([parent, members]) => {
    const size = members.reduce((sum, item) => sum + outline.sizeOf(item), 0);
    return parent?.parent && size >= 0.8 * outline.sizeOf(parent) ? [parent] : members.flatMap((item) => item.parts);
  });
  return holders.slice(0, 2 * MOST_RECORDS).map((part) => part.element);
}

function listOf(items: Item[], search: ItemSearch): SearchList {
  const described = items.length > 0 ? describedRecords() : [];
  return {
    records: items.slice(0, MOST_RECORDS).map((item) => recordOf(item, search, described)),
    count: items.length,
    matching: items.filter((item) => item.mentions).length,
    fresh: items.filter((item) => search.outline.isFresh(item)).length,
    refs: holdersOf(items, search.outline).map(placeRef),
  };
}

/** Results that only the JSON-LD sets apart, provided that the page shows them. */
function describedList(lines: Line[], mentions: (text: string) => boolean): SearchList | undefined {
  const records = describedRecords().filter(({ title }) => lines.some((line) => line.text.includes(title)));
  if (records.length < 2) return undefined;
  const matching = records.filter(({ title }) => mentions(title)).length;
  return {
    records: records.slice(0, MOST_RECORDS).map(tidyRecord),
    count: records.length,
    matching,
    fresh: records.length,
    refs: [],
  };
}

function suggestionsIn(search: ItemSearch, query: string): SearchSuggestions | undefined {
  const { outline } = search;
  if (!outline.runs.some((run) => run.part.zone === 'suggestions' && run.fresh)) return undefined;
  const options = optionsIn(outline);
  const offer = offerAmong(options, outline, query);
  const within: ItemSearch = { ...search, admits: (part) => part.zone === 'suggestions' };
  const hits = findItems(within).filter(
    ({ parts: [{ element }] }) => element.closest('a[href]') ?? element.querySelector('a[href]'),
  );
  return { hits: listOf(hits, within), selected: options.some(isHighlighted), offer: offer && refOf(offer.element) };
}

/** What the new lines outside the list say about the search. */
function readNotices(lines: Line[], query: string, mentions: (text: string) => boolean) {
  const said = lines
    .filter((line) => line.text.length <= NOTICE_CHARS)
    .map((line) => {
      // The query itself may be "no results" or "loading".
      const words = plain(line.text);
      return { line, words: query ? words.replace(plain(query), ' query ') : words };
    });
  const telling = said.filter(({ words }) => !PROMPT.test(words) && !ECHO.test(words));
  const counts = said.some(({ words }) => / [1-9]\d* (search )?(result|match|hit)/.test(words));
  const empty = (counts ? [] : said).filter(({ words }) => NOTHING_FOUND.test(words) || NO_THINGS_FOUND.test(words));
  const announcing = telling.filter(({ line, words }) => RESULTS.test(words) && !saysLoading(line));
  const naming = telling.filter(({ line }) => mentions(line.text));
  return {
    empty: empty.length > 0,
    announces: announcing.length > 0,
    failed: said.some(({ words }) => FAILURE.test(words)),
    mentions: naming.length > 0 || lines.some((line) => line.text.length > NOTICE_CHARS && mentions(line.text)),
    lines: [...new Set([...empty, ...announcing, ...naming])]
      .map(({ line }) => line)
      .filter((line) => line.part.zone !== 'chrome'),
  };
}

function lengthOf(lines: Line[]): number {
  return lines.reduce((sum, line) => sum + line.text.length, 0);
}

/** With results on show, a spinner is likelier an advertisement's or that of the next page. */
function isLoading(notices: Line[], isBare: boolean): boolean {
  if (document.readyState === 'loading' || notices.some(saysLoading)) return true;
  return (isBare || document.querySelector('[aria-busy=true]') !== null) && showsSpinner();
}

export function look({ query = '', baseline, scope }: SearchLookRequest): SearchLook {
  const mentions = mentionOf(query);
  const holders = query
    ? queryAll(FIELDS).filter((field) => isEditable(field) && plain(rawValueOf(field)) === plain(query))
    : [];
  const outline = new Outline({
    root: scope ? elementOf(scope) : undefined,
    seen: new Set(baseline?.seen),
    isSuggestions: suggestionsOf(holders),
  });
  const search: ItemSearch = { outline, mentions, admits: (part) => part.zone !== 'suggestions' };
  const fresh = outline.linesOf().filter((line) => line.fresh && line.part.zone !== 'suggestions');

  let items = findItems(search);
  const outside = fresh.filter((line) => !items.some((item) => encloses(item, line)));
  const notices = readNotices(outside.slice(0, 400), query, mentions);
  const matching = items.filter((item) => item.mentions && outline.isFresh(item)).length;
  // Under "nothing found" a list is the site's other suggestions; in a long article it is part of the article.
  const empty = notices.empty && matching * 2 <= items.length;
  const listed = items.reduce((sum, item) => sum + outline.sizeOf(item), 0);
  const prose = lengthOf(outside.filter((line) => line.text.length > NOTICE_CHARS && line.part.zone === 'content'));
  const isArticle = query !== '' && prose > Math.max(1000, listed) && !notices.announces;
  if (empty || isArticle) items = [];

  const results = (items.length === 0 && !empty && describedList(fresh, mentions)) || listOf(items, search);
  const next = results.count > 0 ? findNext(items.map((item) => item.parts[0].element)) : undefined;
  const headings = notices.lines
    .slice(0, 4)
    .sort((a, b) => a.start - b.start)
    .map((line) => blockOf(line.part));
  if (results.refs.length > 0 || empty) {
    const short = headings.filter((block) => outline.sizeOf(block) <= 2 * NOTICE_CHARS);
    results.refs = [...new Set([...short.map((block) => placeRef(block.element)), ...results.refs])];
  }
  const present = new Set(outline.runs.map((run) => run.hash));
  const isBare = results.count === 0 && !empty;
  return {
    fresh: lengthOf(fresh),
    lost: baseline?.content?.filter((sum) => !present.has(sum)).length ?? 0,
    mentions: notices.mentions || matching > 0,
    announces: notices.announces,
    empty,
    failed: notices.failed,
    loading: isLoading(outside, isBare),
    holds: holders.length > 0,
    framed: hasFrames(),
    wall:
      findCover(outline)?.wall ??
      (results.matching === 0 && !empty ? pageWall(outline, notices.mentions || !isBare) : undefined),
    results,
    suggestions: suggestionsIn(search, query),
    next: next && named(next),
  };
}
