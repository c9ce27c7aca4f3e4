// Finds the repeated items of a page: siblings and cousins that are built alike.
import { encloses, type Outline, type Part, partsUnder, type Span } from './outline';
import { attribute, hintsOf, plain, webAddress } from './text';
import { NOTHING_FOUND } from './words';

const ITEM_TAGS = 'li,tr,article,dt,[role=listitem],[role=row],[role=article],[role=option],[itemscope]';
/** These head an item whose other lines are their following siblings. */
const LEADS = 'dt,h2,h3,h4,a';
const NEVER_ITEMS =
  'td,th,thead,tbody,dd,ul,ol,table,form,label,button,b,i,em,strong,mark,code,[role=cell],[role=gridcell]';
const RESULT_HINTS = / (result|hit|product|item|event|card|listing|entry|topic|thread|post|row)s? /;
const OTHER_HINTS =
  / (facets?|filters?|pagination|pager|breadcrumbs?|tabs?|menu|nav|navbar|sidebar|footer|related|recommend\w*|toc) /;

export interface Item extends Span {
  /** The item's element, and after it the siblings that belong to it. */
  parts: [Part, ...Part[]];
  mentions: boolean;
}

export interface ItemSearch {
  outline: Outline;
  mentions: (text: string) => boolean;
  /** Which parts may be items. */
  admits: (part: Part) => boolean;
}

export function isLink(part: Part): boolean {
  return part.element.matches('a[href]:not([href="#"],[href^="javascript:"])');
}

function firstLink(part: Part): Part | undefined {
  return partsUnder(part).find((inner) => inner.end > inner.start && isLink(inner));
}

function classesOf(element: Element): string[] {
  return [...new Set(attribute(element, 'class').replace(/\d+/g, '').split(/\s+/))].slice(0, 6);
}

/** The tags of the children that say something, which alike items share. */
function shapeOf(part: Part): string {
  const said = part.children.filter((child) => child.end > child.start).slice(0, 2);
  return said.map((child) => `${child.element.localName}.${child.isBlock ? classesOf(child.element)[0] : ''}`).join();
}

