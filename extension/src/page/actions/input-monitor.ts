// Watches input arrive. Input that would land on something else is stopped, and the page's own
// events are the proof that the rest got through.

import { contains, containsPoint, elementAt, focusedElement, labelsOf } from '../dom/flat-tree';
import { boxesOf } from '../dom/visibility';
import { reaches } from '../targets/hit-test';

const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
const KEYBOARD = ['keydown', 'keypress', 'beforeinput', 'input', 'keyup'];
/** A monitor that the worker never stopped must not block the user's own input. */
const LIFETIME_MS = 25_000;
const MODIFIER_KEYS = /^(Shift|Control|Alt|Meta)$/;

export class InputMonitor {
  /** The types of the events that reached the element. */
  readonly seen = new Set<string>();
  /** The element that the blocked input was headed for, or null if there was none. */
  wrongTarget?: Element | null;
  /** True if the element was pressed, and was no longer under the pointer at the release. */
  wasReleasedElsewhere = false;
  private readonly listeners = new AbortController();

  constructor(
    private readonly element: Element,
    device: 'pointer' | 'hover' | 'keyboard',
  ) {
    const types = { pointer: POINTER, hover: ['pointermove'], keyboard: KEYBOARD }[device];
    const signal = AbortSignal.any([this.listeners.signal, AbortSignal.timeout(LIFETIME_MS)]);
    for (const type of types) {
      addEventListener(type, (event) => this.check(event), { capture: true, signal });
    }
  }

  private check(event: Event): void {
    if (!event.isTrusted || (event instanceof KeyboardEvent && MODIFIER_KEYS.test(event.key))) return;
    // Only the first event is judged: the page may well answer it by opening something on top.
    if (this.seen.size === 0 && this.wrongTarget === undefined) {
      const isPointer = event instanceof MouseEvent;
      const at = isPointer ? elementAt(event.clientX, event.clientY) : focusedElement();
      if (!at || !(reaches(at, this.element) || (!isPointer && contains(at, this.element)))) this.wrongTarget = at;
    }
    if (this.wrongTarget === undefined) {
      this.seen.add(event.type);
      if (event.type === 'pointerup') this.wasReleasedElsewhere = this.isOffElement(event as PointerEvent);
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** A menu that opens over the element, or an option that closes its list, has acted on the press. */
  private isOffElement(event: PointerEvent): boolean {
    const { element } = this;
    const [target] = event.composedPath();
    if (target instanceof Element && reaches(target, element)) return false;
    const { clientX: x, clientY: y } = event;
    const hit = elementAt(x, y);
    if (!hit || reaches(hit, element)) return false;
    if (!element.isConnected) return hit.closest(CSS.escape(element.localName))?.isEqualNode(element) ?? false;
    const boxes = [element, ...labelsOf(element)].flatMap(boxesOf);
    return boxes.length > 0 && !containsPoint(boxes, x, y);
  }

  stop(): void {
    this.listeners.abort();
  }
}
