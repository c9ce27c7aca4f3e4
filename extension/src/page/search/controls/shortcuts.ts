// Chooses the keys that may open a search box which no control leads to.
import { focusedElement, isEditable } from '../../dom/flat-tree';
import { FIND, SEARCH } from '../../dom/text/vocabulary';
import { plainWords } from '../../dom/text/words';
import type { PageText } from '../../records/page-text';

const PALETTE_KEY = 'ControlOrMeta+k';
const SLASH = '/';
const HINT_CHARS = 120;

export const NAMES_PALETTE_KEY = /(ctrl|control|cmd|meta|strg|⌘)[\s+-]*k\b/i;
const NAMES_SLASH = /(^|[\s"'“‘([])\/($|[\s"'”’)\]])/;

/** The likeliest key comes first. In a field a slash is text and Ctrl+K may edit, so there only a named Ctrl+K is offered. */
export function findShortcuts(pageText: PageText): { shortcuts: string[]; hinted: boolean } {
  const hints = pageText.linesOf().flatMap(({ text }) => (text.length <= HINT_CHARS ? text : []));
  const speaksOfSearch = (text: string): boolean => SEARCH.test(plainWords(text)) || FIND.test(plainWords(text));
  const namesPalette = hints.some((text) => NAMES_PALETTE_KEY.test(text));
  const namesSlash = hints.some((text) => NAMES_SLASH.test(text) && speaksOfSearch(text));
  const focused = focusedElement();
  if (focused && (isEditable(focused) || focused.matches('select,iframe,canvas')))
    return { shortcuts: namesPalette ? [PALETTE_KEY] : [], hinted: namesPalette };
  return { shortcuts: namesSlash ? [SLASH, PALETTE_KEY] : [PALETTE_KEY, SLASH], hinted: namesPalette || namesSlash };
}
