// Detects a page that is still loading.

import { CONTROLS, childrenOf, GRAPHICS, isElement, isText, MAIN, pageRoot, queryAll } from '../dom/flat-tree';
import { LOADING } from '../dom/text/vocabulary';
import { attribute, hintsOf, plainWords, wordsIn } from '../dom/text/words';
import { hasOpacity, isLaidOut, isRendered, isVisible } from '../dom/visibility';
import { type Line, PageText } from '../records/page-text';

/** A page with fewer lines of text may be only the shell of an application. */
const FEW_LINES = 12;

/** "Searching…" is a status; "Loading docks for sale" and a link named "Loading" are not. */
export function saysLoading({ text, part }: Line): boolean {
  if (text.length > 80 || part.element.closest('a[href],h1,mark')) return false;
  const words = plainWords(text);
  return LOADING.test(words) && (/(\.\.|…)$/.test(text) || wordsIn(words).length <= 2);
}

/** True on a page that only says "one moment" and then sends the browser on. */
export function refreshesSoon(): boolean {
  return Number.parseFloat(attribute(document.querySelector('meta[http-equiv=refresh i]'), 'content')) <= 10;
}

function spins(element: Element): boolean {
  return element
    .getAnimations({ subtree: true })
    .some((animation) => animation.effect?.getTiming().iterations === Infinity);
}

/** True while a busy region, a progress bar with no value, or a moving spinner or skeleton is in view. */
export function showsSpinner(): boolean {
  const declared = '[aria-busy=true],progress:not([value]),[role=progressbar]:not([aria-valuenow])';
  const hinted = ['spin', 'load', 'skeleton'].map((word) => `[class*=${word} i]`).join();
  return queryAll(`${declared},${hinted}`)
    .slice(0, 200)
    .some((element) => {
      const isSpinner =
        / (spinner|loading|loader|skeleton) /.test(hintsOf(element)) && !element.matches('html,body,img');
      if (!element.matches(declared) && !(isSpinner && spins(element))) return false;
      const isShown = element.matches('[aria-busy]') ? isLaidOut(element) : isVisible(element);
      return isShown && hasOpacity(element) && element.getBoundingClientRect().top < innerHeight;
    });
}

/** True for a page that shows next to nothing, or shows that more is to come. */
export function looksUnfinished(): boolean {
  if (showsSpinner()) return true;
  const lines = new PageText().linesOf();
  return lines.length < FEW_LINES || lines.some(saysLoading);
}

function showsContent(node: Node): boolean {
  if (isText(node)) return node.data.trim() !== '';
  if (!isElement(node) || !isRendered(node)) return false;
  return node.matches(`${CONTROLS},${GRAPHICS},iframe`) || childrenOf(node).some(showsContent);
}

/** True for an application that has drawn its menus and toolbars, but nothing yet in its main region. */
export function hasEmptyMain(): boolean {
  const main = document.querySelector(MAIN);
  return main !== null && isRendered(main) && !showsContent(main);
}

export function isBlank(): boolean {
  return !showsContent(pageRoot());
}
