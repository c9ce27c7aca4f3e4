// Reads the rows of a table or an ARIA grid as cells under their headings.
import type { LabelledValue } from '../../shared/protocol';
import { closest, collapseSpace, isField, parentOf, queryAll, renderedText } from '../dom/flat-tree';
import { shownValueOf } from '../dom/masking/secrets';
import { attribute, hintsOf } from '../dom/text/words';
import { isRendered } from '../dom/visibility';
import { UNSEEN_HINTS } from './labels-and-hints';
import { PageText } from './page-text';

export const TABLES = 'table,[role=table],[role=grid],[role=treegrid]';
const ROWS = 'tr,[role=row]';
export const CELLS = 'td,th,[role=cell],[role=gridcell],[role=rowheader],[role=columnheader]';
const MAX_COLUMNS = 200;
const SORT_SIGNS = /[▲▼△▽▴▾↑↓⇅↕\ue000-\uf8ff]/g;

/** The table or grid of which an element is a row. */
export function tableOf(row: Element): Element | undefined {
  const table = row.matches(ROWS) ? closest(row, TABLES) : undefined;
  // A grid may lay its headings and its rows out as two tables.
  const outer = table?.matches('[role=presentation],[role=none]') && closest(table, '[role=grid],[role=treegrid]');
  return outer || table;
}

function rowsIn(table: Element): Element[] {
  if (table instanceof HTMLTableElement) return [...table.rows];
  return queryAll(ROWS, table).filter((row) => closest(row, '[role=table],[role=grid],[role=treegrid]') === table);
}

function cellsOf(row: Element): Element[] {
  if (row instanceof HTMLTableRowElement) return [...row.cells];
  return queryAll(CELLS, row).filter((cell) => closest(cell, ROWS) === row);
}

export function isHeadingRow(row: Element): boolean {
  if (row.parentElement?.localName === 'thead') return true;
  const isHeading = (cell: Element): boolean => cell.matches('th:not([scope=row]),[role=columnheader]');
  const cells = cellsOf(row);
  return cells.some(isHeading) && cells.every((cell) => isHeading(cell) || !cell.textContent.trim());
}

/** The rows that hold data, in the order in which the grid numbers them. */
export function bodyRowsOf(table: Element): Element[] {
  const rows = rowsIn(table).filter(
    (row) => row.parentElement?.localName !== 'tfoot' && !isHeadingRow(row) && isRendered(row),
  );
  return rows.sort((a, b) => rowIndexOf(a) - rowIndexOf(b));
}

/** The row's place in the whole grid, from 1, or 0 if the grid does not say. */
export function rowIndexOf(row: Element): number {
  return Number(attribute(row, 'aria-rowindex')) || 0;
}

function spanOf(cell: Element, axis: 'col' | 'row'): number {
  return Math.min(Number(attribute(cell, `${axis}span`) || attribute(cell, `aria-${axis}span`)) || 1, MAX_COLUMNS);
}

/** Puts each cell in every column and row that it spans. Rows with one index, as pinned columns make, are one row. */
function layOut(rows: Element[]): Map<Element, (Element | undefined)[]> {
  const grid = new Map<Element, (Element | undefined)[]>();
  let cells: (Element | undefined)[] = [];
  const reaching: { cell: Element; until: number }[] = [];
  for (const [y, row] of rows.entries()) {
    const previous = rows[y - 1];
    if (!previous || !rowIndexOf(row) || rowIndexOf(row) !== rowIndexOf(previous)) {
      cells = reaching.map(({ cell, until }) => (until > y ? cell : undefined));
      grid.set(row, cells);
    }
    let x = 0;
    for (const cell of cellsOf(row)) {
      x = Math.max(Number(attribute(cell, 'aria-colindex')) - 1 || 0, x);
      while (cells[x]) x++;
      for (const end = Math.min(x + spanOf(cell, 'col'), MAX_COLUMNS); x < end; x++) {
        cells[x] = cell;
        if (spanOf(cell, 'row') > 1) reaching[x] = { cell, until: y + spanOf(cell, 'row') };
      }
    }
  }
  return grid;
}

/** A cell's words, without its row actions unless it has no others. */
function wordsOf(cell: Element): string {
  if (cell.childElementCount === 0 && !cell.shadowRoot) return collapseSpace(cell.textContent);
  const read = (skips?: (element: Element) => boolean): string =>
    new PageText({ root: cell, skips })
      .linesOf()
      .map(({ text }) => text)
      .join(' ');
  const isExtra = (element: Element): boolean => {
    const hints = element.hasAttribute('class') ? hintsOf(element) : '';
    return element.localName === 'button' || UNSEEN_HINTS.test(hints) || / (actions|sorting indicators?) /.test(hints);
  };
  return read(isExtra) || read();
}

/** A cell's words or, if it has none, those of its field or its picture. */
function textOf(cell: Element): string {
  const text = wordsOf(cell);
  if (text) return text;
  const field = cell.querySelector('input:not([type=hidden]),select,textarea');
  if (field instanceof HTMLInputElement && /checkbox|radio/.test(field.type)) return field.checked ? '[x]' : '[ ]';
  if (field && (isField(field) || field.localName === 'select')) return shownValueOf(field);
  const picture = cell.querySelector('img[alt],[role=img][aria-label]');
  return attribute(picture, 'alt') || attribute(picture, 'aria-label');
}

