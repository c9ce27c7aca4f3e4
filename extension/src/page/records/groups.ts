// Groups the parts of a page that repeat: siblings and cousins that are built alike.

import { attribute, hintsOf } from '../dom/words';
import { type PageText, type Part, partsUnder } from './page-text';

const ITEM_TAGS = 'li,tr,article,dt,[role=listitem],[role=row],[role=article],[role=option],[itemscope]';
const NEVER_ITEMS =
  'td,th,thead,tbody,dd,ul,ol,table,form,label,button,b,i,em,strong,mark,code,[role=cell],[role=gridcell]';
/** Classes that tell alike items apart. */
const STATES = /^(odd|even|alt|first|last|active|selected|read|unread|is-.*)$/;
const RESULT_HINTS = / (result|hit|product|item|event|card|listing|entry|topic|thread|post|row)s? /;

export function isLink(part: Part): boolean {
  return part.element.matches('a[href]:not([href="#"],[href^="javascript:"])');
}

export function firstLink(part: Part): Part | undefined {
  return partsUnder(part).find((inner) => inner.end > inner.start && isLink(inner));
}

function classesOf(element: Element): string[] {
  const names = attribute(element, 'class')
    .replace(/\d+/g, '')
    .split(/\s+/)
    .filter((name) => name && !STATES.test(name));
  return names.length > 0 ? [...new Set(names)].slice(0, 6) : [''];
}

/** The tags of the children that have text, which alike items share. */
function shapeOf(part: Part): string {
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

export function mostAlike(group: Part[]): number {
  return Math.max(
    0,
    ...Map.groupBy(group, shapeOf)
      .values()
      .map((members) => members.length),
  );
}

export function isMarked({ element }: Part): boolean {
  return element.matches(ITEM_TAGS) || RESULT_HINTS.test(hintsOf(element));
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

/** Every group of admitted parts that may be a list, each in document order. */
export function findGroups(pageText: PageText, admits: (part: Part) => boolean): Part[][] {
  const groups = groupsOf(pageText, admits).map(alike);
  const wrappers = wrappersOf(groups, pageText);
  return groups.map((group) => group.filter((part) => !wrappers.has(part))).filter((group) => group.length > 0);
}
