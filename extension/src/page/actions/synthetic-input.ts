// Untrusted input, for when the debugger is shut out of a tab. The reply always says that it was used.
import type { Point } from '../../shared/protocol';
import { elementAt, isEditable } from '../dom/flat-tree';

export interface KeyFacts {
  key: string;
  code: string;
  keyCode: number;
  text?: string;
}

function modifierFlags(modifiers: number): EventModifierInit {
  return {
    altKey: Boolean(modifiers & 1),
    ctrlKey: Boolean(modifiers & 2),
    metaKey: Boolean(modifiers & 4),
    shiftKey: Boolean(modifiers & 8),
  };
}

const BUBBLING = { bubbles: true, cancelable: true, composed: true, view: window };

export function pointerEvents(
  element: Element,
  point: Point,
  types: string[],
  button: number,
  modifiers: number,
): void {
  const target = elementAt(point.x, point.y) ?? element;
  const init = {
    ...BUBBLING,
    ...modifierFlags(modifiers),
    clientX: point.x,
    clientY: point.y,
    button,
    detail: 1,
    isPrimary: true,
    pointerType: 'mouse',
  };
  for (const type of types) {
    const proceeds = target.dispatchEvent(
      type.startsWith('mouse') ? new MouseEvent(type, init) : new PointerEvent(type, init),
    );
    if (type === 'mousedown' && proceeds && element instanceof HTMLElement) element.focus({ preventScroll: true });
  }
}

export function insertText(text: string): void {
  document.execCommand(text ? 'insertText' : 'delete', false, text);
}

function defaultAction(element: Element, { key, text }: KeyFacts): void {
  const isButton = element.matches(
    'a[href],button,summary,input:is([type=submit],[type=button],[type=checkbox],[type=radio])',
  );
  if (isButton && (key === 'Enter' || key === ' ')) {
    (element as HTMLElement).click();
  } else if (key === 'Enter' && element instanceof HTMLInputElement) {
    const submitter = element.form?.querySelector<HTMLElement>('button:not([type]),[type=submit],input[type=image]');
    if (submitter) submitter.click();
    else if (element.form) HTMLFormElement.prototype.requestSubmit.call(element.form);
  } else if (isEditable(element) && (text || key === 'Backspace')) {
    insertText(text?.replace('\r', '\n') ?? '');
  }
}

export function keyEvents(element: Element, facts: KeyFacts, modifiers: number): void {
  const init = { ...BUBBLING, ...modifierFlags(modifiers), key: facts.key, code: facts.code, keyCode: facts.keyCode };
  const fire = (type: string): boolean => element.dispatchEvent(new KeyboardEvent(type, init));
  if (fire('keydown') && (!facts.text || fire('keypress'))) defaultAction(element, facts);
  fire('keyup');
}
