// Finds each item's title. The items are read side by side, because what they all repeat is no title.
import { closest } from '../dom/flat-tree';
import { priceIn } from '../dom/text/prices';
import { attribute, plainWords } from '../dom/text/words';
import { dateIn } from './dates-and-places';
import { isHeading, isLink, kindOf } from './groups';
import { type Item, type ItemSearch, MAX_PARTS, partsOf } from './item';
import {
  ACTION_HINTS,
  BADGE_HINTS,
  BYLINE_HINTS,
  HIGHLIGHT_HINTS,
  namesTitle,
  PERSON,
  SUMMARY_HINTS,
  saysBadge,
  saysSponsored,
  TITLE_HINTS,
  UNSEEN_HINTS,
} from './labels-and-hints';
import { encloses, hintsIn, type PageText, type Part, type Run, type Span } from './page-text';
import { CELLS, columnOf, hasHeadings, tableOf } from './tables';
import { weighTitle } from './weigh';

const EMPHASIS = 'mark,em,b,strong,font,u';
const MAX_LINES = 16;
const WIDE = /[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/g;
const ADDRESS = /^(https?:\/\/|www\.)\S+( ?[›>].*)?$|^[\w.-]+\.[a-z]{2,} ?[›>]/;
/** Marks that decorate a title, at its start or its end. */
const SIGNS = /^(?:[\s•·›»▸▶►→★☆|¶]|[#§>*–—-]\s)+|(?:[\s•·▸▶►→↗|¶]|\s[#§>–—-]|(?<![«‹].*)[›»])+$/g;

export interface Title extends Span {
  text: string;
  link?: Element;
}

/** A text that may be the title. */
interface Option extends Span {
  text: string;
  /** The parts that hold all of it, the innermost first, up to the item. */
  holders: Part[];
  /** Names its position in the item, so that the same one is found in the others. */
  slot: string;
  score: number;
}

/** A text's length in Latin characters: one Chinese, Japanese or Korean character says as much as two or three. */
export function widthOf(text: string): number {
  return text.length + 1.5 * (text.match(WIDE)?.length ?? 0);
}

function isValue(text: string): boolean {
  if (ADDRESS.test(text) || saysSponsored(text)) return true;
  if (text.length > 50) return false;
  const rest = text.replace(priceIn(text) ?? '', '').replace(dateIn(text) ?? '', '');
  const isTime = /\d:\d\d/.test(rest) && rest.length < 22;
  return isTime || !(rest === text ? /\p{L}{2}|\p{Lo}|^\p{L}/u : /\p{L}{5}|\p{Lo}{2}/u).test(rest);
}

function isCalledTitle(part: Part): boolean {
  const hints = hintsIn(part);
  return (
    (TITLE_HINTS.test(hints) && !/ sub ?title /.test(hints)) ||
    /^(name|headline)$/.test(attribute(part.element, 'itemprop')) ||
    namesTitle(columnOf(part.element))
  );
}

function isHighlight(part: Part): boolean {
  return part.element.matches(EMPHASIS) || HIGHLIGHT_HINTS.test(hintsIn(part));
}

/** The parts around a span's first run that hold all of it, up to the item's own. */
function holdersOf(span: Span, item: Item, pageText: PageText): Part[] {
  const holders: Part[] = [];
  for (let part = pageText.runs[span.start]?.part; part; part = part.parent) {
    if (encloses(part, span)) holders.push(part);
    if (item.parts.includes(part)) break;
  }
  return holders;
}

class TitleFinder {
  private readonly pageText: PageText;
  /** For the text of each run, the number of items that have it. */
  private readonly runCounts: Map<string, number>;

  constructor(
    private readonly items: Item[],
    private readonly search: ItemSearch,
  ) {
    this.pageText = search.pageText;
    const { runs } = this.pageText;
    this.runCounts = countAcross(
      items.map(({ start, end }) => runs.slice(start, Math.min(end, start + MAX_PARTS)).map(({ text }) => text.trim())),
    );
  }

  titles(): Title[] {
    const options = this.items.map((item) => this.optionsOf(item));
    const counts = countAcross(options.map((own) => own.map(({ text }) => text)));
    for (const [index, item] of this.items.entries()) this.score(options[index] ?? [], item, counts);
    // Items are built alike, so the slot that wins in most of them settles the close calls in the rest.
    const best = (own: Option[], bonus: (option: Option) => number): Option | undefined =>
      own.toSorted((a, b) => b.score + bonus(b) - a.score - bonus(a))[0];
    const votes = countAcross(options.map((own) => [best(own, () => 0)?.slot ?? '']));
    return this.items.map((item, index) => {
      const chosen = best(options[index] ?? [], ({ slot }) => (4 * (votes.get(slot) ?? 0)) / this.items.length);
      return chosen ? { ...chosen, link: this.linkOf(chosen, item) } : { start: item.start, end: item.start, text: '' };
    });
  }

  /** Each line of the item, and each link, heading and titled element that is not much more than a line. */
  private optionsOf(item: Item): Option[] {
    const { pageText } = this;
    const lines = pageText.linesOf({ start: item.start, end: Math.min(item.end, item.start + MAX_PARTS) });
    const marked = partsOf(item).filter((part) => {
      const lineCount = lines.filter((line) => line.start < part.end && part.start < line.end).length;
      if (isHeading(part)) return lineCount > 0 && lineCount <= 3;
      // A link may wrap a whole card, and without style sheets the card's pieces run together in one line.
      return (
        lineCount === 1 &&
        (isLink(part) || isCalledTitle(part) || part.element.matches('a,[role=cell],[role=gridcell]'))
      );
    });
    const options = new Map<string, Option>();
    for (const whole of [...marked, ...lines.slice(0, MAX_LINES)]) {
      const span = this.withoutBadges(whole);
      const key = `${span.start}-${span.end}`;
      if (options.has(key)) continue;
      const holders = holdersOf(span, item, pageText);
      const named = holders.filter((part) => !isHighlight(part) && !item.parts.includes(part));
      const cell = holders.find(({ element }) => element instanceof HTMLTableCellElement)?.element as
        | HTMLTableCellElement
        | undefined;
      const slot = `${cell?.cellIndex} ${named.slice(0, 3).map(kindOf)}`;
      const text = pageText.textOf(span);
      options.set(key, { ...span, text: text.replace(SIGNS, '') || text, holders, slot, score: 0 });
    }
    // Alike siblings, such as a card's plain lines, are told apart by their order.
    for (const same of Map.groupBy(options.values(), ({ slot }) => slot).values())
      for (const [index, option] of same.entries()) option.slot += index;
    return [...options.values()];
  }

  /** Drops the badges, signs and controls at either end of a text. */
  private withoutBadges(whole: Span): Span {
    const { pageText } = this;
    let { start, end } = whole;
    const isBadge = (index: number, rest: Span): boolean => {
      const run = pageText.runs[index] as Run;
      const text = run.text.trim();
      const own: Part[] = [];
      for (
        let part: Part | undefined = run.part;
        part && part.start >= whole.start && part.end <= whole.end && !encloses(part, whole);
        part = part.parent
      )
        own.push(part);
      if (own.length === 0 || isValue(pageText.textOf(rest))) return false;
      if (own.some((part) => UNSEEN_HINTS.test(hintsIn(part)) || part.element.matches('button,[role=button]')))
        return true;
      if (this.search.mentions(text) || run.part.element.matches(`${EMPHASIS},code,sub`)) return false;
      if (saysBadge(text)) return true;
      // With no query to go by, a word of the page's own title may be a highlighted match.
      if (
        own.some((part) => isHighlight(part) && part.end - part.start === 1) ||
        (text.length > 1 && plainWords(document.title).includes(plainWords(text)))
      )
        return false;
      if (/^[^\p{L}\p{N}()[\]"'“”?!.+]+$|^\[.{1,12}\]$/u.test(text) || saysSponsored(text)) return true;
      if (text.length > 40 || own.some((part) => isLink(part) && pageText.sizeOf(part) > pageText.sizeOf(rest)))
        return false;
      const isCommon = (this.runCounts.get(text) ?? 0) >= Math.max(3, this.items.length / 2);
      return (
        (isCommon && /\p{L}/u.test(text)) ||
        own.some((part) => BADGE_HINTS.test(hintsIn(part)) && pageText.sizeOf(part) < 25 && !isCalledTitle(part))
      );
    };
    while (end - start > 1 && isBadge(end - 1, { start, end: end - 1 })) end--;
    while (end - start > 1 && isBadge(start, { start: start + 1, end })) start++;
    return { start, end };
  }

  private score(options: Option[], item: Item, counts: Map<string, number>): void {
    const { pageText, search, items } = this;
    const [{ element }] = item.parts;
    const addresses = [...element.querySelectorAll('a[href]')].slice(0, 40).map((link) => attribute(link, 'href'));
    const pictures = [...element.querySelectorAll('img[alt]')]
      .slice(0, 4)
      .map((image) => plainWords(attribute(image, 'alt')));
    const sizeOf = (part: Part | undefined): number =>
      Number.parseFloat(getComputedStyle(part?.element ?? element).fontSize) || 16;
    const itemSize = sizeOf(item.parts[0]);
    const lines = [...new Set(options.map(({ start }) => pageText.runs[start]?.line ?? 0))].sort((a, b) => a - b);
    const inner = ({ holders }: Option): Part[] =>
      holders.filter((part) => !item.parts.includes(part) || isLink(part) || isHeading(part));
    const near = (option: Option): Part[] =>
      inner(option).filter((part) => pageText.sizeOf(part) <= 2 * option.text.length + 40);
    const titled = options.filter((option) =>
      near(option).some((part) => isHeading(part) || (isCalledTitle(part) && encloses(option, part))),
    );
    for (const option of options) {
      const { text, holders } = option;
      const around = near(option);
      const says = (hints: RegExp): boolean => around.slice(0, 3).some((part) => hints.test(hintsIn(part)));
      const link = holders.find(isLink)?.element ?? closest(element, 'a[href]');
      const address = attribute(link, 'href');
      const isTitle = around.some(isCalledTitle);
      option.score = weighTitle({
        width: widthOf(text),
        position: lines.indexOf(pageText.runs[option.start]?.line ?? 0),
        repeated:
          Math.min((((counts.get(text) ?? 1) - 1) / Math.max(items.length - 1, 1)) * 1.5, 1) *
          (search.mentions(text) ? 0.3 : 1),
        enlarged: sizeOf(holders[0]) / itemSize - 1,
        isHeading: inner(option).some(isHeading),
        isCalledTitle: isTitle,
        isCalledByline:
          says(BYLINE_HINTS) ||
          around.some(
            (part) =>
              part.element.matches('cite,time,address,[rel~=author],[rel~=tag]') ||
              PERSON.test(plainWords(columnOf(part.element))),
          ),
        isCalledSummary: !isTitle && says(SUMMARY_HINTS),
        isLinked: link !== undefined,
        sharesAddress: address !== '' && addresses.filter((other) => other === address).length > 1,
        namesPicture: text.length > 8 && pictures.includes(plainWords(text)),
        mentions: search.mentions(text),
        isValue: isValue(text),
        isControl:
          says(ACTION_HINTS) || says(UNSEEN_HINTS) || around.some((part) => part.element.matches('button,label')),
        holdsTitle: titled.some((other) => other !== option && encloses(option, other) && !isValue(other.text)),
      });
    }
  }

  /** The link around or inside the title, or else the item's first. */
  private linkOf(title: Option, item: Item): Element | undefined {
    const [{ element }] = item.parts;
    const table = tableOf(element);
    const isData = table !== undefined && hasHeadings(table);
    // In a table, a link under no heading is a row action.
    const links = partsOf(item).filter(
      (part) => isLink(part) && (!isData || columnOf(closest(part.element, CELLS) ?? element)),
    );
    const own = title.holders.find(isLink) ?? links.find((link) => encloses(title, link)) ?? links[0];
    if (own || isData) return own?.element;
    return closest(element, 'a[href]') ?? element.querySelector('a[href]:not([href="#"])') ?? undefined;
  }
}

/** For each text, the number of lists that have it. */
function countAcross(lists: string[][]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of lists.flatMap((list) => [...new Set(list)])) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

export function titlesOf(items: Item[], search: ItemSearch): Title[] {
  return new TitleFinder(items, search).titles();
}
