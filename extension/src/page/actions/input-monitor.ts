// Watches input arrive. Input that would land on something else is stopped, and the page's own
// events are the proof that the rest got through.

import {
  CONTROLS,
  contains,
  containsPoint,
  DIALOGS,
  elementAt,
  focusedElement,
  isEditable,
  labelsOf,
} from '../dom/flat-tree';
import { boxesOf } from '../dom/visibility';
import { controlsReached, labelsOn } from '../targets/facts';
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
  /** True if a second press was stopped, because the first had put a control under the pointer that the gate has not judged. */
  wasSecondPressStopped = false;
  private firstPressed?: string[];
  /** The first key that reached the element. */
  keydown?: Event;
  private readonly listeners = new AbortController();

  constructor(
    private readonly element: Element,
    device: 'pointer' | 'hover' | 'keyboard',
    private readonly isDouble = false,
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
    if (event.type === 'pointerdown' && this.isDouble) this.checkPress(event as PointerEvent);
    if (this.wrongTarget === undefined && !this.wasSecondPressStopped) {
      this.seen.add(event.type);
      if (event.type === 'keydown') this.keydown ??= event;
      if (event.type === 'pointerup') this.wasReleasedElsewhere = this.isOffElement(event as PointerEvent);
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
  }

  /** Numbers are left out, since a counter or a stepper changes its own. */
  private checkPress({ clientX, clientY }: PointerEvent): void {
    const hit = elementAt(clientX, clientY);
    const controls = hit
      ? controlsReached(hit, hit).filter((each) => each.matches(`${CONTROLS},[onclick]`) && !isEditable(each))
      : [];
    const words = controls.map((each) => `${labelsOn(each)} ${each.matches(`:is(${DIALOGS}) *`)}`.replace(/\d+/g, ''));
    const first = this.firstPressed ?? words;
    this.firstPressed = first;
    this.wasSecondPressStopped ||= words.some((each) => !first.includes(each));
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

let hasPointerMoved = false;

function notePointer({ isTrusted }: Event): void {
  hasPointerMoved ||= isTrusted;
}

/** Shows whether the browser lets any input into this tab. */
export const pointerProbe = {
  watchForPointer(): void {
    hasPointerMoved = false;
    addEventListener('pointermove', notePointer, true);
  },
  hasSeenPointer(): boolean {
    removeEventListener('pointermove', notePointer, true);
    // A frame in the corner would have taken the event.
    return hasPointerMoved || elementAt(1, 1)?.matches('iframe,frame,object,embed') === true;
  },
};
