// Reads a frame's chief list, for extraction and for collecting it page by page.
import type { ListKind, ListPart, ListRequest, ListRow } from '../../shared/protocol';
import { closest, queryAll, selfAndAncestors } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { LOADING } from '../dom/text/vocabulary';
import { attribute, hash, plainWords, queryMatcher } from '../dom/text/words';
import { isRendered, queryVisible } from '../dom/visibility';
import { findItems, loneItem, rankLists } from '../records/find-items';
import { selectorOf } from '../records/groups';
import type { Item, ItemSearch } from '../records/item';
import { encloses, PageText } from '../records/page-text';
import { readPager } from '../records/paging';
import { queryOfPage } from '../records/query';
import { recordsOf, safeFields, safeRecord } from '../records/records';
import { otherSections } from '../records/sections';
import { bodyRowsOf, hasHeadings, headingsOf, readRows, rowIndexOf, TABLES, tableOf } from '../records/tables';
import { describedRecords } from '../search/json-ld';
import { saysLoading, showsSpinner } from '../search/loading';
import { readNotices } from '../search/notices';
import { findOverlay, pageWall } from '../search/walls';
import { elementOf, identify } from '../targets/refs';
import { declaredTotal, scrollOf, statedAmong } from './extent';

const MAX_CELL_CHARS = 10_000;

/** A list as the document shows it now. */
interface Found {
  kind: ListKind;
  score: number;
  /** Every row's element, read before or not. */
  elements: Element[];
  rows: ListRow[];
  unread: boolean;
  /** Some rows only stand in for data that is on its way. */
  hasPlaceholders?: boolean;
  missingColumns?: number;
}

/** The rows that this document has given to one collection. A virtual list fills the same elements again. */
class Given {
  private readonly contents = new WeakMap<Element, number>();
  isEmpty = true;

  constructor(readonly collection = '') {}

  add(row: Element): void {
    this.isEmpty = false;
    this.contents.set(row, contentHash(row));
  }

  has(row: Element): boolean {
    return this.contents.has(row) && this.contents.get(row) === contentHash(row);
  }
}

let latest = new Given();

function contentHash(row: Element): number {
  return hash(`${indexOf(row)} ${row.textContent} ${attribute(row.querySelector('a[href]'), 'href')}`);
}

function indexOf(row: Element): number {
  return rowIndexOf(row) || Number(attribute(row, 'aria-posinset') || attribute(row, 'data-index')) || 0;
}

/** A virtual list may keep its rows in any order, and place them by their style. */
function inDrawnOrder<Row>(rows: Row[], elementIn: (row: Row) => Element): Row[] {
  if (!rows[0] || getComputedStyle(elementIn(rows[0])).position !== 'absolute') return rows;
  const tops = new Map(rows.map((row) => [row, elementIn(row).getBoundingClientRect().top]));
  return rows.toSorted((a, b) => (tops.get(a) ?? 0) - (tops.get(b) ?? 0));
}

function readTable(table: Element, { max, like, scope }: ListRequest, given: Given, score = 0): Found {
  const all = inDrawnOrder(bodyRowsOf(table), (row) => row);
  const waiting = all.filter((row) => !given.has(row));
  const wanted = new Set(waiting.slice(0, max));
  const { data, cells } = readRows(table, all, (row) => wanted.has(row));
  const rows: ListRow[] = [];
  let hasPlaceholders = false;
  for (const row of wanted) {
    given.add(row);
    const fields = cells.get(row);
    if (!fields) continue;
    if (fields.every(({ value }) => !value || (value.length < 20 && LOADING.test(plainWords(value)))))
      hasPlaceholders = true;
    else {
      const key = indexOf(row) || attribute(row.querySelector('a[href]'), 'href');
      rows.push({ cells: safeFields(fields, MAX_CELL_CHARS), key: String(hash(String(key))) });
    }
  }
  const headings = headingsOf(table).map((heading) => safeLine(heading));
  const declared = Number(attribute(closest(table, '[aria-colcount]'), 'aria-colcount')) || 0;
  const isWide = selfAndAncestors(all[0] ?? table)
    .take(6)
    .some((each) => each.scrollWidth > each.clientWidth + 50);
  return {
    kind: like ?? { selector: selectorOf([table], scope ? table : undefined), headings },
    score,
    elements: data,
    rows,
    unread: waiting.length > max,
    hasPlaceholders,
    missingColumns: declared > headings.length && isWide ? declared - headings.length : 0,
  };
}

/** The table with the same headings, in the same place if there are several. */
function tableLike({ selector, headings = [] }: ListKind, root: Element | undefined): Element | undefined {
  const isSame = (table: Element): boolean =>
    headingsOf(table)
      .map((heading) => safeLine(heading))
      .join() === headings.join();
  const tables = [...(root?.matches(TABLES) ? [root] : []), ...queryVisible(TABLES, root)].filter(isSame);
  const filled = tables.filter((table) => bodyRowsOf(table).length > 0);
  return filled.find((table) => table.matches(selector)) ?? filled[0] ?? tables[0];
}

function searchIn(root: Element | undefined, like: string | undefined, given: Given, query: string): ItemSearch {
  const pageText = new PageText({ root, skips: (element) => given.has(element) });
  const mentions = queryMatcher(query);
  const others = otherSections(pageText, mentions);
  return { pageText, mentions, admits: () => true, others, keepsOthers: query === '' && !like, like };
}

