// Rewrites changes whose plain lines would hide the point: an edit deep in a long text, and a move.

import { safeLine } from '../dom/masking/secrets';
import { excerpt } from '../dom/text/excerpt';
import { textItem } from '../snapshot/describe';
import { type ItemLine, type LineChange, remark } from './redrawn';

/** A difference this far into a text would be cut off, or lost in it. */
const DEEP = 110;
const LONG_TEXT = 400;

const textOf = ({ line }: LineChange): string => line.wholeText ?? line.item.text;

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function sharedEnd(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a.at(-1 - length) === b.at(-1 - length)) length++;
  return length;
}

/** Shows two versions of a long text around the place where they differ. */
export function withExcerpts(found: LineChange[]): LineChange[] {
  const long = found.filter((change) => textOf(change).length > DEEP).slice(0, 100);
  const rewritten = new Map<LineChange, LineChange>();
  for (const now of long.filter(({ added }) => added)) {
    const start = textOf(now).slice(0, DEEP);
    const old = long.find((each) => !each.added && !rewritten.has(each) && textOf(each).startsWith(start));
    if (!old || textOf(old) === textOf(now) || Math.max(textOf(old).length, textOf(now).length) <= LONG_TEXT) continue;
    const [from, rest] = [sharedStart(textOf(old), textOf(now)), sharedEnd(textOf(old), textOf(now))];
    for (const change of [old, now]) {
      const text = excerpt(textOf(change), from, Math.max(from, textOf(change).length - rest));
      rewritten.set(change, { ...change, line: { ...change.line, item: { ...change.line.item, text } } });
    }
  }
  return found.map((change) => rewritten.get(change) ?? change);
}

/** The heading above each changed line, among the headings that have not changed. */
function headingsAbove(lines: ItemLine[], changed: Set<ItemLine>): Map<ItemLine, string> {
  const above = new Map<ItemLine, string>();
  let heading = '';
  for (const line of lines) {
    if (changed.has(line)) above.set(line, heading);
    else if (line.item.role === 'heading') heading = line.item.name;
  }
  return above;
}

/** After lines that have moved under another heading, as a card does on a board, says which. */
export function withDestinations(found: LineChange[], before: ItemLine[], after: ItemLine[]): LineChange[] {
  const removed = Map.groupBy(
    found.flatMap(({ line, added }) => (added ? [] : line)),
    (line) => line.key,
  );
  const isMove = ({ line, added }: LineChange): boolean => added && removed.get(line.key)?.length === 1;
  if (!found.some(isMove)) return found;
  const changed = new Set(found.map(({ line }) => line));
  const [was, is] = [headingsAbove(before, changed), headingsAbove(after, changed)];
  const destinationOf = (change?: LineChange): string | undefined => {
    const old = change && isMove(change) ? removed.get(change.line.key)?.[0] : undefined;
    const heading = change && is.get(change.line);
    return old && heading !== was.get(old) ? heading : undefined;
  };
  return found.flatMap((change, index) => {
    const heading = destinationOf(change);
    if (!heading || heading === destinationOf(found[index + 1])) return change;
    return [change, remark(textItem(change.line.item.source, safeLine(heading), 'moved under'))];
  });
}
