// Reads a page's JSON-LD, for declared search addresses and for facts about its results.
import type { Record as Result } from '../../shared/protocol';
import { webAddress } from '../dom/words';

export type Thing = Record<string, unknown>;

const MOST_THINGS = 3000;

function isThing(value: unknown): value is Thing {
  return typeof value === 'object' && value !== null;
}

/** Every object in the page's JSON-LD, however it is nested. */
export function things(): Thing[] {
  const found: Thing[] = [];
  for (const script of document.querySelectorAll('script[type="application/ld+json" i]')) {
    try {
      found.push(...[JSON.parse(script.textContent)].filter(isThing));
    } catch {
      // Many sites ship one broken block beside good ones.
    }
  }
  for (const thing of found) {
    if (found.length < MOST_THINGS) found.push(...Object.values(thing).filter(isThing).slice(0, MOST_THINGS));
  }
  return found;
}

export function isOfType(thing: Thing, type: RegExp): boolean {
  return [thing['@type']].flat().some((name) => typeof name === 'string' && type.test(name));
}

/** The first text at a path, where any step may be a list. */
export function textAt(value: unknown, ...path: string[]): string {
  const first: unknown = Array.isArray(value) ? value[0] : value;
  const [step, ...rest] = path;
  if (step !== undefined) return isThing(first) ? textAt(first[step], ...rest) : '';
  return typeof first === 'string' || typeof first === 'number' ? String(first) : '';
}

function placeOf(thing: Thing): string {
  const place = thing.location ?? thing.jobLocation;
  const town = textAt(place, 'address', 'addressLocality') || textAt(place, 'address');
  return [textAt(place) || textAt(place, 'name'), town].filter(Boolean).join(', ');
}

function recordOf(thing: Thing): Result {
  const amount = textAt(thing.offers, 'price') || textAt(thing.offers, 'lowPrice');
  const address = textAt(thing.url) || textAt(thing.offers, 'url') || textAt(thing.item);
  return {
    title: textAt(thing.name) || textAt(thing.headline) || textAt(thing.title),
    url: address && webAddress(address)?.href,
    snippet: textAt(thing.description),
    price: amount && `${amount} ${textAt(thing.offers, 'priceCurrency')}`.trim(),
    date: textAt(thing.startDate) || textAt(thing.datePublished) || textAt(thing.datePosted),
    place: placeOf(thing),
  };
}

/** The events, products, articles and other listed things that the page describes. */
export function describedRecords(): Result[] {
  const listed = /Event$|Festival|Product|Article|Posting|Recipe|Book$|Movie|Course|Hotel|Restaurant|ListItem/;
  const all = things();
  const crumbs = new Set(all.filter((thing) => isOfType(thing, /Breadcrumb/)).flatMap((list) => list.itemListElement));
  return all
    .filter((thing) => isOfType(thing, listed) && !crumbs.has(thing))
    .map(recordOf)
    .filter((record) => record.title);
}