/** Under "Nothing found" a list is the site's other suggestions, unless it names the query. */
function saysEmpty({ pageText, mentions, others }: ItemSearch, items: Item[], query: string): boolean {
  // With no query to judge the list by, the notice may be one that a missing style sheet would hide.
  const isOwn = (item: Item): boolean => (query ? item.mentions : !others.some((section) => encloses(section, item)));
  if (items.some(isOwn)) return false;
  const before = pageText.linesOf({ start: 0, end: items[0]?.start ?? pageText.runs.length });
  const lines = before.filter((line) => line.part.zone === 'content' && !line.part.element.closest('a,form,li'));
  const { empty, corrected } = readNotices(lines.slice(items[0] ? -8 : -400), query, mentions);
  return empty && !corrected;
}

function readItems(
  items: Item[],
  search: ItemSearch,
  { max, like, scope, collection }: ListRequest,
  given: Given,
  score = 0,
): Found {
  // The last item of a page that was cut short may be cut too.
  const isCut = items.length > 1 && search.pageText.isCut && items.at(-1)?.end === search.pageText.runs.length;
  const taken = inDrawnOrder(items.slice(0, isCut ? -1 : undefined), ({ parts }) => parts[0].element).slice(0, max);
  const heads = items.map(({ parts }) => parts[0].element);
  const kind = like ?? { selector: selectorOf(heads, scope ? elementOf(scope) : undefined) };
  const rows = recordsOf(taken, search, describedRecords()).map((record, index) => ({
    record,
    key: String(indexOf((taken[index] as Item).parts[0].element) || ''),
  }));
  // Without its style sheets, a page shows its wide layout and its narrow one.
  const firsts = Map.groupBy(rows, (row) => (row.record.url ? JSON.stringify(row) : row))
    .values()
    .flatMap((same) => same.slice(0, 1))
    .toArray();
  if (collection) for (const { element } of taken.flatMap(({ parts }) => parts)) given.add(element);
  const earlier = like ? queryAll(like.selector).filter((element) => given.has(element) && isRendered(element)) : [];
  return {
    kind,
    score,
    elements: [...new Set([...earlier, ...heads])],
    rows: firsts,
    unread: taken.length < items.length,
  };
}

/** Results that only the JSON-LD identifies, provided that the page shows their titles. */
function describedRows({ pageText }: ItemSearch): ListRow[] {
  const lines = pageText.linesOf();
  const records = describedRecords().filter(({ title }) => lines.some((line) => line.text.includes(title)));
  return records.length < 2 ? [] : records.map((record) => ({ record: safeRecord(record) }));
}

function find(request: ListRequest, given: Given): Found | Pick<ListPart, 'rows' | 'empty'> {
  const { like, scope, collection } = request;
  const root = scope ? elementOf(scope) : undefined;
  const table = like?.headings
    ? tableLike(like, root)
    : collection && root?.matches(TABLES) && hasHeadings(root) && root;
  if (table) return readTable(table, request, given);

  const query = queryOfPage();
  const search = searchIn(root, like?.selector, given, query);
  const ranked = like?.headings ? [] : rankLists(search);
  const listed = findItems(search, ranked);
  if (!(like && listed.length > 0) && given.isEmpty && saysEmpty(search, listed, query))
    return { rows: [], empty: true };
  const items = listed.length === 0 && query && !like ? loneItem(search) : listed;
  if (collection && !like) {
    // A table of one row repeats nothing.
    const own = items[0] ? tableOf(items[0].parts[0].element) : queryVisible(TABLES, root).find(hasHeadings);
    if (own && hasHeadings(own)) return readTable(own, request, given, ranked[0]?.score);
  }
  const found =
    items.length > 0 || (like && !like.headings)
      ? readItems(items, search, request, given, ranked[0]?.score)
      : undefined;
  return found?.elements.length ? found : { rows: collection ? [] : describedRows(search) };
}

/** What the rest of the page says about a list: its total, its pager, and whatever keeps it from going on. */
function surroundings({ elements, rows, hasPlaceholders }: Found): Partial<ListPart> {
  const own = new Set(elements);
  const rest = new PageText({ skips: (element) => own.has(element) });
  const lines = rest.linesOf();
  const { next, ...pager } = readPager(elements);
  const stated = statedAmong(lines, elements.length);
  const isStuck = rows.length === 0;
  const wall = isStuck ? findOverlay(rest) : undefined;
  return {
    total: stated?.total ?? (elements[0] && declaredTotal(elements[0])),
    totalIsStated: stated !== undefined,
    pager: { ...pager, next: next && identify(next), hasEarlier: stated?.hasEarlier || pager.hasEarlier },
    scroll: elements[0] && scrollOf(elements),
    loading: hasPlaceholders || (isStuck && (lines.some(saysLoading) || showsSpinner())),
    wall: wall?.layers.some((layer) => layer.contains(elements[0] ?? null)) ? undefined : wall?.wall,
  };
}

export function readList(request: ListRequest): ListPart {
  if (request.collection && latest.collection !== request.collection) latest = new Given(request.collection);
  const given = request.collection ? latest : new Given();
  const found = find(request, given);
  if (!('kind' in found)) {
    const pageText = new PageText();
    const loading = document.readyState === 'loading' || pageText.linesOf().some(saysLoading) || showsSpinner();
    return { ...found, pager: {}, loading, wall: findOverlay(pageText)?.wall ?? pageWall(pageText, false) };
  }
  const { kind, score, rows, unread, missingColumns } = found;
  return { kind, score, rows, unread, missingColumns, pager: {}, ...surroundings(found) };
}
