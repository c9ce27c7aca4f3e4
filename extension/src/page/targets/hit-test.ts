// Finds a point where input would reach an element, or says what is in the way.
import type { Point } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { finiteAnimations, nextFrame } from '../dom/animation';
import { surfaceOf } from '../dom/drawn-editors';
import { drawnBoxOf } from '../dom/drawn-fields';
import { CONTROLS, closest, contains, DIALOGS, elementAt, labelsOf, selfAndAncestors } from '../dom/flat-tree';
import { contentOf } from '../dom/names';
import { roleOf } from '../dom/roles';
import { boxesOf, imageOf, isControlVisible, isExposed, isRendered, isVisible } from '../dom/visibility';
import { containerRef, describeElement, displayName, formatIdentity } from './refs';

/** Where to scroll the element to, in turn. The edges get it out from under sticky bars. */
export const ALIGNMENTS: ScrollLogicalPosition[] = ['center', 'end', 'start'];

const SAMPLE_POINTS = [
  [0.5, 0.5],
  [0.2, 0.5],
  [0.8, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.06, 0.1],
  [0.94, 0.9],
] as const;
/** An SVG shape or an image map's area may fill little of its box, so the box is searched on a grid. */
const FINE_STEPS = 20;
const LONGEST_MOTION_MS = 1000;

/** All that a user takes for the element: an editor's surface, a drawn field's box, or else itself. */
const wholeOf = (element: Element): Element => surfaceOf(element) ?? drawnBoxOf(element) ?? element;

/** What a user would point at to reach the element. */
function drawnAs(element: Element): Element[] {
  return [surfaceOf(element) ?? element, drawnBoxOf(element) ?? [], ...labelsOf(element)].flat();
}

/** True when an event at hit would reach the element. */
export function reaches(hit: Element, element: Element): boolean {
  if (contains(wholeOf(element), hit)) return true;
  const control = closest(hit, CONTROLS);
  return labelsOf(element).some((own) => contains(own, hit) && !(control && control !== own && own.contains(control)));
}

/** A click on a card must not land on the Delete button in its middle. */
function isOtherControl(hit: Element, element: Element): boolean {
  const control = closest(hit, CONTROLS);
  return control !== undefined && control !== element && contains(drawnBoxOf(element) ?? element, control);
}

/** Where to try within a box, as shares of its width and height. */
function* samplePoints(element: Element): Generator<readonly [number, number]> {
  yield* SAMPLE_POINTS;
  if (!(element instanceof SVGElement || element instanceof HTMLAreaElement)) return;
  for (let row = 0.5; row < FINE_STEPS; row++) {
    for (let column = 0.5; column < FINE_STEPS; column++) yield [column / FINE_STEPS, row / FINE_STEPS];
  }
}

function* candidatePoints(element: Element): Generator<Point> {
  for (const each of drawnAs(element).filter(isRendered)) {
    for (const box of boxesOf(each).slice(0, 4)) {
      const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
      const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
      if (width < 1 || height < 1) continue;
      for (const [across, down] of samplePoints(each)) yield { x: left + width * across, y: top + height * down };
    }
  }
}

export interface HitTest {
  point?: Point;
  /** What lies under the point or, with no point, over the element. */
  hit?: Element;
}

export function hitTest(element: Element): HitTest {
  let fallback: HitTest = {};
  for (const point of candidatePoints(element)) {
    const hit = elementAt(point.x, point.y) ?? undefined;
    if (hit && reaches(hit, element)) {
      if (!isOtherControl(hit, element)) return { point, hit };
      if (!fallback.point) fallback = { point, hit };
    } else if (!fallback.hit) {
      fallback = { hit };
    }
  }
  return fallback;
}

export function scrollTo(element: Element, block: ScrollLogicalPosition): void {
  const drawn = imageOf(element) ?? drawnAs(element).find(isVisible) ?? element;
  const boxed = drawn.getClientRects().length > 0 ? drawn : (drawn.firstElementChild ?? drawn);
  boxed.scrollIntoView({ block, inline: 'center', behavior: 'instant' });
}

function isPinned(element: Element): boolean {
  return /^(fixed|sticky)$/.test(getComputedStyle(element).position);
}

