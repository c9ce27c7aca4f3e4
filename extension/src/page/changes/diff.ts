// Compares two lists of lines, each of which comes from a node.
import { bisect } from '../dom/bisect';

export interface Line {
  source: object;
  key: string;
  /** A line with a ref is the same line only if it comes from the same node. */
  isBoundToSource: boolean;
}

/** The positions of a longest increasing run of values, skipping negative ones. */
function longestRun(values: number[]): Set<number> {
  const ends: number[] = [];
  const previous: number[] = [];
  for (const [position, value] of values.entries()) {
    if (value < 0) continue;
    const low = bisect(ends.length, (index) => (values[ends[index] ?? 0] ?? 0) < value);
    previous[position] = ends[low - 1] ?? -1;
    ends[low] = position;
  }
  const run = new Set<number>();
  for (let position = ends.at(-1) ?? -1; position >= 0; position = previous[position] ?? -1) run.add(position);
  return run;
}

function match(before: Line[], after: Line[]): number[] {
  const bySource = new Map(before.map((line, index) => [line.source, index]));
  const matches = after.map((line) => {
    const index = bySource.get(line.source) ?? -1;
    return before[index]?.key === line.key ? index : -1;
  });
  const taken = new Set(matches);
  const free = Map.groupBy(
    [...before.keys()].filter((index) => !taken.has(index) && !before[index]?.isBoundToSource),
    (index) => before[index]?.key,
  );
  return matches.map((index, position) => (index >= 0 ? index : (free.get(after[position]?.key)?.shift() ?? -1)));
}

/** Drops the matches whose order contradicts that of the anchors, which are positions. */
function agreeingWith(anchors: Set<number>, matches: number[]): number[] {
  const ordered = [...anchors].sort((a, b) => a - b);
  return matches.map((value, position) => {
    const next = bisect(ordered.length, (index) => (ordered[index] ?? 0) < position);
    const [low = -1, high = Number.POSITIVE_INFINITY] = [
      matches[ordered[next - 1] ?? -1],
      matches[ordered[next] ?? -1],
    ];
    return value > low && value <= high ? value : -1;
  });
}

/**
 * The removed and added lines, in the page's order. A line that moved is both. When two lines swap, either may be
 * said to have moved: those that pass the first test in stayed are kept in place first, and so on.
 */
export function difference<L extends Line>(
  before: L[],
  after: L[],
  stayed: ((line: L) => boolean)[] = [],
): { line: L; added: boolean }[] {
  let matches = match(before, after);
  let kept = longestRun(matches);
  if (matches.some((index, position) => index >= 0 && !kept.has(position))) {
    for (const test of stayed) {
      const passed = matches.map((index, position) => (index >= 0 && test(after[position] as L) ? index : -1));
      matches = agreeingWith(longestRun(passed), matches);
    }
    kept = longestRun(matches);
  }
  const changes: { line: L; added: boolean }[] = [];
  let pending: L[] = [];
  let next = 0;
  const flush = (upTo: number): void => {
    for (const line of before.slice(next, upTo)) changes.push({ line, added: false });
    for (const line of pending) changes.push({ line, added: true });
    pending = [];
    next = upTo + 1;
  };
  for (const [position, line] of after.entries()) {
    if (kept.has(position)) flush(matches[position] ?? 0);
    else pending.push(line);
  }
  flush(before.length);
  return changes;
}
