// Reads one repeated item as a record: title, address, snippet, price, date and place.
import type { Record as Result } from '../../../shared/protocol';
import { closest, collapse } from '../../dom/flat-tree';
import { tidy } from '../../dom/secrets';
import { attribute, hintsOf, plain, webAddress } from '../../dom/words';
import { encloses, type Line, type Outline, type Part, partsUnder, type Span } from '../page-text';
import { dateIn, isPlace, priceIn } from './dates-and-places';
import { isLink } from './groups';
import type { Item, ItemSearch } from './items';

const MOST_PARTS = 150;
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],[itemprop=name],[itemprop=headline]';

/** The heading of a table cell's column, in plain words. */
function columnOf({ element }: Part): string {
  if (!(element instanceof HTMLTableCellElement)) return '';
  const heading = element.closest('table')?.rows[0]?.cells[element.cellIndex];
  return heading?.localName === 'th' ? plain(heading.textContent) : '';
}

/** False for a badge, a price, a day or an hour, any of which may stand above a title. */
function isWording({ text }: Line): boolean {
  const rest = text.replace(priceIn(text) ?? '', '').replace(dateIn(text) ?? '', '');
  return /\p{L}{4}|\p{Lo}{2}/u.test(rest) && !/\d:\d\d/.test(rest);
}

class Reading {
  private readonly parts: Part[];
  private readonly outline: Outline;
  /** What other fields have taken, and the snippet leaves out. */
  private readonly taken: Span[] = [];

  constructor(
    private readonly item: Item,
    private readonly search: ItemSearch,
    /** The text that most items end with, such as "Find tickets". */
    private readonly refrain?: string,
  ) {
    this.outline = search.outline;
    this.parts = item.parts
      .flatMap((part) => partsUnder(part).take(MOST_PARTS).toArray())
      .filter((part) => part.end > part.start);
  }

  record(): Result {
    const { title, link } = this.title();
    const marked = this.microdata(['price', 'lowPrice']);
    return {
      title,
      url: link && webAddress(attribute(link, 'href'))?.href,
      price: this.price() ?? (marked && collapse(`${marked} ${this.microdata(['priceCurrency']) ?? ''}`)),
      date: this.date(),
      place:
        this.take(this.find('[itemprop=location],address', / (venue|location|place|city|address|locality) /)) ??
        this.phrases().find(isPlace),
      snippet: this.snippet(),
    };
  }

  private find(selector: string, hints: RegExp): Part | undefined {
    const free = this.parts
      .slice(1)
      .filter((part) => !this.taken.some((span) => encloses(part, span) || encloses(span, part)));
    return (
      free.find((part) => part.element.matches(selector)) ??
      free.find((part) => hints.test(hintsOf(part.element) + columnOf(part)))
    );
  }

  private take(span: Span | undefined): string | undefined {
    if (!span) return undefined;
    this.taken.push(span);
    return this.outline.textOf(span);
  }

  private microdata(names: string[]): string | undefined {
    const found = this.item.parts[0].element.querySelector(names.map((name) => `[itemprop=${name}]`).join());
    return attribute(found, 'content') || attribute(found, 'datetime') || undefined;
  }

  private title(): { title: string; link?: Element } {
    const { outline, search } = this;
    const links = this.parts.filter(isLink);
    const heading =
      this.parts.find((part) => part.element.matches(HEADINGS)) ??
      this.find(HEADINGS, / (title|headline|subject) /) ??
      this.parts.find((part) => links.length === 0 && columnOf(part) === ' name ');
    const longest = links.slice(0, 4).toSorted((a, b) => outline.sizeOf(b) - outline.sizeOf(a))[0];
    const inHeading = links.filter((link) => heading && (encloses(heading, link) || encloses(link, heading)));
    const naming = (among: Part[]): Part | undefined => among.find((each) => search.mentions(outline.textOf(each)));
    const link = naming(inHeading) ?? inHeading[0] ?? naming(links.slice(0, 2)) ?? longest;
    // A link may wrap the whole card, so only one of its lines is the title.
    const isCall = link !== undefined && link.start > this.item.start && outline.textOf(link) === this.refrain;
    if (isCall) this.taken.push(link);
    const lines = outline.linesOf(isCall ? { start: this.item.start, end: link.start } : (link ?? this.item));
    const line = lines.slice(0, 6).find((each) => search.mentions(each.text)) ?? lines.find(isWording) ?? lines[0];
    const isOwnLink = heading && link && inHeading.length === 1 && encloses(heading, link);
    const anchor =
      link?.element ??
      closest(this.item.parts[0].element, 'a[href]') ??
      this.item.parts[0].element.querySelector('a[href]');
    return { title: this.take(isOwnLink ? link : (heading ?? line)) ?? '', link: anchor ?? undefined };
  }

