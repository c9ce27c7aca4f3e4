// Finds the control that leads to the next page of results.
import { BUTTONS, closest, isDisabled, queryAll } from '../dom/flat-tree';
import { isVisible } from '../dom/visibility';
import { attribute, hintsOf, wordsIn } from '../dom/words';
import { captionOf } from '../search/controls/surroundings';
import { MORE, NEXT } from '../search/vocabulary';

const PAGERS = ['pagina', 'pager', 'paging']
  .flatMap((word) => [`[class*=${word} i]`, `[aria-label*=${word} i]`, `[id*=${word} i]`])
  .join();

/** True for a control that is drawn under the last result. */
function follows(control: Element, last: Element | undefined): boolean {
  if (!last || closest(control, 'aside,footer')) return false;
  const gap = control.getBoundingClientRect().top - last.getBoundingClientRect().bottom;
  return gap > -2 && gap < 250;
}

function grade(control: Element, nextNumber: string, last: Element | undefined): number {
  const text = control.textContent.trim();
  if (text.length > 40) return 0;
  if (/\bnext\b/i.test(attribute(control, 'rel'))) return 5;
  const caption = captionOf(control);
  const inPager = control.closest(PAGERS) !== null;
  if (
    NEXT.test(caption) &&
    wordsIn(caption).length <= 6 &&
    !/ (slide|image|photo|month|week|day|topic|chapter) /.test(caption)
  )
    return inPager ? 4 : 3;
  if (inPager && / next /.test(hintsOf(control) + hintsOf(control.parentElement))) return 3;
  if (MORE.test(caption) && follows(control, last)) return 2.5;
  if (/^[›>→]$/.test(text) || (inPager && text === '»')) return 2;
  return inPager && text === nextNumber ? 1 : 0;
}

/** Items are the results themselves, one of which may well be called "Next". */
export function findNext(items: Element[]): Element | undefined {
  const current = queryAll(PAGERS).flatMap((pager) => pager.querySelector('[aria-current],.active,.current') ?? [])[0];
  const nextNumber = String(Number(current?.textContent ?? 1) + 1);
  const isUsable = (control: Element): boolean =>
    isVisible(control) &&
    !isDisabled(control) &&
    !closest(control, '.disabled,[class*=carousel i],[class*=slider i],[class*=swiper i]') &&
    !items.some((item) => item.contains(control));
  return queryAll(`a[href],${BUTTONS}`)
    .slice(-1500)
    .map((control) => ({ control, grade: grade(control, nextNumber, items.at(-1)) }))
    .filter((graded) => graded.grade > 0 && isUsable(graded.control))
    .sort((a, b) => b.grade - a.grade)[0]?.control;
}
