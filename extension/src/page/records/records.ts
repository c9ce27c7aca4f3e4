// Reads one repeated item as a record: title, address, snippet, price, date, place and labelled values.
import type { LabelledValue, Record as Result } from '../../shared/protocol';
import { collapseSpace } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { priceIn } from '../dom/text/prices';
import { attribute, plainWords, webAddress } from '../dom/text/words';
import { dateIn, isPlace } from './dates-and-places';
import { type Item, type ItemSearch, MAX_PARTS, partsOf } from './item';
import { SPONSORED_HINTS, saysSponsored, UNSEEN_HINTS } from './labels-and-hints';
import { encloses, hintsIn, overlaps, type PageText, type Part, type Span } from './page-text';
import { columnOf, hasHeadings, readRows, tableOf } from './tables';
import { type Title, titlesOf } from './titles';

const MAX_FIELDS = 30;
/** "Size: 4/4". A longer label is the start of a sentence. */
const LABELLED = /^(\p{L}[^:：.,!?]{0,24}?)\s*(?::\s|：)\s*(\S.{0,120})$/u;

class RecordReader {
  private readonly parts: Part[];
  private readonly pageText: PageText;
  /** What other fields have taken, and the snippet leaves out. */
  private readonly taken: Span[] = [];

  constructor(
    private readonly item: Item,
    private readonly title: Title,
    /** The text that most items end with, such as "Find tickets". */
    private readonly commonEnding: string | undefined,
    search: ItemSearch,
  ) {
    this.pageText = search.pageText;
    this.parts = partsOf(item);
  }

  record(cells: LabelledValue[] | undefined): Result {
    const { text: title, link } = this.title;
    const isCallToAction = (part: Part): boolean =>
      part.element === link && part.end === this.item.end && this.pageText.textOf(part) === this.commonEnding;
    this.taken.push(this.title, ...this.parts.slice(1).filter(isCallToAction));
    const fields = cells?.filter(({ value }) => value) ?? this.labelledValues();
    const marked = this.microdata(['price', 'lowPrice']);
    return {
      title,
      url: link && webAddress(attribute(link, 'href'))?.href,
      price: this.price() ?? (marked && collapseSpace(`${marked} ${this.microdata(['priceCurrency']) ?? ''}`)),
      date: this.date(),
      place:
        this.take(
          this.find(
            '[itemprop=location],address',
            / (venue|location|place|city|(?<!(mail|contact|ip|web) )address|locality) /,
          ),
        ) ?? this.phrases().find(isPlace),
      snippet: this.snippet(),
      sponsored: this.isSponsored(),
      fields,
    };
  }