function headingText(cell: Element): string {
  const box = cell.querySelector('[type=checkbox]');
  // The label of the box that selects every row names no column, and neither does a picture on a control.
  if (
    !cell.textContent.trim() ||
    (box && isRendered(box) && cell.querySelector('label')?.textContent.trim() === cell.textContent.trim())
  )
    return '';
  // A narrow layout may hide the headings.
  return collapseSpace((isRendered(cell) ? wordsOf(cell) : cell.textContent).replace(SORT_SIGNS, ''));
}

/** A table that scrolls may have its headings in a table of their own, just before it. */
export function headingRowsOf(table: Element): Element[] {
  const rows = rowsIn(table);
  const firstBody = rows.findIndex((row) => !isHeadingRow(row));
  if (firstBody !== 0) return firstBody < 0 ? rows : rows.slice(0, firstBody);
  for (let around = parentOf(table), level = 0; around && level < 4; around = parentOf(around), level++) {
    const [first, second] = around.querySelectorAll('table');
    if (second !== table || !first) continue;
    const own = rowsIn(first);
    const fits =
      own.every(isHeadingRow) && own.some((row) => cellsOf(row).length === cellsOf(rows[0] as Element).length);
    return fits ? own : [];
  }
  return [];
}

function readHeadings(table: Element): string[] {
  const levels = [...layOut(headingRowsOf(table).slice(0, 4)).values()];
  // A row that is one cell is the table's caption.
  const named = levels.filter((level) => new Set(level).size > 1 || level.length === 1);
  return Array.from({ length: Math.max(0, ...levels.map(({ length }) => length)) }, (_, x) =>
    [...new Set(named.flatMap((level) => level[x] ?? []).map(headingText))].filter(Boolean).join(' '),
  );
}

/** A layout that draws each row as a card may keep the headings of its columns, hidden and out of step. */
function fitsRows(table: Element, headings: string[]): boolean {
  if (headings.filter(Boolean).length < Math.min(Math.max(headings.length, 1), 2)) return false;
  if (headingRowsOf(table).some(isRendered)) return true;
  const [cells = []] = layOut(bodyRowsOf(table).slice(0, 1)).values();
  return (
    cells.length === 0 ||
    cells.filter((cell, x) => cell?.textContent.trim() && headings[x]).length > Math.max(cells.length / 2, 1)
  );
}

let knownHeads: WeakMap<Element, { headings: string[]; fitsRows: boolean }> | undefined;

function forgetHeads(): void {
  knownHeads = undefined;
}

/** Every cell asks for its heading, so a table's are kept until the running task ends. */
function headOf(table: Element) {
  if (!knownHeads) queueMicrotask(forgetHeads);
  knownHeads ??= new WeakMap();
  let head = knownHeads.get(table);
  if (!head) {
    const headings = readHeadings(table);
    head = { headings, fitsRows: fitsRows(table, headings) };
    knownHeads.set(table, head);
  }
  return head;
}

/** The heading of each column, or an empty text. */
export function headingsOf(table: Element): string[] {
  return headOf(table).headings;
}

/** True when headings name the rows' cells. One heading alone is more likely a caption. */
export function hasHeadings(table: Element): boolean {
  return headOf(table).fitsRows;
}

/** The heading above an element that is a cell. */
export function columnOf(cell: Element): string {
  const row = cell.matches(CELLS) ? closest(cell, ROWS) : undefined;
  const table = row && tableOf(row);
  if (!table || !hasHeadings(table)) return '';
  return headingsOf(table)[[...layOut([row]).values()][0]?.indexOf(cell) ?? -1] ?? '';
}

/** True for a cell that is only links, buttons and boxes which its neighbour has too, such as "Edit". */
function isActions(cell: Element, neighbour: Element | undefined): boolean {
  const bare = (element: Element): string => renderedText(element).replace(/[^\p{L}\p{N}]/gu, '');
  const text = bare(cell);
  const isControls = text.length <= [...cell.querySelectorAll('a,button,label')].map(bare).join('').length;
  const isSelector = cell.querySelector('[type=checkbox],[type=radio]') !== null;
  return isControls && (isSelector || !neighbour || bare(neighbour) === text);
}

/** A name for each column, each one different. */
function namesOf(headings: string[], width: number): string[] {
  const names: string[] = [];
  for (let x = 0; x < width; x++) {
    const base = headings[x] || `Column ${x + 1}`;
    let name = base;
    for (let copy = 2; names.includes(name); copy++) name = `${base} ${copy}`;
    names.push(name);
  }
  return names;
}

/** The rows that hold data, and the cells of those that are wanted. A row that heads a group, or says "No data", is one cell. */
export function readRows(table: Element, rows: Element[], wanted: (row: Element) => boolean = () => true) {
  const headings = headingsOf(table);
  const grid = [...layOut(rows)];
  const width = grid.reduce((most, [, cells]) => Math.max(most, cells.length), headings.length);
  const names = namesOf(headings, width);
  const data = grid.filter(([, cells]) => width === 1 || new Set(cells).size > 1);
  const read = new Map<Element, LabelledValue[]>();
  for (const [y, [row, cells]] of data.entries()) {
    if (!wanted(row)) continue;
    const neighbours = (data[y + 1] ?? data[y - 1])?.[1];
    const fields = names.flatMap((name, x) => {
      const cell = cells[x];
      if (!cell || !isRendered(cell) || (!headings[x] && isActions(cell, neighbours?.[x]))) return [];
      return { name, value: textOf(cell) };
    });
    read.set(row, fields);
  }
  return { data: data.map(([row]) => row), cells: read };
}
