// Finds the entry points to a hidden search box: icons, fake fields and links to a search page.
import { BUTTONS, closest, contains, isDisabled, isField, PAGE_CHROME, queryAll } from '../../dom/flat-tree';
import { captionOf } from '../../dom/names';
import { COMMITS, FIND, MAGNIFIER, SEARCH, SECONDARY_BUTTON } from '../../dom/text/vocabulary';
import { attribute, attributes, identifierWords, plainWords, webAddress, wordsIn } from '../../dom/text/words';
import { isConcealed, isLaidOut, isVisible } from '../../dom/visibility';
import { showsMagnifier } from './magnifier';
import { NAMES_PALETTE_KEY } from './shortcuts';
import { controlsOf, FIELDS, groupOf, iconHintsOf, isUsableField } from './surroundings';

const MAX_ENTRY_POINTS = 4;
const NAMED = ['class', 'id', 'aria-label', 'title'].map((name) => `:is(div,span,i,svg,li,img)[${name}*=search i]`);
const CANDIDATES = `${BUTTONS},a,summary,label,input[readonly],[onclick],[tabindex="0"],[role=searchbox],${NAMED.join()}`;
const CLICKABLE = `${BUTTONS},a,summary,label,input,[onclick],[tabindex="0"]`;

/** Words that are about searching without being a way in, such as "Search tips" and "Save this search". */
function isAboutSearch(words: string): boolean {
  return (
    / (engines?|saved?|tips|help|history|recent|alerts?|results?|settings|seo) /.test(words) || COMMITS.test(words)
  );
}

/** True for a button that shows a command palette's shortcut, or is dressed as a field, as in "Jump to…". */
function opensPalette(control: Element, shown: string): boolean {
  if (control.matches('a[href]') || COMMITS.test(plainWords(shown))) return false;
  const hasShortcut = NAMES_PALETTE_KEY.test(`${shown} ${attribute(control, 'aria-keyshortcuts')}`);
  return control.matches(CLICKABLE) && (hasShortcut || (FIND.test(plainWords(shown)) && /…|\.\.\./.test(shown)));
}

/** Lower down, a bare magnifier zooms a picture. */
function isInTopBar(control: Element): boolean {
  return control.getBoundingClientRect().top + scrollY < 160;
}

/** How surely a control's words or icon say "search". Zero if they do not. */
function grade(control: Element): number {
  const shown = isField(control) ? attributes(control, 'placeholder', 'value') : control.textContent.slice(0, 200);
  const caption = plainWords(shown).trim() ? plainWords(shown) : captionOf(control);
  // A link with more words is a headline that happens to have the word in it.
  const isShort = wordsIn(caption).length <= (control.matches('a[href]') ? 4 : 8);
  if (isShort && (SEARCH.test(caption) || SEARCH.test(plainWords(attributes(control, 'aria-label', 'title'))))) {
    return isAboutSearch(caption)
      ? 0
      : 4 + (wordsIn(caption).length <= 3 ? 1 : 0) - (SECONDARY_BUTTON.test(caption) ? 3 : 0);
  }
  if (isShort && opensPalette(control, shown)) return 3;
  if (!caption.trim() && control.matches(CLICKABLE) && isInTopBar(control) && showsMagnifier(control)) return 2;
  const hints = iconHintsOf(control);
  const isIcon = wordsIn(caption).join('').length <= 2 || / (ctrl|cmd|k) $|looking for/.test(caption);
  return isIcon && (SEARCH.test(hints) || MAGNIFIER.test(hints)) && !/ (close|clear|reset|zoom|plus|minus) /.test(hints)
    ? 3
    : 0;
}

/** The address of another page that a link leads to. */
function destinationOf(control: Element): string | undefined {
  const written = control.localName === 'a' ? attribute(control, 'href') : '';
  const url = written && (!written.startsWith('#') || /^#[/!]/.test(written)) ? webAddress(written) : undefined;
  return url && url.href !== location.href ? url.href : undefined;
}

/** True for a control that serves the fields beside it, such as the address look-up of a sign-up form. */
function servesOtherFields(control: Element): boolean {
  const group = groupOf(control);
  const isOnShow = (field: Element): boolean => isVisible(field) && !isConcealed(field) && field !== control;
  if (group instanceof HTMLFormElement)
    return controlsOf(group, 'input:not([readonly]),textarea,select')
      .filter((field) => !field.matches(BUTTONS))
      .some(isOnShow);
  return [control.previousElementSibling, control.nextElementSibling].some(
    (next) => next && isUsableField(next) && isOnShow(next),
  );
}

function mayOpen(control: Element): boolean {
  if (!control.matches(CLICKABLE) && getComputedStyle(control).cursor !== 'pointer' && control.childElementCount > 1)
    return false;
  if (control.matches('[aria-expanded=true]') || queryAll(FIELDS, control).some(isUsableField)) return false;
  const labelled = control instanceof HTMLLabelElement ? control.control : null;
  // Only a hidden checkbox is the switch of a panel.
  return !(labelled && isVisible(labelled) && !isConcealed(labelled)) && !servesOtherFields(control);
}

export interface EntryPoints {
  openers: Element[];
  pages: string[];
}

/** Controls that may reveal a box, and linked search pages, the likeliest first. Buttons of visible boxes are no openers. */
export function findEntryPoints(boxButtons: Element[]): EntryPoints {
  const graded = queryAll(CANDIDATES)
    .filter((control) => control.textContent.length < 200)
    .slice(0, 2000)
    .filter(isLaidOut)
    .map((control) => ({ control, own: grade(control) || gradeLink(control) }))
    .filter(({ control, own }) => own > 0 && isVisible(control) && !isDisabled(control))
    .map(({ control, own }) => ({
      control,
      score: own + (closest(control, PAGE_CHROME) ? 1 : 0) + (control.matches(CLICKABLE) ? 2 : 0),
    }))
    .sort((a, b) => b.score - a.score);
  const entries: EntryPoints = { openers: [], pages: [] };
  const taken = [...boxButtons];
  for (const { control } of graded) {
    if (taken.some((other) => contains(other, control) || contains(control, other))) continue;
    taken.push(control);
    const destination = destinationOf(closest(control, 'a[href]') ?? control);
    if (destination) entries.pages.push(destination);
    else if (mayOpen(closest(control, CLICKABLE) ?? control)) entries.openers.push(control);
  }
  const declared = webAddress(
    attribute(document.querySelector('link[rel=search]:not([type*=opensearch])'), 'href') || 'about:blank',
  );
  const pages = new Set([...entries.pages, ...(declared && declared.href !== location.href ? [declared.href] : [])]);
  return { openers: entries.openers.slice(0, MAX_ENTRY_POINTS), pages: [...pages].slice(0, MAX_ENTRY_POINTS) };
}

/** Grades a link that does not read "Search": by an address such as /search, or a caption such as "Find events". */
function gradeLink(control: Element): number {
  if (!destinationOf(control)) return 0;
  const path = /([^/?#]+)\/?$/.exec(attribute(control, 'href'))?.[1] ?? '';
  const words = identifierWords(path.replace(/\.\w+$/, ''));
  if (wordsIn(words).length === 1 && SEARCH.test(words)) return 2;
  const caption = plainWords(control.textContent);
  return wordsIn(caption).length <= 2 &&
    FIND.test(caption) &&
    !/ (us|more|out) /.test(caption) &&
    closest(control, PAGE_CHROME)
    ? 0.5
    : 0;
}
