// Reads what a page says about a search besides its results: "12 results", "Nothing found", "Something went wrong".

import {
  CORRECTED,
  DENIAL,
  DID_YOU_MEAN,
  FAILURE,
  NO_THINGS_FOUND,
  NOTHING_FOUND,
  PROMPT,
  RESULTS,
  ZERO_COUNT,
} from '../dom/text/vocabulary';
import { plainWords } from '../dom/text/words';
import { type Line, lengthOf, type PageText, type Part } from '../records/page-text';
import { saysLoading } from './loading';

/** A longer line is prose, and no notice. */
const NOTICE_CHARS = 220;
/** New text beside the results is shown whole while there is no more of it than this. */
const SHOWN_CHARS = 400;
/** A line that only repeats what was typed. */
const ECHO = /^ ((you )?typ\w+ |(your )?search (for |terms? )?|(query|keywords?|filter) )?query ((x|clear|remove) )?$/;
/** "Results (0)", "Treffer: 0". */
const ENDS_IN_ZERO = /^\D{1,40} 0 $/;
const SOME_RESULTS =
  / [1-9]\d* (search )?(result|match|hit)|^ (search )?(results|matches|hits) (for query )?[1-9]\d* $/;

export interface Notices {
  mentions: boolean;
  announces: boolean;
  empty: boolean;
  /** The site says that it shows the results of another spelling. */
  corrected: boolean;
  failed: boolean;
  /** The number of characters in long lines. */
  prose: number;
  worthShowing: Line[];
}

/** True for a chip or a caption that only labels the query, such as "Keyword: cello ×". */
export function labelsQuery(text: string, query: string): boolean {
  const words = plainWords(text).replace(plainWords(query), ' query ');
  return words !== ' query ' && ECHO.test(words);
}

function saysNothingFound({ line, words }: { line: Line; words: string }): boolean {
  if (NOTHING_FOUND.test(words) || NO_THINGS_FOUND.test(words)) return true;
  // A basket and a facet count to zero too.
  const countsNone = ZERO_COUNT.test(words) || (RESULTS.test(words) && ENDS_IN_ZERO.test(words));
  return countsNone && line.part.zone !== 'chrome' && !line.part.element.closest('a,button,label,li');
}

/** True if the only new text is a short denial such as "No data to display", which a page draws where its rows were. */
export function standsInForList(fresh: Line[]): boolean {
  const denies = (words: string): boolean =>
    DENIAL.test(words) && !/connect|network|internet|access|permi|quer|term/.test(words);
  return lengthOf(fresh) <= NOTICE_CHARS && fresh.some(({ text }) => text.length < 60 && denies(plainWords(text)));
}

export function readNotices(lines: Line[], query: string, mentions: (text: string) => boolean): Notices {
  const prose = lines.filter((line) => line.text.length > NOTICE_CHARS);
  // The query itself may be "no results" or "loading".
  const shortLines = lines
    .filter((line) => line.text.length <= NOTICE_CHARS)
    .map((line) => ({
      line,
      words: query ? plainWords(line.text).replace(plainWords(query), ' query ') : plainWords(line.text),
    }));
  const informative = shortLines.filter(({ words }) => !PROMPT.test(words) && !ECHO.test(words));
  const naming = informative.filter(({ line }) => mentions(line.text));
  const announcing = informative.filter(
    ({ line, words }) => RESULTS.test(words) && (words.length < 40 || /\d| query /.test(words)) && !saysLoading(line),
  );
  // One tab may have "0 results" while another has some.
  const hasSome = shortLines.some(({ words }) => SOME_RESULTS.test(words));
  const empty = hasSome ? [] : shortLines.filter(saysNothingFound);
  const correcting = shortLines.filter(({ words }) => CORRECTED.test(words));
  const proposing = shortLines.filter(({ words }) => DID_YOU_MEAN.test(words));
  const isContent = (line: Line): boolean => line.part.zone !== 'chrome';
  const chief = [...new Set([...empty, ...correcting, ...proposing, ...announcing, ...naming])]
    .map(({ line }) => line)
    .filter(isContent);
  const all = lines.filter(isContent);
  return {
    mentions: naming.length > 0 || prose.some((line) => mentions(line.text)),
    announces: announcing.length > 0,
    empty: empty.length > 0,
    corrected: correcting.length > 0,
    failed: shortLines.some(({ words }) => FAILURE.test(words)),
    prose: lengthOf(prose.filter(isContent)),
    worthShowing: lengthOf(all) <= SHOWN_CHARS && all.length <= 8 ? all : chief.slice(0, 3),
  };
}

function blockOf(part: Part): Part {
  return part.isBlock || !part.parent ? part : blockOf(part.parent);
}

/** The small elements that hold the lines. */
export function blocksOf(lines: Line[], pageText: PageText): Element[] {
  const blocks = new Set(lines.map((line) => blockOf(line.part)));
  return [...blocks]
    .filter((block) => block.parent && pageText.sizeOf(block) <= SHOWN_CHARS)
    .map((block) => block.element);
}
