// Finds the control that leads to the next page of a list, and what the pager says about the other pages.

import { BUTTONS, closest, contains, DIALOGS, isDisabled, queryAll, selfAndAncestors } from '../dom/flat-tree';
import { captionOf } from '../dom/names';
import { MORE, NEXT } from '../dom/text/vocabulary';
import { attribute, attributes, hintsOf, identifierWords, plainWords, webAddress, wordsIn } from '../dom/text/words';
import { isVisible } from '../dom/visibility';
import { NEXT_HINTS, OTHER_TURNS, PAGER_HINTS } from './labels-and-hints';
import { weighNext } from './weigh';

const PAGERS = ['pagina', 'pager', 'paging', 'pagenav']
  .flatMap((word) => [`[class*=${word} i]`, `[aria-label*=${word} i]`, `[id*=${word} i]`])
  .join();
const CONTROLS = `a,${BUTTONS},[role=link],[onclick],li[tabindex]`;
const CAROUSELS = '[class*=carousel i],[class*=slider i],[class*=swiper i]';
const MAX_CONTROLS = 1500;

export interface Pager {
  next?: Element;
  isLast: boolean;
  hasLater: boolean;
  hasEarlier: boolean;
}

function labelOf(control: Element): string {
  return (control instanceof HTMLInputElement ? control.value : control.textContent).trim();
}

function isOff(control: Element): boolean {
  const isCalledOff = (element: Element | null): boolean =>
    /(^|[\s_-])disabled(\s|$)/i.test(attribute(element, 'class'));
  return isDisabled(control) || isCalledOff(control) || isCalledOff(control.parentElement);
}

/** True for a control that is drawn under the last item. */
function follows(control: Element, last: Element | undefined): boolean {
  if (!last || closest(control, 'aside')) return false;
  const gap = control.getBoundingClientRect().top - last.getBoundingClientRect().bottom;
  return gap > -2 && gap < (closest(control, 'footer') ? 60 : 250);
}

/** The page that is shown, if a numbered control stands among others: the number that is marked, or is no control. */
function currentBeside(control: Element): Element | undefined {
  for (const holder of selfAndAncestors(control).drop(1).take(3)) {
    if (holder.textContent.replace(/\s/g, '').length > 150) return undefined;
    const numbers = [...holder.querySelectorAll('*')].filter(
      (each) => each.childElementCount === 0 && /^\d+$/.test(labelOf(each)) && !each.closest('select'),
    );
    const within = (each: Element, selector: string): boolean =>
      holder.contains(each.closest(selector)?.parentElement ?? null);
    const current =
      numbers.find((each) =>
        within(
          each,
          '[aria-current]:not([aria-current=false]),[class*=active i],[class*=current i],[class*=selected i]',
        ),
      ) ?? numbers.find((each) => !within(each, 'a[href],button:enabled,[role=button],[onclick]'));
    if (!current || numbers.length < 2) continue;
    // Sizes to choose from, such as 25, 50 and 100, have no neighbours.
    const number = Number(labelOf(current));
    return numbers.some((each) => Math.abs(Number(labelOf(each)) - number) === 1) ? current : undefined;
  }
  return undefined;
}

/** How a link's address stands to this page's. */
function addressEvidence(control: Element) {
  const written = attribute(control, 'href');
  const url = written && !written.startsWith('#') ? webAddress(written) : undefined;
  if (!url) return { continuesAddress: false, leadsElsewhere: false };
  const stem = (path: string): string => path.replace(/\.\w+$|\d+/g, '').replace(/\b(page|p|index)\b|[\W_]/g, '');
  const continuesAddress =
    stem(url.pathname) === stem(location.pathname) || /\b(page|p|pg|seite)[/_=-]?\d/i.test(url.pathname + url.search);
  return { continuesAddress, leadsElsewhere: !continuesAddress && !url.search && !/\d\/?$/.test(url.pathname) };
}

function sendsForm(control: Element): boolean {
  const form = control.matches('button:not([type=button]),input') ? (control as HTMLButtonElement).form : null;
  if (attribute(form, 'method').toLowerCase() !== 'post' || closest(control, PAGERS)) return false;
  return queryAll('textarea,input:is([type=text],[type=email],[type=password],:not([type]))', form ?? undefined).some(
    isVisible,
  );
}

