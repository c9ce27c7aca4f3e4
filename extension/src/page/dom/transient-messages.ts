// Messages that come and go between two diffs, such as a toast or "Copied!". No diff would show them.
import type { Change } from '../../shared/protocol';
import { closest, collapseSpace, contains, isEditable, isSmall, isText, parentOf, textNodesIn } from './flat-tree';
import { safeLine } from './masking/secrets';
import { isReadable } from './visibility';

/** Text that is gone sooner than this could not have been read by a person. */
const READABLE_MS = 100;
const MAX_WATCHED = 40;
const MAX_REPORTED = 3;
const MESSAGES = '[role=alert],[role=status],[aria-live]:not([aria-live=off]),[class*=toast i],[class*=snackbar i]';
const PROGRESS = /(…|\.\.\.|%)$|^(loading|please wait)\b/i;

interface SeenText {
  holder: Element;
  phrases: Map<Text, string>;
  isMessage: boolean;
}

const pending = new Set<Node>();
let seenTexts: SeenText[] = [];

function isShown(text: Text): boolean {
  const holder = parentOf(text);
  return holder !== null && isReadable(holder) && !isEditable(holder);
}

function phrasesIn(holder: Element): Map<Text, string> {
  const texts = textNodesIn(holder).filter((text) => /[\p{L}\p{N}]/u.test(text.data) && isShown(text));
  return new Map(texts.map((text) => [text, collapseSpace(text.data)]));
}

function readPending(isActing: boolean): void {
  for (const holder of new Set([...pending].map((node) => (isText(node) ? parentOf(node) : (node as Element))))) {
    if (!(holder instanceof Element) || !holder.isConnected || !isSmall(holder)) continue;
    const isMessage = closest(holder, MESSAGES) !== undefined || holder.querySelector(MESSAGES) !== null;
    const phrases = isMessage || isActing ? phrasesIn(holder) : undefined;
    if (phrases?.size) seenTexts.push({ holder, phrases, isMessage });
  }
  pending.clear();
  seenTexts = seenTexts.slice(-MAX_WATCHED);
}

/** Reads a node that has changed, once it has stayed for a moment. Between actions only messages count. */
export function watchTransient(node: Node, isActing: boolean): void {
  if (pending.size === 0) setTimeout(readPending, READABLE_MS, isActing);
  if (pending.size < MAX_WATCHED) pending.add(node);
}

export function dropTransients(): void {
  pending.clear();
  seenTexts = [];
}

/**
 * Text that appeared and went again, and that no diff has. When there are other changes, only alerts and toasts
 * are reported, and not those whose element holds one of the changes.
 */
export function takeTransients(isKnown: (phrase: string) => boolean, changedNodes: Node[]): Change[] {
  const reported = new Set<string>();
  for (const { holder, phrases, isMessage } of seenTexts) {
    if (changedNodes.length > 0 && (!isMessage || changedNodes.some((node) => contains(holder, node)))) continue;
    const gone = [...phrases].filter(([text, phrase]) => collapseSpace(text.data) !== phrase || !isShown(text));
    const unknown = gone.map(([, phrase]) => safeLine(phrase)).filter((phrase) => !isKnown(phrase));
    const text = safeLine(unknown.join(' '));
    if (text && !PROGRESS.test(text)) reported.add(text);
  }
  dropTransients();
  return [...reported]
    .slice(-MAX_REPORTED)
    .map((text) => ({ added: true, node: { role: 'status', states: ['shown briefly'], text } }));
}
