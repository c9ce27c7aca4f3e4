// Tells the parts of a page that list something other than the hits: sidebars, menus, "You may also like".

import { MAIN } from '../dom/flat-tree';
import { OTHER_LIST, RESULTS, SEARCH } from '../dom/text/vocabulary';
import { plainWords, wordsIn } from '../dom/text/words';
import { ASIDE_HINTS, CAROUSEL_HINTS, RESULT_HINTS } from './labels-and-hints';
import { hintsIn, type PageText, type Part, type Span } from './page-text';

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

/** What the elements around a part say about it. */
export interface Place {
  isAside: boolean;
  isMain: boolean;
  isResults: boolean;
  isCarousel: boolean;
}

const NOWHERE: Place = { isAside: false, isMain: false, isResults: false, isCarousel: false };
const ASIDE_ROLES = '[role=complementary],[role=menu],[role=menubar],[role=toolbar],[role=tablist],[role=tree]';
const placesInside = new WeakMap<Part, Place>();

/** The nearest word counts, so results may lie in a menu, and a menu among results. */
function placeInside(part: Part, pageText: PageText): Place {
  const known = placesInside.get(part);
  if (known || !part.parent) return known ?? NOWHERE;
  const outer = placeInside(part.parent, pageText);
  const hints = hintsIn(part);
  const isMain = part.element.matches(`${MAIN},#main,#content`);
  const isResults = RESULT_HINTS.test(hints);
  // A class such as "with-sidebar" describes the page's layout, not the element.
  const isLayout = () =>
    / (has|with|no|without) /.test(hints) || pageText.sizeOf(part) > 0.7 * pageText.sizeOf(pageText.parts[0] as Part);
  const saysAside = !isMain && (part.element.matches(ASIDE_ROLES) || (ASIDE_HINTS.test(hints) && !isLayout()));
  const place = {
    isAside: saysAside || (outer.isAside && !isMain && !isResults),
    isMain: isMain || outer.isMain,
    isResults: !saysAside && (isResults || outer.isResults),
    isCarousel: outer.isCarousel || CAROUSEL_HINTS.test(hints),
  };
  placesInside.set(part, place);
  return place;
}

export function placeOf(part: Part, pageText: PageText): Place {
  return part.parent ? placeInside(part.parent, pageText) : NOWHERE;
}
