// One entry of a list, and what a search for entries works with.
import { type PageText, type Part, partsUnder, type Span } from './page-text';
import type { Section } from './sections';

/** Bounds the parts and the runs that are read of one item. */
export const MAX_PARTS = 200;

export interface Item extends Span {
  /** The item's element, and after it the siblings that belong to it. */
  parts: [Part, ...Part[]];
  mentions: boolean;
}

export interface ItemSearch {
  pageText: PageText;
  mentions: (text: string) => boolean;
  /** Which parts may be items. */
  admits: (part: Part) => boolean;
  /** The sections that are headed as something other than the hits. */
  others: Section[];
  /** With no query to go by, those sections count against a list but may hold it. */
  keepsOthers?: boolean;
  /** A selector for the items of the same list on an earlier page. Only that list is wanted. */
  like?: string;
}

/** The item's parts that have text. */
export function partsOf(item: Item): Part[] {
  return item.parts.flatMap((part) =>
    partsUnder(part)
      .filter(({ start, end }) => end > start)
      .take(MAX_PARTS)
      .toArray(),
  );
}
