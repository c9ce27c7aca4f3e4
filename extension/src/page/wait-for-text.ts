import { bestFit, Fit, type TextWait } from '../shared/text-fit';
import { nextFrame } from './dom/animation';
import { focusedCanvasTerminal } from './dom/drawn-editors';
import { pageRoot } from './dom/flat-tree';
import { counts, flushMutations } from './dom/mutations';
import { hasOpacity, isLaidOut, isRendered, viewportSide } from './dom/visibility';
import { visibleText } from './queries';
import { patternFor, textMatches } from './targets/text-index';

/** Out of view, a page often keeps its content transparent until it is scrolled to. */
const isFadedOut = (element: Element): boolean =>
  isLaidOut(element) && !hasOpacity(element) && viewportSide(element) === 0;

function fitOnPage(text: string): Fit {
  const pattern = patternFor(text);
  const inText = bestFit(visibleText(), pattern);
  if (inText === Fit.none) return inText;
  const matches = textMatches(pattern, pageRoot()).filter(({ element, isText }) => isText && isRendered(element));
  // The index has no match for a phrase that runs across blocks.
  if (matches.length === 0) return inText;
  return matches.reduce<Fit>((best, { element, fit }) => (fit > best && !isFadedOut(element) ? fit : best), Fit.none);
}

/** Resolves when the text is there or gone, as wanted, or when the time is up. */
export async function awaitText({ text, gone, least, ms }: TextWait): Promise<Fit> {
  const deadline = performance.now() + ms;
  let fit: Fit = Fit.none;
  for (let checkedAt = -1; ; await nextFrame()) {
    flushMutations();
    // A canvas changes with no mutation.
    if (checkedAt !== counts.all || focusedCanvasTerminal()) fit = fitOnPage(text);
    if (fit >= least !== gone || performance.now() >= deadline) return fit;
    checkedAt = counts.all;
  }
}
