// Groups the parts of a page that repeat: siblings and cousins that are built alike.

import { attribute } from '../dom/text/words';
import { ITEM_HINTS } from './labels-and-hints';
import { hintsIn, type PageText, type Part, partsUnder } from './page-text';
import { placeOf } from './sections';

const ITEM_TAGS = 'li,tr,article,dt,[role=listitem],[role=row],[role=article],[role=option],[itemscope]';
const NEVER_ITEMS =
  'td,th,thead,tbody,dd,ul,ol,table,form,label,button,b,i,em,strong,mark,code,[role=cell],[role=gridcell]';
/** Classes that tell alike items apart. */
const STATES = /^(alt|read|unread|is-.*)$|(^|[-_])(odd|even|first|last|active|selected|focus(ed)?|hover)$/;

export function isLink(part: Part): boolean {
  return part.element.localName === 'a' && part.element.matches('[href]:not([href="#"],[href^="javascript:"])');
}

export function firstLink(part: Part): Part | undefined {
  return partsUnder(part).find((inner) => inner.end > inner.start && isLink(inner));
}

export function isHeading({ element }: Part): boolean {
  return /^h[1-6]$/.test(element.localName) || attribute(element, 'role') === 'heading';
}

/** True for a heading that is inside a link, or holds one. */
export function isLinkedHeading(part: Part): boolean {
  if (part.end === part.start || !isHeading(part)) return false;
  return firstLink(part) !== undefined || part.element.closest('a[href]') !== null;
}

/** The classes that may say what kind of thing an element is, or one empty name. */
function classesOf(element: Element): string[] {
  const names = attribute(element, 'class')
    .replace(/\d+/g, '')
    .split(/\s+/)
    .filter((name) => name && !STATES.test(name));
  return names.length > 0 ? [...new Set(names)].slice(0, 6) : [''];
}

/** The tag and the first class. */
export function kindOf(part: Part | undefined): string {
  return part ? `${part.element.localName}.${classesOf(part.element)[0]}` : '';
}

/** The tags of the children that have text, which alike items share. */
export function shapeOf(part: Part): string {
  const withText = part.children.filter((child) => child.end > child.start).slice(0, 2);
  return withText
    .map((child) => `${child.element.localName}.${child.isBlock ? classesOf(child.element)[0] : ''}`)
    .join();
}

/** Groups parts by their tag and one class, under parents that are alike. A part is in one group for each class. */
function groupsOf(pageText: PageText, admits: (part: Part) => boolean): Part[][] {
  const groups = new Map<string, Part[]>();
  const families = new Map<Part | undefined, string>();
  for (const [index, part] of pageText.parts.entries()) {
    const { element, parent } = part;
    const own = classesOf(element);
    // Parents without a class have nothing to be alike in, unless the items themselves have one.
    families.set(part, own[0] ? `${element.localName}.${own.slice(0, 2)}` : `${element.localName}#${index}`);
    if (!parent || part.end === part.start || element.matches(NEVER_ITEMS) || !admits(part)) continue;
    const byTag = element.matches(ITEM_TAGS) || element.localName.includes('-');
    for (const name of new Set(byTag ? ['', ...own] : own)) {
      const family = name ? families.get(parent)?.split('#')[0] : families.get(parent);
      const key = `${part.zone} ${family}>${element.localName}.${name}`;
      const group = groups.get(key) ?? [];
      if (!group.at(-1) || (group.at(-1) as Part).end <= part.start) group.push(part);
      groups.set(key, group);
    }
  }
  return [...groups.values()];
}

function mostAlike(group: Part[]): number {
  return Math.max(
    0,
    ...Map.groupBy(group, shapeOf)
      .values()
      .map((members) => members.length),
  );
}

export function isMarked(part: Part): boolean {
  return part.element.matches(ITEM_TAGS) || ITEM_HINTS.test(hintsIn(part));
}

/** Keeps a group if most of it is built alike. Markup that says "item" needs no such proof. */
function alike(group: Part[]): Part[] {
  if (isMarked(group[0] as Part)) return group;
  const most = mostAlike(group);
  return most >= 2 && most * 2 > group.length ? group : [];
}

