// Where to send the pointer for a target: a ref, or a point on one, written "e12@X,Y".
import type { Point } from '../../shared/protocol';
import { elementAt } from '../dom/flat-tree';
import { bringIntoReach, type HitTest, hitTest, reaches, requireVisible, unreachableError } from '../targets/hit-test';
import { parsePoint } from '../targets/locate';
import { elementOf } from '../targets/refs';

export interface InputPoint {
  point?: Point;
  scrolled: boolean;
}

export function splitTarget(target: string): { ref: string; place?: Point } {
  const [ref = '', place] = target.split('@');
  return { ref, place: place ? parsePoint(place) : undefined };
}

function hitTestAt(element: Element, place: Point): HitTest {
  const hit = elementAt(place.x, place.y) ?? undefined;
  return { hit, point: hit && reaches(hit, element) ? place : undefined };
}

export async function findInputPoint(target: string): Promise<Required<InputPoint>> {
  const { ref, place } = splitTarget(target);
  const element = elementOf(ref);
  const { point, hit, scrolled } = place
    ? { ...hitTestAt(element, place), scrolled: false }
    : await bringIntoReach(element);
  if (!point) throw unreachableError(element, hit);
  return { point, scrolled };
}

const boxOf = (element: Element): string => JSON.stringify(element.getBoundingClientRect());
const beforePress = new WeakMap<Element, Map<string, { box: string; point?: Point }>>();

/** Runs before a drag's press, for each target on its path. */
export function checkDestination(target: string): void {
  const { ref, place } = splitTarget(target);
  const element = elementOf(ref);
  requireVisible(element);
  const { point } = place ? hitTestAt(element, place) : hitTest(element);
  beforePress.set(element, (beforePress.get(element) ?? new Map()).set(target, { box: boxOf(element), point }));
}

/** The dragged element's tooltip may cover the destination by now, and goes when the pointer moves on. */
export async function findDestination(target: string): Promise<Point> {
  const element = elementOf(splitTarget(target).ref);
  const earlier = beforePress.get(element)?.get(target);
  beforePress.get(element)?.delete(target);
  return earlier?.point && earlier.box === boxOf(element) ? earlier.point : (await findInputPoint(target)).point;
}
