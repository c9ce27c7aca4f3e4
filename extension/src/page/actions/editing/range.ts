// Sets a range input. A page may only draw a value that a script sets, and keep one that ends a key press or a drag.
import { dispatchChange } from '../fields';

/** Returns the arrow key that completes the move, having slid to one step before the value. With no step to take, it returns nothing. */
export function slideNear(range: HTMLInputElement, text: string): 'ArrowUp' | 'ArrowDown' | undefined {
  const probe = range.cloneNode() as HTMLInputElement;
  probe.value = text;
  const distance = probe.valueAsNumber - range.valueAsNumber;
  if (distance === 0 || /^any$/i.test(range.step)) return undefined;
  probe.stepDown(Math.sign(distance));
  if (probe.value !== range.value) {
    range.value = probe.value;
    // No change event, on which a page may send its form.
    range.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  }
  return distance > 0 ? 'ArrowUp' : 'ArrowDown';
}

/** For when the key did not reach the value: the page handles it in its own way, or no key could be sent. */
export function finishSlide(range: HTMLInputElement, text: string): void {
  const before = range.value;
  range.value = text;
  if (range.value !== before) dispatchChange(range);
}
