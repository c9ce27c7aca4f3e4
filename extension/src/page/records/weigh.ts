// Weighs the evidence that a list is a page's results, that a text is a record's title, and that a control turns the page.

/** What is known of a list. Unless a comment says otherwise, a number is the share of the items, from 0 to 1. */
export interface ListEvidence {
  /** The number of items. */
  count: number;
  /** The median width of an item's text, and of its heading or longest link, in Latin characters. */
  size: number;
  titleSize: number;
  regularity: number;
  distinct: number;
  /** Items that name the query, and items that the page did not show before the search. */
  matching: number;
  fresh: number;
  linked: number;
  /** Items with a linked heading, and items with more text than their title. */
  headed: number;
  detailed: number;
  pictured: number;
  priced: number;
  /** Items that are lists themselves: of short links, or of headed things. */
  menus: number;
  sections: number;
  aside: number;
  /** Items under a heading such as "You may also like". */
  recommended: number;
  main: number;
  carousel: number;
  inResults: number;
  isCalledResult: boolean;
  /** The markup says "item". */
  isMarked: boolean;
  isBlock: boolean;
  /** The items are the rows of a grid, or of a table with headings. */
  isRows: boolean;
  inChrome: boolean;
  inMargin: boolean;
  /** The same list was read on an earlier page. */
  isKnown: boolean;
}

type Feature = [value: number | boolean, weight: number];

const sum = (...features: Feature[]): number =>
  features.reduce((total, [value, weight]) => total + Number(value) * weight, 0);

/** How many times a value doubles from least, up to most. */
const doublings = (value: number, least: number, most: number): number =>
  Math.log2(Math.min(Math.max(value, least), most) / least);

function isRuledOut(list: ListEvidence): boolean {
  if (list.isKnown) return false;
  const isAside = list.inChrome || list.aside > 0.5;
  const isOneHit = list.linked > 0 && (list.isCalledResult || (list.matching > 0 && list.isMarked && list.size < 700));
  const isLone = list.count === 1 && !isOneHit && !(list.isRows && list.matching > 0);
  // Old text that happens to name the query is a menu, unless all of it does, as in a list that was narrowed.
  const isStale = list.fresh < 0.25 && ((isAside && !list.isRows) || list.matching < 1);
  const isSlight = list.size < (list.isRows ? 0 : list.linked > 0.5 && list.isBlock && list.count > 9 ? 5 : 8);
  // A tag that was never closed can put the whole page in its header or its menu.
  const isRich = list.count > 4 && list.size > 40 && list.detailed > 0.7 && list.headed + list.priced > 0.7;
  return isLone || isStale || (list.matching === 0 && (isSlight || (isAside && !isRich)));
}

/** Undefined for what cannot be results. Among the rest, the higher score is the better list. */
export function weighList(list: ListEvidence): number | undefined {
  if (isRuledOut(list)) return undefined;
  const substance = sum(
    // Past a page of results, length speaks for a menu as much as for a list.
    [doublings(list.count, 1, 10), 1.6],
    [doublings(list.count, 10, 40), 0.7],
    [doublings(list.size, 10, 240), 0.9],
    [doublings(list.size, 1500, 12_000), -1.5],
    [doublings(list.titleSize, 8, 32), 0.6],
    [list.linked, 2],
    [list.headed, 1.5],
    [list.detailed, 1],
    [list.pictured, 0.5],
    [list.priced, 1],
    [list.isRows, 2.5],
  );
  const form = sum(
    [list.regularity, 2],
    [list.distinct, 4],
    [list.isMarked, 0.7],
    [list.isBlock, 1],
    [list.menus, -4],
    [list.sections, -4],
  );
  const place = sum(
    [list.main, 1],
    [list.inResults, 1.5],
    [list.isCalledResult, 1],
    [list.inChrome, -5],
    [list.aside, -4],
    [list.recommended, -3],
    [list.inMargin, -2],
    [list.carousel, -2.5],
  );
  const query = sum([Math.min(list.matching / 0.7, 1), 4.5], [Math.max(list.fresh, list.matching), 4]);
  return substance + form + place + query;
}

/** What is known of one text in an item. */
export interface TitleEvidence {
  /** In Latin characters. */
  width: number;
  /** The number of the item's lines before it. */
  position: number;
  /** The share of the other items that have the very same text, as they have "Add to cart". */
  repeated: number;
  /** The size of its letters against the item's, less 1. */
  enlarged: number;
  isHeading: boolean;
  /** A class, a microdata name or its column's heading calls it a title. */
  isCalledTitle: boolean;
  isCalledByline: boolean;
  isCalledSummary: boolean;
  isLinked: boolean;
  /** It leads where the item's picture, or another of its links, leads. */
  sharesAddress: boolean;
  /** The picture's alternative text repeats it. */
  namesPicture: boolean;
  mentions: boolean;
  /** It is a price, a date, a number, an address or a word for an advertisement. */
  isValue: boolean;
  isControl: boolean;
  /** It holds a shorter text that is called a title. */
  holdsTitle: boolean;
}

export function weighTitle(text: TitleEvidence): number {
  return sum(
    [text.isHeading, 3.5],
    [text.isCalledTitle, 3],
    [text.isLinked, 3],
    [text.sharesAddress, 1],
    [text.namesPicture, 2],
    [text.mentions, 1.5],
    [Math.min(Math.max(text.enlarged, -0.3), 0.5), 3],
    [doublings(text.width, 4, 32), 0.8],
    [doublings(text.width, 110, 440), -1.5],
    [doublings(text.position + 1, 1, 16), -0.9],
    [text.repeated, -7],
    [text.isValue, -6],
    [text.isControl, -3],
    [text.isCalledByline, -2.5],
    [text.isCalledSummary, -2],
    [text.holdsTitle, -2],
  );
}

/** What is known of a control that may show more of a list. */
export interface NextEvidence {
  isRelNext: boolean;
  saysNext: boolean;
  /** Only its classes say so. */
  isCalledNext: boolean;
  isArrow: boolean;
  /** A double arrow, which leads to the last page where there is a single one too. */
  isDoubleArrow: boolean;
  /** It says "Show more", and stands just under the list. */
  showsMore: boolean;
  /** It shows the number after the current page's, or the dots that stand for it. */
  isNextNumber: boolean;
  inPager: boolean;
  /** Its address is this one with other parameters, or with a page number. */
  continuesAddress: boolean;
  leadsElsewhere: boolean;
  /** It names a chapter, a slide, a month or the last page. */
  turnsOther: boolean;
  /** It would send a form with fields to fill in, as the next step of a checkout does. */
  sendsForm: boolean;
  /** The list is in a dialog or a pop-up, and the control is not. */
  isBehind: boolean;
}

/** Zero for a control that does not show more of the list. Among those that do, the higher score is the surer. */
export function weighNext(control: NextEvidence): number {
  const sign = Math.max(
    sum([control.isRelNext, 4]),
    sum([control.saysNext, 3.5]),
    sum([control.showsMore, 3]),
    sum([control.isArrow, 2.5]),
    sum([control.isCalledNext, 1.7]),
    sum([control.isDoubleArrow, 1.2]),
    sum([control.isNextNumber, 2.1]),
  );
  const score = sum(
    [sign, 1],
    [control.inPager, 1],
    [control.continuesAddress, 1],
    [control.leadsElsewhere, -3.5],
    [control.turnsOther, -5],
    [control.sendsForm, -3],
    [control.isBehind, -9],
  );
  return sign > 0 && score >= 2 ? score : 0;
}
