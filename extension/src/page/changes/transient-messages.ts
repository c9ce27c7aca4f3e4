// Messages that come and go between two looks at the page, such as a toast or "Copied!". No diff would show them.
import type { Change } from '../../shared/protocol';
import { closest, collapse, contains, isEditable, isSmall, isText, parentOf } from '../dom/flat-tree';
import { tidy } from '../dom/secrets';

/** What is gone sooner than this was never there to be read. */
const READABLE_MS = 100;
const MOST_WATCHED = 40;
const MOST_TOLD = 3;
const MESSAGES = '[role=alert],[role=status],[aria-live]:not([aria-live=off]),[class*=toast i],[class*=snackbar i]';
const PROGRESS = /(…|\.\.\.|%)$|^(loading|please wait)\b/i;

interface Sighting {
  holder: Element;
  phrases: Map<Text, string>;
  isMessage: boolean;
}

const pending = new Set<Node>();
let sightings: Sighting[] = [];

function isShown(text: Text): boolean {
  const holder = parentOf(text);
  const isDrawn = holder?.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return holder !== null && isDrawn === true && !isEditable(holder);
}

function phrasesIn(holder: Element): Map<Text, string> {
  const phrases = new Map<Text, string>();
  const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  for (let text = walker.nextNode(); text && isText(text); text = walker.nextNode()) {
    if (/[\p{L}\p{N}]/u.test(text.data) && isShown(text)) phrases.set(text, collapse(text.data));
  }
  return phrases;
}

function sight(isActing: boolean): void {
  for (const holder of new Set([...pending].map((node) => (isText(node) ? parentOf(node) : (node as Element))))) {
    if (!(holder instanceof Element) || !holder.isConnected || !isSmall(holder)) continue;
    const isMessage = closest(holder, MESSAGES) !== undefined || holder.querySelector(MESSAGES) !== null;
    const phrases = isMessage || isActing ? phrasesIn(holder) : undefined;
    if (phrases?.size) sightings.push({ holder, phrases, isMessage });
  }
  pending.clear();
  sightings = sightings.slice(-MOST_WATCHED);
}

/** Reads a node that has changed, once it has stayed for a moment. Between actions only messages count. */
export function watchForFlash(node: Node, isActing: boolean): void {
  if (pending.size === 0) setTimeout(sight, READABLE_MS, isActing);
  if (pending.size < MOST_WATCHED) pending.add(node);
}

export function dropFlashes(): void {
  pending.clear();
  sightings = [];
}

/**
 * What was shown and has gone again, less what the caller has been told or will be. Beside other news, only messages
 * are told, and not those that gave way to that news.
 */
export function takeFlashes(isKnown: (phrase: string) => boolean, news: Node[]): Change[] {
  const told = new Set<string>();
  for (const { holder, phrases, isMessage } of sightings) {
    if (news.length > 0 && (!isMessage || news.some((node) => contains(holder, node)))) continue;
    const gone = [...phrases].filter(([text, phrase]) => collapse(text.data) !== phrase || !isShown(text));
    const unknown = gone.map(([, phrase]) => tidy(phrase)).filter((phrase) => !isKnown(phrase));
    const text = tidy(unknown.join(' '));
    if (text && !PROGRESS.test(text)) told.add(text);
  }
  dropFlashes();
  return [...told]
    .slice(-MOST_TOLD)
    .map((text) => ({ added: true, node: { role: 'status', states: ['shown briefly'], text } }));
}
