// Finds the sections that list something other than the hits, such as "Recently viewed" and "You may also like".

import { plainWords, wordsIn } from '../dom/words';
import { OTHER_LIST, RESULTS, SEARCH } from '../search/vocabulary';
import type { PageText, Part, Span } from './page-text';

const HEADINGS = 'h2,h3,h4,h5,h6,[role=heading]';

export interface Section extends Span {
  /** True under a heading such as "Related searches", whose entries name the query as hits do. */
  listsQueries: boolean;
}

function rankOf({ element }: Part): number {
  return Number(/\d/.exec(element.localName)?.[0] ?? element.ariaLevel ?? 2);
}

/** From a heading to the next of its rank, within the smallest element that holds more than a "See all" beside it. */
function sectionUnder(heading: Part, headings: Part[]): Span {
  let holder = heading;
  while (holder.parent && holder.end - heading.end < 2) holder = holder.parent;
  const next = headings.find((other) => other.start >= heading.end && rankOf(other) <= rankOf(heading));
  return { start: heading.end, end: Math.min(holder.end, next?.start ?? holder.end) };
}

export function otherSections(pageText: PageText, mentions: (text: string) => boolean): Section[] {
  const headings = pageText.parts.filter((part) => part.end > part.start && part.element.matches(`h1,${HEADINGS}`));
  const headsOtherList = (heading: Part): boolean => {
    const { element } = heading;
    const text = pageText.textOf(heading);
    const words = plainWords(text);
    if (wordsIn(words).length > 8 || !OTHER_LIST.test(words) || RESULTS.test(words) || mentions(text)) return false;
    // A linked heading is an item's title, as in "Popular Mechanics".
    return element.matches(HEADINGS) && !element.closest('a') && !element.querySelector('a');
  };
  return headings.filter(headsOtherList).map((heading) => ({
    ...sectionUnder(heading, headings),
    listsQueries: SEARCH.test(plainWords(pageText.textOf(heading))),
  }));
}