/** Finds the parts that only hold other items, such as a grid's rows and the sections of grouped results. */
function wrappersOf(groups: Part[][], pageText: PageText): Set<Part> {
  const wrappers = new Set<Part>();
  for (const group of groups) {
    const twins = group.filter(
      (part) => part.element.matches(ITEM_TAGS) || attribute(part.element, 'class') || group.length > 2,
    );
    for (const [parent, members] of Map.groupBy(twins, (part) => part.parent)) {
      const linked = members.filter((part) => part.isBlock && firstLink(part));
      // Two alike blocks with a link each may as well be the halves of one card.
      const isCard = (part: Part): boolean => isMarked(part) || part.element.querySelector('img,h2,h3,h4') !== null;
      const isUniform = mostAlike(linked) >= (linked.every(isCard) ? 2 : 3);
      const size = isUniform ? linked.reduce((sum, part) => sum + pageText.sizeOf(part), 0) : 0;
      for (let at = parent; at && size >= 0.6 * pageText.sizeOf(at); at = at.parent) {
        const titled = at.element.matches(ITEM_TAGS) && (firstLink(at)?.start ?? 0) < (linked[0] as Part).start;
        if (!titled) wrappers.add(at);
      }
    }
  }
  return wrappers;
}

/** The largest part around each title that holds no other of them. */
function cardsAround(titles: Part[]): Part[] {
  const cards = titles.map((title, index) => {
    const [before, after] = [titles[index - 1], titles[index + 1]];
    let card = title;
    while (
      card.parent?.parent &&
      card.parent.start >= (before?.end ?? 0) &&
      card.parent.end <= (after?.start ?? Infinity)
    )
      card = card.parent;
    return card;
  });
  // A title that stands apart from the rest would take a whole region of the page for its card.
  const usual = cards.map(({ start, end }) => end - start).sort((a, b) => a - b)[(cards.length - 1) >> 1] ?? 0;
  return cards.map((card, index) => {
    const title = titles[index] as Part;
    let inner = title;
    while (inner !== card && inner.parent && inner.parent.end - inner.parent.start <= 4 * usual + 4)
      inner = inner.parent;
    return inner;
  });
}

/** Finds cards by their linked headings, which stay alike where the cards are nested or named differently. */
function groupsByTitle(pageText: PageText, admits: (part: Part) => boolean): Part[][] {
  const titles = pageText.parts.filter((part) => isLinkedHeading(part) && admits(part));
  const kinds = Map.groupBy(
    titles,
    (title) => `${title.zone} ${placeOf(title, pageText).isAside} ${kindOf(title.parent)}>${kindOf(title)}`,
  );
  return [...kinds.values()].filter((same) => same.length > 1).map(cardsAround);
}

export interface Group {
  /** In document order. */
  parts: Part[];
  /** The share of the parts that are built alike. */
  regularity: number;
}

/** Every group of admitted parts that may be a list, once. */
export function findGroups(pageText: PageText, admits: (part: Part) => boolean): Group[] {
  const repeated = groupsOf(pageText, admits).map(alike);
  const wrappers = wrappersOf(repeated, pageText);
  const groups = new Map<string, Group>();
  const add = (all: Part[], leastRegularity: number): void => {
    const parts = all.filter((part) => !wrappers.has(part) || leastRegularity > 0);
    const key = `${parts[0]?.element.localName} ${parts.map(({ start, end }) => `${start}-${end}`)}`;
    if (parts.length > 0 && !groups.has(key))
      groups.set(key, { parts, regularity: Math.max(mostAlike(parts) / parts.length, leastRegularity) });
  };
  for (const cards of groupsByTitle(pageText, admits)) add(cards, 0.9);
  for (const group of repeated) add(group, 0);
  return [...groups.values()];
}

/** A selector for elements of this kind on the site's other pages. From an anchor upwards, it takes one sibling only. */
export function selectorOf(elements: Element[], anchor?: Element): string {
  const steps: string[] = [];
  // Where a list mixes tags, the commonest stands for it.
  const kinds = Map.groupBy(elements.slice(0, 50), ({ localName }) => localName);
  let level = [...kinds.values()].sort((a, b) => b.length - a.length)[0] ?? [];
  for (let first = level[0]; first && first !== document.body; first = level[0]) {
    const { localName, classList } = first;
    const isShared = (name: string): boolean =>
      !/\d/.test(name) && !STATES.test(name) && level.every((each) => each.classList.contains(name));
    const shared = steps.length < 3 ? [...classList].find(isShared) : undefined;
    const twins =
      anchor && first.contains(anchor)
        ? [...(first.parentElement?.children ?? [])].filter((each) => each.localName === localName)
        : [];
    const position = twins.length > 1 ? `:nth-of-type(${twins.indexOf(first) + 1})` : '';
    steps.unshift(CSS.escape(localName) + (shared ? `.${CSS.escape(shared)}` : '') + position);
    level = level.flatMap((each) => each.parentElement ?? []);
  }
  return (level[0] ? ['body', ...steps] : steps).join('>');
}