/** Naming a control in full is slow, so most are ruled out by their raw words. */
function mayTurn(control: Element, label: string): boolean {
  if (label.length > 40) return false;
  if (!/\p{L}/u.test(label)) return true;
  const words = plainWords(label) + identifierWords(attributes(control, 'rel', 'title', 'aria-label', 'class'));
  return NEXT.test(words) || MORE.test(words);
}

/** Items are the list's own, one of which may well be called "Next". */
export function readPager(items: Element[]): Pager {
  const last = items.at(-1);
  const own = new Set(items);
  const layer = last && selfAndAncestors(last).find((each) => each.matches(`${DIALOGS},[role=listbox]`));
  const pager: Pager = { isLast: false, hasLater: false, hasEarlier: false };
  let hasMuteControl = false;
  const turns = queryAll(CONTROLS)
    .filter((control) => !selfAndAncestors(control).some((each) => own.has(each)))
    .slice(-MAX_CONTROLS)
    .flatMap((control) => {
      const label = labelOf(control);
      if (!mayTurn(control, label) || !isVisible(control) || closest(control, CAROUSELS)) return [];
      const inPager = closest(control, PAGERS) !== undefined;
      const address = addressEvidence(control);
      const isNumber = /^(\d+|…|\.\.\.)$/.test(label);
      const mayBePage =
        isNumber && !address.leadsElsewhere && (inPager || address.continuesAddress || follows(control, last));
      const current = mayBePage ? currentBeside(control) : undefined;
      const page = current ? Number(labelOf(current)) : Number.NaN;
      const isAfter =
        current !== undefined && (current.compareDocumentPosition(control) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
      const caption = captionOf(control);
      const isBehind = layer !== undefined && !contains(closest(layer, DIALOGS) ?? layer, control);
      pager.hasEarlier ||= page > 1 && !isBehind;
      pager.hasLater ||= Number(label) > page && !isBehind;
      const hints = [control, control.parentElement, control.firstElementChild].map(hintsOf).join('');
      const isMute = inPager && !label && !caption.trim() && !isOff(control) && !PAGER_HINTS.test(hints);
      hasMuteControl ||= isMute && follows(control, last);
      const saysNext = NEXT.test(caption) && wordsIn(caption).length <= 8;
      const score = weighNext({
        isRelNext: /\bnext\b/i.test(attribute(control, 'rel')),
        saysNext,
        isCalledNext: NEXT_HINTS.test(hints) && !/ double /.test(hints),
        isArrow: /^[›>→❯▶]$/.test(label),
        isDoubleArrow: /^(»|>>)$/.test(label),
        showsMore: MORE.test(caption) && follows(control, last),
        isNextNumber: Number(label) === page + 1 || (isAfter && !/\d/.test(label) && !pager.hasLater),
        inPager,
        ...address,
        turnsOther: !isNumber && OTHER_TURNS.test(caption),
        sendsForm: sendsForm(control),
        isBehind,
      });
      // Of two lists' pagers, this list's shares more ancestors with it.
      const nearness = last
        ? selfAndAncestors(control)
            .filter((each) => each.contains(last))
            .toArray().length
        : 0;
      const isDead =
        control.matches('a:not([href],[onclick],[role],[tabindex])') && getComputedStyle(control).cursor !== 'pointer';
      return score > 0
        ? {
            control,
            score: score + nearness / 2,
            isOff: isOff(control) || isDead,
            isStep: !isNumber && !MORE.test(caption),
          }
        : [];
    })
    .sort((a, b) => b.score - a.score);
  // Beside a "Next" that is switched off, a weaker sign such as » is no way on.
  pager.isLast = turns[0]?.isOff === true && turns[0].isStep && !pager.hasLater;
  pager.next = pager.isLast ? undefined : turns.find((turn) => !turn.isOff)?.control;
  // An icon with no name may be the way on, so the list cannot be called whole.
  pager.hasLater ||= hasMuteControl && turns.length === 0 && !pager.hasEarlier;
  return pager;
}

export function findNext(items: Element[]): Element | undefined {
  return readPager(items).next;
}
