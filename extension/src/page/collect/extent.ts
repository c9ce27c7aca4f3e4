// Measures how much of a list the page has drawn: by the totals that it states, and the room that it keeps empty.
import type { ListScroll, PartialTable } from '../../shared/protocol';
import { closest, parentOf, selfAndAncestors } from '../dom/flat-tree';
import { attribute } from '../dom/text/words';
import { canScroll, queryVisible } from '../dom/visibility';
import type { Line } from '../records/page-text';
import { bodyRowsOf, headingRowsOf, rowIndexOf, TABLES, tableOf } from '../records/tables';
import { elementOf, untiedRef } from '../targets/refs';

const NUMBER = String.raw`(\d{1,3}(?:[,.\u00a0\u202f ]\d{3})+|\d+)`;
/** "1–25 of 300", "(1-25/60)", "Showing rows 0 - 24 (300 total)". */
const RANGE = new RegExp(String.raw`${NUMBER} ?(?:[-–—~]|\p{L}{1,3} ) ?${NUMBER}[^\d]{1,16}${NUMBER}`, 'u');
/** "Showing 20 of 300". */
const SHARE = new RegExp(`${NUMBER} (?:of|von|sur|de|di|van|av|z|из) ${NUMBER}`);

export interface Stated {
  total: number;
  hasEarlier: boolean;
}

/** The total in a line that counts exactly the rows that are shown. */
export function statedIn(text: string, shown: number): Stated | undefined {
  const numbers = (pattern: RegExp): number[] =>
    pattern
      .exec(text)
      ?.slice(1)
      .map((each) => Number(each.replace(/\D/g, ''))) ?? [];
  const [first = 0, last = -2, total = 0] = numbers(RANGE);
  if (last - first + 1 === shown && total >= last) return { total, hasEarlier: first > 1 };
  const [part, whole = 0] = numbers(SHARE);
  return part === shown && whole >= shown && shown > 5 && !/page|seite/i.test(text)
    ? { total: whole, hasEarlier: false }
    : undefined;
}

export function statedAmong(lines: Line[], shown: number): Stated | undefined {
  return lines
    .values()
    .flatMap(({ text }) => (text.length < 200 && /\d/.test(text) ? [statedIn(text, shown)] : []))
    .find(Boolean);
}

/** The length that ARIA gives the list of a row, or 0. With atLeast, headings that have no index are taken to be counted. */
export function declaredTotal(row: Element, atLeast = true): number {
  const table = tableOf(row);
  const grid = table && closest(table, '[aria-rowcount]');
  if (!table || !grid) return Math.max(Number(attribute(row, 'aria-setsize')) || 0, 0);
  // The count includes the rows of headings, if the grid numbers them.
  const headings = new Set(
    headingRowsOf(table)
      .map(rowIndexOf)
      .filter((index) => index > 0 || atLeast),
  ).size;
  return Math.max((Number(attribute(grid, 'aria-rowcount')) || 0) - headings, 0);
}

/** The nearest element around all the rows. */
function containerOf(rows: Element[]): Element {
  const [first, last] = [rows[0] as Element, rows.at(-1) as Element];
  const around = new Set(selfAndAncestors(last).drop(1));
  return selfAndAncestors(first).find((each) => around.has(each)) ?? document.documentElement;
}

/** A virtual list draws a window's worth of rows, and few enough to measure each. */
const MAX_VIRTUAL_ROWS = 400;

function measureScroll(rows: Element[]): Omit<ListScroll, 'ref'> & { inside: Element } {
  const page = document.scrollingElement ?? document.documentElement;
  const container = containerOf(rows);
  const pane = selfAndAncestors(container).find((each) => canScroll(each, false)) ?? page;
  const paneTop = pane === page ? 0 : pane.getBoundingClientRect().top + pane.clientTop;
  const measured = rows.length > MAX_VIRTUAL_ROWS ? [rows[0] as Element, rows.at(-1) as Element] : rows;
  const boxes = measured.map((row) => row.getBoundingClientRect());
  const [top, bottom] = [Math.min(...boxes.map((box) => box.top)), Math.max(...boxes.map((box) => box.bottom))];
  const rowHeight = Math.max(...boxes.map((box) => box.height), 1);

  // The room of the list is the outermost element that has little more than the rows in it.
  let room = container;
  const size = rows.length > MAX_VIRTUAL_ROWS ? 0 : rows.reduce((sum, row) => sum + row.textContent.length, 0);
  const isRowsAlone = (element: Element): boolean => size > 0 && element.textContent.length <= 1.15 * size + 150;
  for (let outer = parentOf(room); outer && room !== pane && isRowsAlone(outer); outer = parentOf(room)) room = outer;
  const roomTop = room === pane ? paneTop - pane.scrollTop : room.getBoundingClientRect().top;
  const roomBottom = roomTop + (room === pane ? pane.scrollHeight : room.getBoundingClientRect().height);
  const [above, below] = [top - roomTop, roomBottom - bottom];
  const isDeclared = declaredTotal(rows[0] as Element) > rows.length;
  const isWindowed = isRowsAlone(room) && bottom - top > 0.6 * pane.clientHeight && above + below > pane.clientHeight;
  const isVirtual = (isDeclared || isWindowed) && canScroll(pane, false);

  const left = pane.scrollHeight - pane.clientHeight - pane.scrollTop;
  const undrawnBelow = isVirtual && below > rowHeight / 2 && left >= 2;
  // A virtual list can bring its last row to the top. Any other loads more when its end comes into view.
  const ahead = bottom - paneTop - (undrawnBelow ? rowHeight : pane.clientHeight / 2);
  return {
    inside: container,
    undrawnAbove:
      isVirtual && above > rowHeight / 2 && pane.scrollTop > 0 && top > paneTop - pane.scrollTop + rowHeight / 2,
    undrawnBelow,
    ahead: Math.max(Math.floor(Math.min(ahead, left)), 0),
    behind: bottom < paneTop ? Math.ceil(-ahead) : 0,
    atEnd: left < 2,
  };
}

export function scrollOf(rows: Element[]): ListScroll {
  const { inside, ...measures } = measureScroll(rows);
  return { ref: untiedRef(inside), ...measures };
}

/** The tables and grids that have more rows than they have drawn. */
export function partialTables(scope: string): PartialTable[] {
  const root = scope ? elementOf(scope) : undefined;
  const tables = [...(root?.matches(TABLES) ? [root] : []), ...queryVisible(TABLES, root)];
  return tables.slice(0, 50).flatMap((table) => {
    const rows = bodyRowsOf(table);
    if (!rows[0]) return [];
    const drawn = new Set(rows.map((row) => rowIndexOf(row) || row)).size;
    const total = declaredTotal(rows[0], false);
    const { undrawnAbove, undrawnBelow } = measureScroll(rows);
    return declaredTotal(rows[0]) > drawn || (total === 0 && (undrawnAbove || undrawnBelow)) ? { drawn, total } : [];
  });
}