  private rest(alsoOmit: Span[] = []): string[] {
    const omitted = [...this.taken, ...alsoOmit];
    const span = { start: this.item.start, end: Math.min(this.item.end, this.item.start + MOST_PARTS) };
    return this.outline
      .linesOf(span, (index) => omitted.some(({ start, end }) => start <= index && index < end))
      .map((line) => line.text);
  }

  private phrases(): string[] {
    return this.rest().flatMap((line) => line.split(/\s+[·•|@–—-]\s+/));
  }

  private price(): string | undefined {
    const isFormer = (part: Part): boolean =>
      / (old|was|strike\w*|compare|original|rrp|shipping) /.test(hintsOf(part.element)) ||
      getComputedStyle(part.element).textDecorationLine.includes('line-through');
    const priced = this.parts
      .slice(1)
      .filter((part) => this.outline.sizeOf(part) < 40 && priceIn(this.outline.textOf(part)));
    const former = priced.filter(isFormer);
    const current = priced.filter(
      (part) => ![...former, ...this.taken].some((span) => encloses(span, part) || encloses(part, span)),
    );
    const part = current.find((each) => / price /.test(hintsOf(each.element))) ?? current[0];
    const shown = priceIn(this.take(part) ?? (this.rest(former).join(' | ') || this.outline.textOf(this.item)));
    this.taken.push(...former);
    return shown;
  }

  private date(): string | undefined {
    const part = this.find('time,[datetime],[itemprop=startDate],[itemprop=datePublished]', / (date|when|published) /);
    const shown = this.take(part);
    return (
      attribute(part?.element, 'datetime') ||
      this.microdata(['startDate', 'datePublished']) ||
      shown ||
      this.phrases().map(dateIn).find(Boolean)
    );
  }

  private snippet(): string {
    const controls = this.parts.slice(1).filter((part) => part.element.matches('button,[role=button]'));
    const text = this.rest(controls)
      .filter((line) => plain(line).trim() && line !== dateIn(line) && line !== priceIn(line))
      .join(' ');
    return text.replace(/^[\s·|,:–—-]+|[\s·|,:–—-]+$/g, '');
  }
}

/** Masks and bounds a record, and leaves out its empty fields. */
export function tidyRecord({ title, url, snippet, price, date, place }: Result): Result {
  const field = (text: string | undefined, limit: number): string | undefined => tidy(text ?? '', limit) || undefined;
  return {
    title: tidy(title),
    url: field(url, 2000),
    snippet: field(snippet, 300),
    price: field(price, 40),
    date: field(date, 60),
    place: field(place, 120),
  };
}

/** What the page shows wins for the title and the price, and what it describes wins for the date and the place. */
function merged(shown: Result, described: Result[]): Result {
  const namesakes = described.filter(({ title, url }) => title === shown.title && (!url || !shown.url));
  const known =
    described.find(({ url }) => url && url === shown.url) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  return tidyRecord({
    title: shown.title,
    url: shown.url || known?.url,
    snippet: shown.snippet || known?.snippet,
    price: shown.price || known?.price,
    date: known?.date || shown.date,
    place: known?.place || shown.place,
  });
}

function refrainOf(items: Item[], { outline, mentions }: ItemSearch): string | undefined {
  const endings = items.map(({ end }) => outline.runs[end - 1]?.text.trim() ?? '');
  const isCommon = (text: string): boolean =>
    endings.filter((other) => other === text).length > Math.max(items.length / 2, 1);
  return endings.find((text) => isCommon(text) && !mentions(text));
}

export function recordsOf(items: Item[], search: ItemSearch, described: Result[]): Result[] {
  const refrain = refrainOf(items, search);
  return items.map((item) => merged(new Reading(item, search, refrain).record(), described));
}
