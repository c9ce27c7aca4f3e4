// Recognises walls: sign-in forms, consent banners and bot checks that block a page. They are only ever reported.

import type { Wall, WallKind } from '../../shared/protocol';
import { BUTTONS, closest, contains, DIALOGS, elementAt, MAIN, queryAll, selfAndAncestors } from '../dom/flat-tree';
import { BOT_CHECK, hasChallenge, MUST_SIGN_IN, SIGN_IN } from '../dom/login';
import { safeLine } from '../dom/masking/secrets';
import { authoredNameOf, captionOf, contentOf } from '../dom/names';
import { AGREE, CONSENT } from '../dom/text/vocabulary';
import { attributes, hintsOf, identifierWords, plainWords } from '../dom/text/words';
import { queryVisible } from '../dom/visibility';
import type { PageText } from '../records/page-text';
import { FIELDS, isUsableField } from './controls/surroundings';

/** A page with more text than this, outside its header and footer, is more than a wall. */
const WALL_CHARS = 1500;
function kindOf(layer: Element): WallKind {
  const frames = queryVisible('iframe', layer).map((frame) => identifierWords(attributes(frame, 'id', 'title', 'src')));
  const marks = hintsOf(layer) + frames.join('');
  const words = plainWords(`${authoredNameOf(layer)} ${contentOf(layer, 1500)}`);
  const agrees = queryVisible(`${BUTTONS},a`, layer).some((button) => AGREE.test(captionOf(button)));
  if (queryVisible('[type=password]', layer).length > 0 || MUST_SIGN_IN.test(words)) return 'login';
  if (CONSENT.test(marks) || (CONSENT.test(words) && agrees) || /cookie/.test(words)) return 'consent';
  if (BOT_CHECK.test(words + marks) || hasChallenge(layer)) return 'bot';
  return SIGN_IN.test(plainWords(titleOf(layer))) ? 'login' : 'dialog';
}

function titleOf(layer: Element): string {
  const heading = queryVisible('h1,h2,h3,[role=heading]', layer)[0];
  const frame = queryVisible('iframe[title]', layer)[0];
  return safeLine(
    authoredNameOf(layer) || (heading && contentOf(heading)) || contentOf(layer) || attributes(frame, 'title'),
    80,
  );
}

function isFloating(element: Element): boolean {
  const { position, zIndex } = getComputedStyle(element);
  return position === 'fixed' || (position === 'absolute' && Number(zIndex) > 0);
}

function fillsViewport(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  return width >= innerWidth * 0.9 && height >= innerHeight * 0.9;
}

/** The outermost fixed element at a point. */
function layerAt(x: number, y: number): Element | undefined {
  const hit = elementAt(x, y);
  return hit ? selfAndAncestors(hit).filter(isFloating).toArray().at(-1) : undefined;
}

/** A layer that covers the page, and what it says. */
export interface Overlay {
  wall: Wall;
  /** The backdrop and the panel, which may be one element. */
  layers: Element[];
}

function overlayOf(panel: Element, backdrop = panel): Overlay {
  return { wall: { kind: kindOf(panel), name: titleOf(panel) }, layers: [panel, backdrop] };
}

/** The modal dialog or the overlay that covers the whole page, if there is one. */
export function findOverlay(pageText: PageText): Overlay | undefined {
  const modal = queryVisible('dialog:modal').at(-1);
  if (modal) return overlayOf(modal);
  const layers = [layerAt(innerWidth / 2, innerHeight / 2), layerAt(2, 2), layerAt(innerWidth / 2, innerHeight - 20)];
  const backdrop = layers.find((layer) => layer && fillsViewport(layer));
  if (!backdrop || backdrop.querySelector(MAIN)) return undefined;
  const dialog = queryVisible(DIALOGS).at(-1);
  // An application's shell is fixed and fills the viewport too, but nothing lies behind it.
  const isBehind = (element: Element): boolean => {
    const { width, height, right, bottom } = element.getBoundingClientRect();
    return width * height > 100 && right > 0 && bottom > 0 && !contains(backdrop, element);
  };
  const hidesSomething =
    [...pageText.runs.slice(0, 200), ...pageText.runs.slice(-200)].some((run) => isBehind(run.part.element)) ||
    queryVisible(FIELDS).some(isBehind);
  if (!hidesSomething) return undefined;
  return overlayOf(dialog ?? layers.find((layer) => layer && titleOf(layer)) ?? backdrop, backdrop);
}

/** The overlay that keeps the user from a control: the page's, or a consent banner that lies over it. */
export function overlayOver(control: Element, pageOverlay: Overlay | undefined): Overlay | undefined {
  const box = control.getBoundingClientRect();
  const hit = elementAt(box.left + box.width / 2, box.top + box.height / 2);
  if (hit && contains(control, hit)) return undefined;
  if (pageOverlay) return pageOverlay.layers.some((layer) => contains(layer, control)) ? undefined : pageOverlay;
  const layer = closest(control, '[inert]')
    ? queryVisible(DIALOGS).at(-1)
    : hit && selfAndAncestors(hit).filter(isFloating).toArray().at(-1);
  const overlay = layer && !contains(layer, control) ? overlayOf(layer) : undefined;
  return overlay?.wall.kind === 'dialog' ? undefined : overlay;
}

/** The wall that a page is as a whole. With needsSignInTitle, a password field alone is not enough. */
export function pageWall(pageText: PageText, needsSignInTitle: boolean): Wall | undefined {
  const runs = pageText.runs.filter((run) => run.part.zone === 'content');
  if (runs.reduce((sum, run) => sum + run.text.length, 0) > WALL_CHARS) return undefined;
  const words = plainWords(runs.flatMap((run) => (run.fresh ? run.text : [])).join(' '));
  const heading = queryVisible('h1,h2')[0];
  const name = safeLine((heading && contentOf(heading)) || document.title, 80);
  const titles = plainWords(`${name} ${document.title}`);
  const fields = queryAll(FIELDS).filter(isUsableField);
  const hasPassword = fields.some((field) => field.matches('[type=password]'));
  const saysSignIn = SIGN_IN.test(titles + identifierWords(location.pathname));
  if ((hasPassword && !needsSignInTitle) || (saysSignIn && fields.length > 0) || MUST_SIGN_IN.test(words))
    return { kind: 'login', name };
  const challenges = BOT_CHECK.test(words) || titles.includes(' just a moment ') || hasChallenge();
  if (challenges && fields.length <= 1) return { kind: 'bot', name };
  const asksConsent =
    CONSENT.test(titles + identifierWords(location.pathname)) || titles.includes(' before you continue ');
  return asksConsent && queryVisible(BUTTONS).some((button) => AGREE.test(captionOf(button)))
    ? { kind: 'consent', name }
    : undefined;
}