function visibleDialog(): Element | undefined {
  return [...document.querySelectorAll(DIALOGS)].find(isVisible);
}

function describeCover(hit: Element): string {
  const modal = hit === document.documentElement || hit === document.body ? document.querySelector(':modal') : null;
  const layer = selfAndAncestors(hit).find(isPinned);
  const cover =
    modal ?? closest(hit, DIALOGS) ?? layer?.querySelector(DIALOGS) ?? layer ?? closest(hit, CONTROLS) ?? hit;
  // A backdrop has no name, so its dialog is named instead.
  const dialog = displayName(cover) || contentOf(cover) ? undefined : visibleDialog();
  const shown = dialog ?? cover;
  const name =
    displayName(shown) ||
    contentOf(shown, 80) ||
    [shown.localName, shown.id || shown.classList[0]].filter(Boolean).join(' ');
  return formatIdentity({ role: roleOf(shown), name, ref: containerRef(shown) });
}

export function disabledError(element: Element, state = 'disabled'): Refusal {
  const advice = 'Something else on the page must enable it first.';
  return new Refusal('disabled', `${describeElement(element)} is ${state}, so nothing was done. ${advice}`);
}

export function unreachableError(element: Element, hit: Element | null | undefined): Refusal {
  if (!hit)
    return new Refusal(
      'hidden',
      `${describeElement(element)} cannot be scrolled into view, so nothing was done. It may be in a closed menu or panel: open that first.`,
    );
  if (closest(element, '[inert]') && !visibleDialog() && contains(hit, element))
    return disabledError(element, 'in a part of the page that is switched off (inert)');
  if (getComputedStyle(element).pointerEvents === 'none')
    return disabledError(element, 'disabled for the pointer (pointer-events: none)');
  return new Refusal(
    'covered',
    `${describeElement(element)} is covered by ${describeCover(hit)}, so nothing was done. Deal with that first.`,
  );
}

export function requireVisible(element: Element): void {
  if (!isControlVisible(wholeOf(element))) {
    throw new Refusal(
      'hidden',
      `${describeElement(element)} is hidden, so nothing was done. Open the menu, tab or section that holds it.`,
    );
  }
}

async function waitForAnimations(elements: (Element | undefined)[]): Promise<boolean> {
  const moves = (animation: Animation): boolean => {
    const { target } = animation.effect as KeyframeEffect;
    return target !== null && elements.some((element) => element && contains(target, element));
  };
  const deadline = performance.now() + LONGEST_MOTION_MS;
  let waited = false;
  for (; finiteAnimations().some(moves) && performance.now() < deadline; waited = true) await nextFrame();
  return waited;
}

/** Scrolls as little as it must. Returns no point if the element stays out of reach. */
export async function bringIntoReach(element: Element): Promise<HitTest & { scrolled: boolean }> {
  await waitForAnimations([element]);
  requireVisible(element);
  let result = hitTest(element);
  if (!result.point && (await waitForAnimations([result.hit]))) result = hitTest(element);
  let scrolled = false;
  for (const alignment of ALIGNMENTS) {
    if (result.point) break;
    scrollTo(element, alignment);
    scrolled = true;
    const now = hitTest(element);
    result = now.point || !result.hit ? now : result;
  }
  return { ...result, scrolled };
}

/** Floating labels and drawn placeholders lie over their own field, and are no obstacle to typing. */
export function isOwnDecoration(hit: Element, field: Element): boolean {
  const wrapper = selfAndAncestors(field)
    .take(5)
    .find((around) => contains(around, hit));
  if (!wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const between = selfAndAncestors(hit).toArray();
  return !between.slice(0, between.indexOf(wrapper)).some((each) => isPinned(each) || each.matches(DIALOGS));
}

/** A control that is a pixel or two across, and cannot be hit, is meant for screen readers and not for a pointer. */
export function isForScreenReaders(element: Element): boolean {
  const isTiny = boxesOf(element).some(({ width, height }) => width <= 2 && height <= 2);
  if (!isTiny || !/^(button|link)$/.test(roleOf(element)) || !isExposed(element) || closest(element, '[inert]'))
    return false;
  const dialog = visibleDialog();
  return (!dialog || contains(dialog, element)) && !hitTest(element).point;
}