/** Groups parts by their tag and one class, under parents that are alike. A part is in one group for each class. */
function groupsOf({ outline, admits }: ItemSearch): Part[][] {
  const groups = new Map<string, Part[]>();
  const families = new Map<Part | undefined, string>();
  for (const [index, part] of outline.parts.entries()) {
    const { element, parent } = part;
    const own = classesOf(element);
    // Parents without a class have nothing to be alike in, unless the items themselves have one.
    families.set(part, own[0] ? `${element.localName}.${own[0]}` : `${element.localName}#${index}`);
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

/** Keeps the members that are built like most. Markup that says "item" needs no such proof. */
function alike(group: Part[]): Part[] {
  const first = (group[0] as Part).element;
  if (first.matches(ITEM_TAGS) || RESULT_HINTS.test(hintsOf(first))) return group;
  const shapes = Map.groupBy(group, shapeOf);
  const most = Math.max(...shapes.values().map((members) => members.length));
  return most >= 2 && most * 2 > group.length ? group : [];
}

/** Finds the parts that only hold other items, such as a grid's rows and the sections of grouped results. */
function wrappersOf(groups: Part[][], outline: Outline): Set<Part> {
  const wrappers = new Set<Part>();
  for (const group of groups) {
    const twins = group.filter(
      (part) => part.element.matches(ITEM_TAGS) || attribute(part.element, 'class') || group.length > 2,
    );
    for (const [parent, members] of Map.groupBy(twins, (part) => part.parent)) {
      const linked = members.filter((part) => part.isBlock && firstLink(part));
      const isUniform = new Set(linked.map(shapeOf)).size < linked.length;
      const size = isUniform ? linked.reduce((sum, part) => sum + outline.sizeOf(part), 0) : 0;
      for (let at = parent; at && size >= 0.6 * outline.sizeOf(at); at = at.parent) {
        const titled = at.element.matches(ITEM_TAGS) && (firstLink(at)?.start ?? 0) < (linked[0] as Part).start;
        if (!titled) wrappers.add(at);
      }
    }
  }
  return wrappers;
}

function itemsOf(group: Part[], { outline, mentions }: ItemSearch): Item[] {
  let followers = group[0]?.element.matches('dt') ? 1 : 0;
  return group.map((part, index) => {
    const parts: Item['parts'] = [part];
    if (part.element.matches(LEADS) && part.parent) {
      const siblings = part.parent.children;
      const at = siblings.indexOf(part);
      const next = group[index + 1];
      if (next?.parent === part.parent) followers = Math.min(siblings.indexOf(next) - at - 1, 4);
      parts.push(...siblings.slice(at + 1, at + 1 + followers));
    }
    const span = { start: part.start, end: (parts.at(-1) as Part).end };
    return { ...span, parts, mentions: mentions(outline.textOf(span)) };
  });
}

/** True for a link to this same search with another page, order or facet. */
function refines(link: Part): boolean {
  const url = webAddress(attribute(link.element, 'href'));
  if (url?.pathname !== location.pathname) return false;
  const kept = [...new URLSearchParams(location.search)].filter(([, value]) => value);
  return (
    kept.length > 0 && kept.filter(([name, value]) => url.searchParams.get(name) === value).length * 2 > kept.length
  );
}

/** True for prose, a table's heading row, a notice and a facet. */
function isNoResult(item: Item, link: Part | undefined, outline: Outline): boolean {
  const [{ element, isBlock, start }] = item.parts;
  const size = outline.sizeOf(item);
  if (link) return (size < 60 && refines(link)) || (element.matches('p') && link.start > start + 1);
  if (!isBlock || element.matches('p,span,h1,h2,h3,h4') || element.querySelector('th+th,[role=columnheader]'))
    return true;
  if (size < 40 && element.querySelector('input') && !element.matches('tr,[role=row]')) return true;
  return size < 120 && NOTHING_FOUND.test(plain(outline.textOf(item)));
}

/** How much an item looks like a result. One that the page showed before the search counts for little. */
function worthOf(item: Item, outline: Outline): number {
  const link = firstLink(item.parts[0]);
  if (isNoResult(item, link, outline)) return 0;
  const relevance = item.mentions ? 3 : outline.isFresh(item) ? 1 : 0.1;
  return (
    Math.min(Math.sqrt(outline.sizeOf(item)), 15) * relevance * (link ? 1 : 0.5) * (item.parts[0].isBlock ? 1 : 0.6)
  );
}

interface Scored {
  items: Item[];
  score: number;
}

function score(group: Part[], search: ItemSearch): Scored {
  const worths = itemsOf(group, search).map((item) => ({ item, worth: worthOf(item, search.outline) }));
  const items = worths.filter(({ worth }) => worth > 0).map(({ item }) => item);
  const first = items[0]?.parts[0];
  if (!first) return { items, score: 0 };
  const hints = hintsOf(first.element) + hintsOf(first.parent?.element) + hintsOf(first.parent?.parent?.element);
  const isAside = first.zone === 'chrome' || (OTHER_HINTS.test(hints) && !/ results? /.test(hints));
  const matching = items.filter((item) => item.mentions).length;
  const meanSize = items.reduce((sum, item) => sum + search.outline.sizeOf(item), 0) / items.length;
  const isMarked = first.element.matches(ITEM_TAGS) || RESULT_HINTS.test(hintsOf(first.element));
  const isLone = items.length === 1 && !(isMarked && firstLink(first) && (matching > 0 || / result /.test(hints)));
  // Old text that happens to name the query is a menu, unless all of it does, as in a list that was narrowed.
  const fresh = items.filter((item) => search.outline.isFresh(item)).length;
  const isStale = fresh * 4 < items.length && (isAside || matching < items.length);
  if (isLone || isStale || (matching === 0 && (isAside || meanSize < 8))) return { items, score: 0 };
  const sum = worths.reduce((total, { worth }) => total + worth, 0);
  return { items, score: sum * (isAside ? 0.2 : 1) * (isMarked ? 1.3 : 1) * (items.length === 1 ? 0.5 : 1) };
}

/** The items of the list that looks most like results, with those of any other list that names the query throughout. */
export function findItems(search: ItemSearch): Item[] {
  const groups = groupsOf(search)
    .map(alike)
    .filter((group) => group.length > 0);
  const wrappers = wrappersOf(groups, search.outline);
  const lists = groups
    .map((group) =>
      score(
        group.filter((part) => !wrappers.has(part)),
        search,
      ),
    )
    .filter((list) => list.score > 0)
    .sort((a, b) => b.score - a.score);
  const [top] = lists;
  if (!top) return [];
  // Tags or bullet points inside each result may outweigh the results themselves.
  const holds = (item: Item): boolean => top.items.some((inner) => encloses(item, inner));
  const outer = lists.slice(1, 12).find(({ items }) => {
    const holders = items.slice(0, 30).filter(holds);
    return holders.length > 1 && items.length < top.items.length && holders.every((item) => isTitled(item, top.items));
  });
  const found = [...(outer ?? top).items];
  for (const { items } of lists.slice(0, 12)) {
    const isApart = (item: Item): boolean => !found.some((other) => item.start < other.end && other.start < item.end);
    const belongs = (item: Item): boolean =>
      item.mentions && item.parts[0].zone !== 'chrome' && search.outline.isFresh(item);
    const isList = items[0]?.parts[0].element.localName === found[0]?.parts[0].element.localName;
    if (isList && items.every((item) => belongs(item) && firstLink(item.parts[0]) && isApart(item)))
      found.push(...items);
  }
  return found.sort((a, b) => a.start - b.start);
}

/** True when an item has a link of its own before the first of the inner items. */
function isTitled(item: Item, inner: Item[]): boolean {
  const link = firstLink(item.parts[0]);
  return link !== undefined && !inner.some((each) => encloses(each, link));
}