  private find(selector: string, hints: RegExp): Part | undefined {
    const free = this.parts
      .slice(1)
      .filter((part) => !this.taken.some((span) => encloses(part, span) || encloses(span, part)));
    return (
      free.find((part) => part.element.matches(selector)) ??
      free.find((part) => hints.test(hintsIn(part) + plainWords(columnOf(part.element))))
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

  /** The terms of a definition list, and lines such as "Size: 4/4". */
  private labelledValues(): LabelledValue[] {
    const { pageText } = this;
    const terms = this.parts
      .filter((part) => part.element.matches('dt,th') && !overlaps(part, this.title))
      .flatMap((term) => {
        const value = term.parent?.children[term.parent.children.indexOf(term) + 1];
        const name = pageText.textOf(term).replace(/\s*[:：]$/, '');
        return value?.element.matches('dd,td') ? { name, value: pageText.textOf(value) } : [];
      });
    // A label in an element of its own may have its value on the next line.
    const phrases = this.rest()
      .join('\n')
      .replace(/([:：])\n/g, '$1 ')
      .split(/\n|\s+[·•|]\s+/);
    const written = phrases.flatMap((phrase) => {
      const [, name, value] = LABELLED.exec(phrase) ?? [];
      return name && value ? { name, value } : [];
    });
    return [...Map.groupBy([...terms, ...written], ({ name }) => name).values()].flatMap((same) => same[0] ?? []);
  }

  private isSponsored(): boolean {
    const { pageText, item, title } = this;
    const [own] = item.parts;
    const runs = pageText.runs.slice(item.start, Math.min(item.end, item.start + MAX_PARTS));
    const isLabel = (text: string, index: number): boolean =>
      (item.start + index < title.start || item.start + index >= title.end) && saysSponsored(text);
    // A block of advertisements is named once, around them.
    const around = [own, own.parent, own.parent?.parent].flatMap((part) =>
      part?.parent && pageText.sizeOf(part) < 6 * pageText.sizeOf(item) ? part : [],
    );
    // On a site of classified advertisements, every row is an "ad".
    const isNamed = (part: Part): boolean =>
      SPONSORED_HINTS.test(hintsIn(part)) &&
      !(part === own && part.parent?.children.every((sibling) => SPONSORED_HINTS.test(hintsIn(sibling))));
    return (
      runs.some(({ text }, index) => isLabel(text, index)) ||
      around.some(isNamed) ||
      /\bsponsored\b/.test(attribute(title.link, 'rel'))
    );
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
      / (old|was|strike\w*|compare|original|rrp|shipping) /.test(hintsIn(part)) ||
      getComputedStyle(part.element).textDecorationLine.includes('line-through');
    const priced = this.parts
      .slice(1)
      .filter((part) => this.pageText.sizeOf(part) < 40 && priceIn(this.pageText.textOf(part)));
    const former = priced.filter(isFormer);
    const current = priced.filter(
      (part) => ![...former, ...this.taken].some((span) => encloses(span, part) || encloses(part, span)),
    );
    const part = current.find((each) => / price /.test(hintsIn(each))) ?? current[0];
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
    const controls = this.parts
      .slice(1)
      .filter(
        (part) =>
          part.element.matches('button,[role=button]') ||
          / actions /.test(hintsIn(part)) ||
          UNSEEN_HINTS.test(hintsIn(part)),
      );
    const text = this.rest(controls)
      .filter((line) => plainWords(line).trim() && line !== dateIn(line) && line !== priceIn(line))
      .join(' ');
    return text.replace(/^[\s·|,:–—-]+|[\s·|,:–—-]+$/g, '');
  }
}

export function safeFields(fields: LabelledValue[], limit: number): LabelledValue[] {
  return fields.map(({ name, value }) => ({ name: safeLine(name), value: safeLine(value, limit) }));
}

/** Masks and bounds a record, and leaves out its empty fields. */
export function safeRecord({ title, url, snippet, price, date, place, sponsored, fields }: Result): Result {
  const field = (text: string | undefined, limit: number): string | undefined =>
    safeLine(text ?? '', limit) || undefined;
  return {
    title: safeLine(title),
    url: field(url, 2000),
    snippet: field(snippet, 300),
    price: field(price, 40),
    date: field(date, 60),
    place: field(place, 120),
    sponsored: sponsored || undefined,
    fields: fields?.length ? safeFields(fields.slice(0, MAX_FIELDS), 300) : undefined,
  };
}

/** What the page shows wins for the title and the price, and what it describes wins for the date and the place. */
function merged(shown: Result, described: Result[]): Result {
  const namesakes = described.filter(({ title, url }) => title === shown.title && (!url || !shown.url));
  const known =
    described.find(({ url }) => url && url === shown.url) ?? (namesakes.length === 1 ? namesakes[0] : undefined);
  return safeRecord({
    ...shown,
    url: shown.url || known?.url,
    snippet: shown.snippet || known?.snippet,
    price: shown.price || known?.price,
    date: known?.date || shown.date,
    place: known?.place || shown.place,
  });
}

function commonEndingOf(items: Item[], { pageText, mentions }: ItemSearch): string | undefined {
  const endings = items.slice(0, 50).map(({ end }) => pageText.runs[end - 1]?.text.trim() ?? '');
  const isCommon = (text: string): boolean =>
    endings.filter((other) => other === text).length > Math.max(endings.length / 2, 1);
  return endings.find((text) => isCommon(text) && !mentions(text));
}

/** The cells of those items that are rows under headings. */
function cellsOf(items: Item[]): Map<Element, LabelledValue[]> {
  const tables = Map.groupBy(
    items.map(({ parts }) => parts[0].element),
    tableOf,
  );
  return new Map(
    [...tables].flatMap(([table, rows]) => (table && hasHeadings(table) ? [...readRows(table, rows).cells] : [])),
  );
}

export function recordsOf(items: Item[], search: ItemSearch, described: Result[]): Result[] {
  const commonEnding = commonEndingOf(items, search);
  const titles = titlesOf(items, search);
  const cells = cellsOf(items);
  return items.map((item, index) => {
    const reader = new RecordReader(item, titles[index] as Title, commonEnding, search);
    return merged(reader.record(cells.get(item.parts[0].element)), described);
  });
}
