// The page queries behind browser_read and extract_semantic_data.
import {
  type FetchedFile,
  type FieldMatches,
  type FieldRequest,
  type Markup,
  type MarkupRequest,
  Mask,
} from '../../shared/protocol';
import { isRefusal, Refusal } from '../../shared/refusal';
import { readCanvasTerminal } from '../dom/copy-events';
import { isElement, isField, queryAll } from '../dom/flat-tree';
import { holdsToken } from '../dom/masking/masked';
import { sensitivityOf, shownValueOf } from '../dom/masking/secrets';
import { isRendered } from '../dom/visibility';
import { selectAll } from '../targets/locate';
import { isRef, knowsRef, nodeOf } from '../targets/refs';
import { escaped, shownAttribute } from './attributes';
import { MarkupWriter } from './markup';

const MAX_MATCHES = 1000;
const LARGEST_FILE_MIB = 16;

/** Learns every secret before any text is written, so that an echo above its field is masked too. */
function learnSecrets(): void {
  for (const field of queryAll('input:not([type=hidden]),textarea')) sensitivityOf(field);
}

function markup({ ref, data }: MarkupRequest): Markup {
  readCanvasTerminal();
  learnSecrets();
  const target = ref && knowsRef(ref) ? nodeOf(ref) : undefined;
  const root = isElement(target) ? target : document.documentElement;
  const writer = new MarkupWriter(Boolean(data));
  return { html: root ? writer.write(root) : '', mime: document.contentType, scoped: root === target, cut: writer.cut };
}

function matchesOf(selector: string): Element[] {
  if (!isRef(selector)) return selectAll(selector);
  return knowsRef(selector) ? [nodeOf(selector)].filter(isElement) : [];
}

/** The value of an element that has no text of its own. */
function ownValue(element: Element, attribute?: string): string | undefined {
  if (attribute && (attribute !== 'value' || !isField(element))) return shownAttribute(element, attribute) ?? '';
  if (holdsToken(element)) return Mask;
  if (isField(element) || element instanceof HTMLSelectElement) return shownValueOf(element);
  const implied = ({ meta: 'content', img: 'src', link: 'href' } as Record<string, string>)[element.localName];
  return typeof implied === 'string' ? (shownAttribute(element, implied) ?? '') : undefined;
}

function field({ selector, attribute, all }: FieldRequest): FieldMatches {
  let found: Element[];
  try {
    found = matchesOf(selector);
  } catch (error) {
    return { values: [], count: 0, invalid: isRefusal(error, 'gone', 'not_found') ? undefined : true };
  }
  const name = attribute?.toLowerCase();
  if (name) found = found.filter((element) => element.hasAttribute(name) || (name === 'value' && isField(element)));
  const drawn = found.filter(isRendered);
  const hidden = drawn.length === 0;
  if (!hidden) found = drawn;
  const writer = new MarkupWriter(hidden);
  const values = found.slice(0, all ? MAX_MATCHES : 1).map((element) => {
    const value = ownValue(element, name);
    return value === undefined ? writer.write(element) : `<pre>${escaped(value.slice(0, 50_000).toWellFormed())}</pre>`;
  });
  return { values, count: found.length, hidden };
}

function fields(requests: FieldRequest[]): FieldMatches[] {
  learnSecrets();
  return requests.map(field);
}

/** Fetches the tab's own address again, with the user's cookies, from the cache if it is there. */
async function file(): Promise<FetchedFile> {
  const refuse = (why: string): Refusal => new Refusal('unreadable', `The PDF ${why} Use browser_take_screenshot.`);
  const response = await fetch(location.href, { cache: 'force-cache', mode: 'same-origin' }).catch(() => undefined);
  if (!response?.ok || !response.body) {
    throw refuse(`could not be fetched again (${response ? `status ${response.status}` : 'no answer'}).`);
  }
  const chunks: BlobPart[] = [];
  let size = 0;
  for await (const chunk of response.body) {
    size += chunk.length;
    if (size > LARGEST_FILE_MIB << 20) throw refuse(`is over the limit of ${LARGEST_FILE_MIB} MiB.`);
    chunks.push(chunk);
  }
  return { bytes: await base64Of(new Blob(chunks)) };
}

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^[^,]*,?/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

export const readQueries = { markup, fields, file };
