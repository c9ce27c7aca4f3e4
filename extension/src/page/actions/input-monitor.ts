// Watches input arrive. Input that would land on something else is stopped, and the page's own
// events are the proof that the rest got through.

import { boxesOf, contains, elementAt, focusedElement, holdPoint, labelsOf } from '../dom/flat-tree';
import { reaches } from '../targets/hit-test';

const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
const KEYBOARD = ['keydown', 'keypress', 'beforeinput', 'input', 'keyup'];
/** A guard that the worker forgot must not block the user's own input. */
const LIFETIME_MS = 25_000;
const MODIFIER_KEYS = /^(Shift|Control|Alt|Meta)$/;

export class Guard {
  /** The types of the events that reached the element. */
  readonly seen = new Set<string>();
  /** What would have taken the input. Null stands for nothing at all. */
  intruder?: Element | null;
  /** True if the element was pressed, and was no longer under the pointer at the release. */
  hasSlipped = false;
  private readonly stop = new AbortController();

  constructor(
    private readonly element: Element,
    device: 'pointer' | 'hover' | 'keyboard',
  ) {
    const types = { pointer: POINTER, hover: ['pointermove'], keyboard: KEYBOARD }[device];
    const signal = AbortSignal.any([this.stop.signal, AbortSignal.timeout(LIFETIME_MS)]);
    for (const type of types) {
      addEventListener(type, (event) => this.check(event), { capture: true, signal });
    }
  }

  private check(event: Event): void {
    if (!event.isTrusted || (event instanceof KeyboardEvent && MODIFIER_KEYS.test(event.key))) return;
    // Only the first event is judged: the page may well answer it by opening something on top.
    if (this.seen.size === 0 && this.intruder === undefined) {
      const isPointer = event instanceof MouseEvent;
      const at = isPointer ? elementAt(event.clientX, event.clientY) : focusedElement();
      if (!at || !(reaches(at, this.element) || (!isPointer && contains(at, this.element)))) this.intruder = at;
    }
    if (this.intruder === undefined) {
      this.seen.add(event.type);
      if (event.type === 'pointerup') this.hasSlipped = this.isOff(event as PointerEvent);
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** A menu that opens over the element, or an option that closes its list, has acted on the press. */
  private isOff(release: PointerEvent): boolean {
    const { element } = this;
    const [target] = release.composedPath();
    if (target instanceof Element && reaches(target, element)) return false;
    const { clientX: x, clientY: y } = release;
    const hit = elementAt(x, y);
    if (!hit || reaches(hit, element)) return false;
    if (!element.isConnected) return hit.closest(CSS.escape(element.localName))?.isEqualNode(element) ?? false;
    const boxes = [element, ...labelsOf(element)].flatMap(boxesOf);
    return boxes.length > 0 && !holdPoint(boxes, x, y);
  }

  release(): void {
    this.stop.abort();
  }
}
