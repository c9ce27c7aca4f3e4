// Reads one repeated item as a record: title, address, snippet, price, date and place.
import type { Record as Result } from '../../shared/protocol';
import { closest, collapseSpace } from '../dom/flat-tree';
import { priceIn } from '../dom/prices';
import { safeLine } from '../dom/secrets';
import { attribute, hintsOf, plainWords, webAddress } from '../dom/words';
import { dateIn, isPlace } from './dates-and-places';
import { isLink } from './groups';
import type { Item, ItemSearch } from './items';
import { encloses, type Line, type PageText, type Part, partsUnder, type Span } from './page-text';

const MAX_PARTS = 150;
const HEADINGS = 'h1,h2,h3,h4,h5,h6,[role=heading],[itemprop=name],[itemprop=headline]';

/** The heading of a table cell's column, in plain words. */
function columnOf({ element }: Part): string {
  if (!(element instanceof HTMLTableCellElement)) return '';
  const heading = element.closest('table')?.rows[0]?.cells[element.cellIndex];
  return heading?.localName === 'th' ? plainWords(heading.textContent) : '';
}

/** False for a badge, a price, a day or an hour, any of which may stand above a title. */
function isTitleLike({ text }: Line): boolean {
  const rest = text.replace(priceIn(text) ?? '', '').replace(dateIn(text) ?? '', '');
  return /\p{L}{4}|\p{Lo}{2}/u.test(rest) && !/\d:\d\d/.test(rest);
}

class RecordReader {
  private readonly parts: Part[];
  private readonly pageText: PageText;
  /** What other fields have taken, and the snippet leaves out. */
  private readonly taken: Span[] = [];

  constructor(
    private readonly item: Item,
    private readonly search: ItemSearch,
    /** The text that most items end with, such as "Find tickets". */
    private readonly commonEnding?: string,
  ) {
    this.pageText = search.pageText;
    this.parts = item.parts
      .flatMap((part) => partsUnder(part).take(MAX_PARTS).toArray())
      .filter((part) => part.end > part.start);
  }

  record(): Result {
    const { title, link } = this.title();
    const marked = this.microdata(['price', 'lowPrice']);
    return {
      title,
      url: link && webAddress(attribute(link, 'href'))?.href,
      price: this.price() ?? (marked && collapseSpace(`${marked} ${this.microdata(['priceCurrency']) ?? ''}`)),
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
    return this.pageText.textOf(span);
  }

  private microdata(names: string[]): string | undefined {
    const found = this.item.parts[0].element.querySelector(names.map((name) => `[itemprop=${name}]`).join());
    return attribute(found, 'content') || attribute(found, 'datetime') || undefined;
  }

  private title(): { title: string; link?: Element } {
    const { pageText, search } = this;
    const links = this.parts.filter(isLink);
    const heading =
      this.parts.find((part) => part.element.matches(HEADINGS)) ??
      this.find(HEADINGS, / (title|headline|subject) /) ??
      this.parts.find((part) => links.length === 0 && columnOf(part) === ' name ');
    const longest = links.slice(0, 4).toSorted((a, b) => pageText.sizeOf(b) - pageText.sizeOf(a))[0];
    const inHeading = links.filter((link) => heading && (encloses(heading, link) || encloses(link, heading)));
    const naming = (among: Part[]): Part | undefined => among.find((each) => search.mentions(pageText.textOf(each)));
    const link = naming(inHeading) ?? inHeading[0] ?? naming(links.slice(0, 2)) ?? longest;
    // A link may wrap the whole card, so only one of its lines is the title.
    const isCallToAction =
      link !== undefined && link.start > this.item.start && pageText.textOf(link) === this.commonEnding;
    if (isCallToAction) this.taken.push(link);
    const lines = pageText.linesOf(isCallToAction ? { start: this.item.start, end: link.start } : (link ?? this.item));
    const line = lines.slice(0, 6).find((each) => search.mentions(each.text)) ?? lines.find(isTitleLike) ?? lines[0];
    const isOwnLink = heading && link && inHeading.length === 1 && encloses(heading, link);
    const anchor =
      link?.element ??
      closest(this.item.parts[0].element, 'a[href]') ??
      this.item.parts[0].element.querySelector('a[href]');
    return { title: this.take(isOwnLink ? link : (heading ?? line)) ?? '', link: anchor ?? undefined };
  }

  private rest(alsoOmit: Span[] = []): string[] {
    const omitted = [...this.taken, ...alsoOmit];
    const span = { start: this.item.start, end: Math.min(this.item.end, this.item.start + MAX_PARTS) };
    return this.pageText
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
      .filter((part) => this.pageText.sizeOf(part) < 40 && priceIn(this.pageText.textOf(part)));
    const former = priced.filter(isFormer);
    const current = priced.filter(
      (part) => ![...former, ...this.taken].some((span) => encloses(span, part) || encloses(part, span)),
    );
    const part = current.find((each) => / price /.test(hintsOf(each.element))) ?? current[0];
    const shown = priceIn(this.take(part) ?? (this.rest(former).join(' | ') || this.pageText.textOf(this.item)));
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
      .filter((line) => plainWords(line).trim() && line !== dateIn(line) && line !== priceIn(line))
      .join(' ');
    return text.replace(/^[\s·|,:–—-]+|[\s·|,:–—-]+$/g, '');
  }
}

/** Masks and bounds a record, and leaves out its empty fields. */
export function safeRecord({ title, url, snippet, price, date, place }: Result): Result {
  const field = (text: string | undefined, limit: number): string | undefined =>
    safeLine(text ?? '', limit) || undefined;
  return {
    title: safeLine(title),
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
  return safeRecord({
    title: shown.title,
    url: shown.url || known?.url,
    snippet: shown.snippet || known?.snippet,
    price: shown.price || known?.price,
    date: known?.date || shown.date,
    place: known?.place || shown.place,
  });
}

function commonEndingOf(items: Item[], { pageText, mentions }: ItemSearch): string | undefined {
  const endings = items.map(({ end }) => pageText.runs[end - 1]?.text.trim() ?? '');
  const isCommon = (text: string): boolean =>
    endings.filter((other) => other === text).length > Math.max(items.length / 2, 1);
  return endings.find((text) => isCommon(text) && !mentions(text));
}

export function recordsOf(items: Item[], search: ItemSearch, described: Result[]): Result[] {
  const commonEnding = commonEndingOf(items, search);
  return items.map((item) => merged(new RecordReader(item, search, commonEnding).record(), described));
}
