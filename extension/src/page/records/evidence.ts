// Gathers the facts about one list that weigh.ts judges.
import { priceIn } from '../dom/text/prices';
import { attribute } from '../dom/text/words';
import { isHeading, isLink, isLinkedHeading, isMarked } from './groups';
import { type Item, type ItemSearch, MAX_PARTS } from './item';
import { RESULT_HINTS } from './labels-and-hints';
import { encloses, hintsIn, type PageText, type Part, partsUnder } from './page-text';
import { placeOf } from './sections';
import { hasHeadings, tableOf } from './tables';
import { widthOf } from './titles';
import type { ListEvidence } from './weigh';

/** A list is judged by so many of its items. */
const SAMPLE = 24;

function factsOf(item: Item, pageText: PageText) {
  const parts = item.parts.flatMap((part) =>
    partsUnder(part)
      .take(2 * MAX_PARTS)
      .toArray(),
  );
  const links = parts.filter((part) => part.end > part.start && isLink(part));
  const headings = parts.filter(isLinkedHeading);
  const longest = links.slice(0, 8).toSorted((a, b) => pageText.sizeOf(b) - pageText.sizeOf(a))[0];
  const lead = pageText.textOf(headings[0] ?? longest ?? parts.find(isHeading) ?? item);
  const text = pageText.textOf(item);
  const size = Math.max(pageText.sizeOf(item), 1);
  const linkSize = links.reduce((sum, link) => sum + pageText.sizeOf(link), 0);
  const addresses = new Set(links.map(({ element }) => attribute(element, 'href')));
  const peers = headings.filter(({ element }) => element.localName === headings[0]?.element.localName);
  return {
    lead,
    text,
    size: (size * widthOf(text)) / Math.max(text.length, 1),
    isLinked: parts.some(isLink) || item.parts[0].element.closest('a[href]') !== null,
    isHeaded: headings.length > 0,
    hasDetails: item.end - item.start > 1 && text.length > lead.length + 3,
    hasPicture: parts.some(({ element }) => element.localName === 'img'),
    hasPrice: priceIn(text) !== undefined,
    isMenu: addresses.size >= 4 && linkSize > 0.85 * size && widthOf(lead) < 28,
    isSection: peers.length > 1,
  };
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? 0;
}

/** True for a narrow column at the edge of the window. Without style sheets there is none. */
function isInMargin(parts: Part[]): boolean {
  const boxes = parts.map(({ element }) => element.getBoundingClientRect());
  const [left, right] = [Math.min(...boxes.map((box) => box.left)), Math.max(...boxes.map((box) => box.right))];
  const fillsColumn = parts.every((part) => part.isBlock && part.element.localName !== 'tr');
  return fillsColumn && (right < 0.3 * innerWidth || left > 0.62 * innerWidth);
}

export function evidenceOf(items: Item[], regularity: number, { pageText, like, others }: ItemSearch): ListEvidence {
  const step = Math.ceil(items.length / SAMPLE);
  const sample = items.filter((_, index) => index % step === 0);
  const facts = sample.map((item) => factsOf(item, pageText));
  const heads = sample.map((item) => item.parts[0]);
  const places = heads.map((part) => placeOf(part, pageText));
  const share = <T>(all: T[], holds: (each: T) => boolean): number => all.filter(holds).length / all.length;
  const first = heads[0] as Part;
  const table = tableOf(first.element);
  return {
    count: items.length,
    regularity,
    size: median(facts.map(({ size }) => size)),
    titleSize: median(facts.map(({ lead }) => widthOf(lead))),
    distinct: new Set(facts.map(({ text }) => text)).size / facts.length,
    matching: share(items, (item) => item.mentions),
    fresh: share(items, (item) => pageText.isFresh(item)),
    linked: share(facts, (each) => each.isLinked),
    headed: share(facts, (each) => each.isHeaded),
    detailed: share(facts, (each) => each.hasDetails),
    pictured: share(facts, (each) => each.hasPicture),
    priced: share(facts, (each) => each.hasPrice),
    menus: share(facts, (each) => each.isMenu),
    sections: share(facts, (each) => each.isSection),
    aside: share(places, (place) => place.isAside),
    recommended: share(sample, (item) => !item.mentions && others.some((section) => encloses(section, item))),
    main: share(places, (place) => place.isMain),
    carousel: share(places, (place) => place.isCarousel),
    inResults: share(places, (place) => place.isResults),
    isCalledResult: RESULT_HINTS.test(hintsIn(first)),
    isMarked: isMarked(first),
    isBlock: first.isBlock || first.children.some((child) => child.isBlock),
    isRows: table !== undefined && (table.localName !== 'table' || hasHeadings(table)),
    inChrome: first.zone === 'chrome',
    inMargin: first.zone === 'content' && isInMargin(heads),
    isKnown: like !== undefined,
  };
}
