// Where a dragged element ends up.
import type { Dragged } from '../../shared/protocol';
import { nextFrame } from '../dom/animation';
import { collapseSpace, isEditable, isElement, parentOf, selfAndAncestors } from '../dom/flat-tree';
import { pendingMutations } from '../dom/mutations';
import { isVisible } from '../dom/visibility';
import { headingBefore } from '../targets/headings';
import { identify, knowsRef, liveElementOf } from '../targets/refs';
import { splitTarget } from './input-point';
import { askTracker } from './tracker-channel';

const LONGEST_PRESS_MS = 1100;
/** An editor snaps what is dropped to its grid. */
const SNAP_PIXELS = 10;

/** A list that arms only after a long press sets a timer when it is pressed, and gives up if the pointer moves first. */
export async function awaitLongPress(): Promise<void> {
  const deadline = performance.now() + LONGEST_PRESS_MS;
  do await nextFrame();
  while ((askTracker('status')?.waiting ?? 0) > 0 && performance.now() < deadline);
}

/** The element's box, as if nothing around it were scrolled. */
function placeOf(element: Element): number[] {
  const { x, y, width, height } = element.getBoundingClientRect();
  const place = { x, y };
  for (let inner = element, outer = parentOf(inner); outer; inner = outer, outer = parentOf(outer)) {
    if (getComputedStyle(inner).position === 'fixed') break;
    place.x += outer.scrollLeft;
    place.y += outer.scrollTop;
  }
  return [place.x, place.y, width, height];
}

const siblingsOf = (element: Element): Element[] =>
  [...(element.parentElement?.children ?? [])].filter(
    (each) => each.localName === element.localName && each.role === element.role && isVisible(each),
  );

/** Where an element stands in the document. */
interface Slot {
  element: Element;
  parent: Element | null;
  index: number;
}

const slotOf = (element: Element): Slot => ({
  element,
  parent: element.parentElement,
  index: siblingsOf(element).indexOf(element),
});

function areaOf(destination: string): DOMRect | undefined {
  const { ref, place } = splitTarget(destination);
  if (!knowsRef(ref)) return undefined; // It is in another frame.
  if (!place) return liveElementOf(ref)?.getBoundingClientRect();
  return new DOMRect(place.x - SNAP_PIXELS, place.y - SNAP_PIXELS, SNAP_PIXELS * 2, SNAP_PIXELS * 2);
}

/** What the drag has added at its destination. An element that was only drawn anew does not count. */
function addedAt(destination: string): Element | undefined {
  const area = areaOf(destination);
  if (!area) return undefined;
  const { added, removed } = pendingMutations();
  const isRedrawn = (element: Element): boolean =>
    removed.keys().some((old) => old.nodeName === element.nodeName && old.textContent === element.textContent);
  const isInArea = (element: Element): boolean => {
    const { left, right, top, bottom } = element.getBoundingClientRect();
    return left < area.right && right > area.left && top < area.bottom && bottom > area.top;
  };
  return added
    .values()
    .filter(isElement)
    .find((element) => isVisible(element) && isInArea(element) && !isRedrawn(element));
}

export class DragWatch {
  private readonly place: number[];
  private readonly text: string;
  private readonly heading: string;
  /** The dragged element may be only the handle or the title of what moves. */
  private readonly slots: Slot[];

  constructor(
    private readonly element: Element,
    private readonly destination = '',
  ) {
    this.place = placeOf(element);
    this.text = collapseSpace(element.textContent);
    this.heading = headingBefore(element);
    // In a drawing, the order of shapes says only which lies on top.
    this.slots =
      element instanceof SVGElement && element.ownerSVGElement
        ? []
        : selfAndAncestors(element).take(8).map(slotOf).toArray();
  }

  /** A framework may draw the element anew in its new list. */
  private current(): Element | undefined {
    if (this.element.isConnected) return this.element;
    const same = [...document.getElementsByTagName(this.element.localName)].filter(
      (each) => this.text !== '' && collapseSpace(each.textContent) === this.text && isVisible(each),
    );
    return same.every((each) => each.contains(same.at(-1) as Element)) ? same[0] : undefined;
  }

  /** Undefined where a drag is no attempt to move the element: it draws, slides or selects text. */
  result(): Dragged | undefined {
    if (isEditable(this.element) || this.element.matches('canvas,svg,input,body,html')) return undefined;
    const element = this.current();
    if (!element || !isVisible(element)) return { moved: true, gone: true };
    const slot = this.slots.find(({ element: each, parent, index }) => {
      const now = slotOf(each);
      return each.isConnected && (now.parent !== parent || now.index !== index);
    });
    const moved =
      slot !== undefined || placeOf(element).some((now, side) => Math.abs(now - (this.place[side] ?? 0)) > 1);
    const { x, y, width, height } = element.getBoundingClientRect();
    const heading = headingBefore(slot?.element ?? element);
    const list = slot ? siblingsOf(slot.element) : [];
    const added = moved ? undefined : addedAt(this.destination);
    return {
      moved,
      added: added && identify(added),
      point: { x: Math.round(x + width / 2), y: Math.round(y + height / 2) },
      position: slot && list.indexOf(slot.element) + 1,
      of: list.length,
      heading: heading === this.heading ? undefined : heading,
    };
  }
}
