// Reads a page's JSON-LD, for declared search addresses and for facts about its results.
import type { Record as Result } from '../../shared/protocol';
import { webAddress } from '../dom/text/words';

export type JsonLdObject = Record<string, unknown>;

const MAX_OBJECTS = 3000;

function isObject(value: unknown): value is JsonLdObject {
  return typeof value === 'object' && value !== null;
}

/** Every object in the page's JSON-LD, however it is nested. */
export function jsonLdObjects(): JsonLdObject[] {
  const found: JsonLdObject[] = [];
  for (const script of document.querySelectorAll('script[type="application/ld+json" i]')) {
    try {
      found.push(...[JSON.parse(script.textContent)].filter(isObject));
    } catch {
      // Many sites ship one broken block beside good ones.
    }
  }
  for (const thing of found) {
    if (found.length < MAX_OBJECTS) found.push(...Object.values(thing).filter(isObject).slice(0, MAX_OBJECTS));
  }
  return found;
}

export function isOfType(thing: JsonLdObject, type: RegExp): boolean {
  return [thing['@type']].flat().some((name) => typeof name === 'string' && type.test(name));
}

/** The first text at a path, where any step may be a list. */
export function textAt(value: unknown, ...path: string[]): string {
  const first: unknown = Array.isArray(value) ? value[0] : value;
  const [step, ...rest] = path;
  if (step !== undefined) return isObject(first) ? textAt(first[step], ...rest) : '';
  return typeof first === 'string' || typeof first === 'number' ? String(first) : '';
}

function placeOf(thing: JsonLdObject): string {
  const place = thing.location ?? thing.jobLocation;
  const town = textAt(place, 'address', 'addressLocality') || textAt(place, 'address');
  return [textAt(place) || textAt(place, 'name'), town].filter(Boolean).join(', ');
}

function recordOf(thing: JsonLdObject): Result {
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
  const all = jsonLdObjects();
  const crumbs = new Set(all.filter((thing) => isOfType(thing, /Breadcrumb/)).flatMap((list) => list.itemListElement));
  return all
    .filter((thing) => isOfType(thing, listed) && !crumbs.has(thing))
    .map(recordOf)
    .filter((record) => record.title);
}
