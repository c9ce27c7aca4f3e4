// Turns what the user does in this frame into the tool calls that would do the same.
import { type Element as ElementIdentity, Mask, MaskedValue, type Recorded } from '../../shared/protocol';
import { CONTROLS, closest, elementAt, focusedElement, isEditable, isField, selfAndAncestors } from '../dom/flat-tree';
import { mask, rawValueOf, safeLine, sensitivityOf } from '../dom/masking/secrets';
import { nameOf } from '../dom/names';
import { isEditorRoot, roleOf } from '../dom/roles';
import { queryVisible } from '../dom/visibility';
import { writeLocator } from '../targets/write-locator';
import { showMarker } from './marker';

/** A press that travels further than this is a drag or a selection. */
const DRAG_PIXELS = 8;
/** Controls whose own change event tells what was done. */
const REPORT_CHANGES = 'select,option,input:is([type=checkbox],[type=radio],[type=file])';
const MODIFIER_KEY = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Dead|Process|Unidentified)$/;

function identify(element: Element): ElementIdentity {
  return { role: roleOf(element), name: safeLine(nameOf(element), 80), locator: writeLocator(element) };
}

function targetOf(event: Event): Element | undefined {
  return event.composedPath().find((node) => node instanceof Element);
}

/** An icon or a word inside a control stands for the control. */
function controlOf(element: Element): Element {
  const drawn = element.closest('svg')?.parentElement ?? element;
  return closest(drawn, CONTROLS) ?? drawn;
}

function fieldOf(element: Element | null | undefined): Element | undefined {
  if (!element || !isEditable(element)) return undefined;
  return isField(element) ? element : selfAndAncestors(element).find(isEditorRoot);
}

/** The item of a menu bar whose submenu holds the element. Such a submenu is there only under the pointer. */
function submenuOwner(element: Element): Element | undefined {
  const floating = selfAndAncestors(element)
    .take(6)
    .find((around) => around.parentElement?.matches('li') && /absolute|fixed/.test(getComputedStyle(around).position));
  const owner = floating?.parentElement?.firstElementChild;
  return owner && owner !== floating ? owner : undefined;
}

const messagesShown = (): string[] =>
  queryVisible('[role=alert],[role=status],output').map((message) => safeLine(message.textContent, 150));

class Recorder {
  readonly stopping = new AbortController();
  /** Elements are named before the page answers the input, which may remove them. */
  private press?: { element: Element; identity: ElementIdentity; owner?: ElementIdentity; x: number; y: number };
  private typing?: { field: Element; identity: ElementIdentity; sent?: string; hasInput?: boolean };
  private clicked?: { element: Element; identity: ElementIdentity; count: number };
  /** Decides, when the key comes up or the next one goes down, what an Enter was. */
  private afterEnter?: () => void;
  private messagesBefore: string[] = [];

  constructor(channel: string) {
    const on = <Type extends keyof WindowEventMap>(type: Type, listener: (event: WindowEventMap[Type]) => void): void =>
      addEventListener(type, (event) => event.isTrusted && listener(event), {
        capture: true,
        signal: this.stopping.signal,
      });
    on('pointerdown', (event) => this.onPress(event));
    on('pointerup', (event) => this.onRelease(event));
    on('drop', (event) => this.onRelease(event));
    on('dblclick', () => this.onDoubleClick());
    on('keydown', (event) => this.onKey(event));
    on('beforeinput', (event) => this.beginTyping(fieldOf(targetOf(event)), true));
    on('input', (event) => this.onInput(event));
    // Some editors cancel beforeinput and draw the text themselves, so no input event comes.
    on('keyup', () => {
      this.afterEnter?.();
      this.sendValue();
    });
    on('change', (event) => this.onChange(event));
    addEventListener(`${channel}:dialog`, (event) => this.onDialog(event as CustomEvent), {
      signal: this.stopping.signal,
    });
    this.stopping.signal.addEventListener('abort', () => dispatchEvent(new Event(`${channel}:unwatch`)));
    // A page in the back-forward cache would go on recording when it came back.
    addEventListener('pagehide', () => this.stopping.abort(), { signal: this.stopping.signal });
    if (window === top) showMarker(this.stopping.signal);
  }

  private send(tool: string, args: object, elements: ElementIdentity[] = [], replaces = 0): void {
    this.messagesBefore = messagesShown();
    const recorded: Recorded = { tool, arguments: { ...args }, elements, replaces };
    chrome.runtime.sendMessage({ recorded }).catch(() => this.stopping.abort());
  }

  /** Ends the typing in hand before another kind of step. */
  private sendStep(tool: string, args: object, elements: ElementIdentity[] = []): void {
    this.sendValue();
    this.typing = undefined;
    this.clicked = undefined;
    this.send(tool, args, elements);
  }

  newMessage(): string {
    return messagesShown().findLast((message) => message && !this.messagesBefore.includes(message)) ?? '';
  }

  private onPress(event: PointerEvent): void {
    this.sendValue();
    const target = targetOf(event);
    const isSilent = (element: Element): boolean =>
      Boolean(fieldOf(element)) ||
      element.matches(`html,body,${REPORT_CHANGES}`) ||
      Boolean(element.closest('label')?.control);
    this.press = undefined;
    if (!target || (isSilent(controlOf(target)) && !controlOf(target).matches('[readonly]'))) return;
    const element = controlOf(target);
    const owner = submenuOwner(element);
    const wasOpenedByClick = owner && this.clicked && owner.parentElement?.contains(this.clicked.element);
    const { clientX: x, clientY: y } = event;
    this.press = {
      element,
      identity: identify(element),
      owner: owner && !wasOpenedByClick ? identify(owner) : undefined,
      x,
      y,
    };
  }

  private onRelease(event: MouseEvent): void {
    const { press, clicked } = this;
    this.press = undefined;
    if (!press) return;
    if (Math.hypot(event.clientX - press.x, event.clientY - press.y) > DRAG_PIXELS) {
      const end = elementAt(event.clientX, event.clientY);
      if (end && !press.element.contains(end) && !getSelection()?.toString())
        this.sendStep('browser_drag', { startTarget: 'start', endTarget: 'end' }, [
          press.identity,
          identify(controlOf(end)),
        ]);
      if (!end || !press.element.contains(end) || !press.element.matches(CONTROLS)) return;
    }
    if (press.owner) this.sendStep('browser_hover', { target: 'menu' }, [press.owner]);
    const modifiers = modifiersOf(event);
    const button = [undefined, 'middle', 'right'][event.button];
    this.sendStep(
      'browser_click',
      { target: 'element', button, modifiers: modifiers.length > 0 ? modifiers : undefined },
      [press.identity],
    );
    const isRepeat = clicked?.element === press.element;
    this.clicked = {
      element: press.element,
      identity: isRepeat ? clicked.identity : press.identity,
      count: isRepeat ? 2 : 1,
    };
  }

  private onDoubleClick(): void {
    const { clicked } = this;
    if (clicked)
      this.send('browser_click', { target: 'element', doubleClick: true }, [clicked.identity], clicked.count);
    this.clicked = undefined;
  }

  private beginTyping(field: Element | undefined, hasInput: boolean): void {
    if (!field) return;
    if (this.typing?.field !== field) {
      this.sendValue();
      this.typing = { field, identity: identify(field) };
    }
    this.typing.hasInput ||= hasInput;
  }

  private onInput(event: Event): void {
    this.beginTyping(fieldOf(targetOf(event)), true);
    this.sendValue(true);
  }

  /** A field that the page has emptied, as after it made a chip of the text, keeps the value that was typed. */
  private sendValue(mayBeEmpty = false): void {
    const { typing } = this;
    if (!typing?.hasInput || !typing.field.isConnected) return;
    const value = rawValueOf(typing.field).replace(/[\ufeff\u200b]/g, '');
    const text = value && (sensitivityOf(typing.field) || mask(value).includes(Mask)) ? MaskedValue : value;
    if (text === typing.sent || (!text && !mayBeEmpty)) return;
    this.clicked = undefined;
    this.send('browser_type', { target: 'field', text }, [typing.identity], typing.sent === undefined ? 0 : 1);
    typing.sent = text;
  }

  private onChange(event: Event): void {
    const element = targetOf(event);
    if (!element?.matches(REPORT_CHANGES)) return;
    const input = element as HTMLInputElement;
    if (element instanceof HTMLSelectElement) {
      const values = [...element.selectedOptions].map((option) => safeLine(option.label));
      // Arrow keys change a select at each press.
      const replaces = this.clicked?.element === element ? 1 : 0;
      if (replaces) this.send('browser_select_option', { target: 'field', values }, [identify(element)], replaces);
      else this.sendStep('browser_select_option', { target: 'field', values }, [identify(element)]);
      this.clicked = { element, identity: identify(element), count: 1 };
    } else if (input.type === 'file') {
      this.sendStep(
        'browser_file_upload',
        { target: 'field', paths: [...(input.files ?? [])].map((file) => file.name) },
        [identify(input)],
      );
    } else {
      this.sendStep('browser_click', { target: 'box', checked: input.checked }, [identify(input)]);
    }
  }

  private onKey(event: KeyboardEvent): void {
    this.afterEnter?.();
    const { key } = event;
    const focused = focusedElement();
    const field = fieldOf(focused);
    const isCommand = event.ctrlKey || event.metaKey;
    this.beginTyping(field, false);
    if (MODIFIER_KEY.test(key) || key === 'Tab' || event.isComposing || event.getModifierState('AltGraph')) return;
    const press = (): void =>
      this.sendStep('browser_press_key', { key: [...modifiersOf(event), key === ' ' ? 'Space' : key].join('+') });
    if (field) {
      const isEditing = isCommand && /^([acvxyz]|Backspace|Delete|Home|End|Arrow\w+)$/i.test(key);
      const picksSuggestion = /^Arrow(Up|Down)$/.test(key) && field instanceof HTMLInputElement;
      if (key === 'Enter' && !isCommand && !(field instanceof HTMLInputElement)) this.pressUnlessNewLine(field, press);
      else if (key === 'Enter' || key === 'Escape' || picksSuggestion || (isCommand && !isEditing)) press();
    } else if (focused?.matches(REPORT_CHANGES)) {
      if (key === 'Enter' && !focused.matches('select')) press();
    } else if (focused?.matches(CONTROLS) && /^(Enter| )$/.test(key) && !isCommand) {
      this.sendStep('browser_click', { target: 'element' }, [identify(focused)]);
    } else if (!/^(Page\w+|Home|End| |F\d+)$/.test(key) && !(isCommand && /^[cflrtw+=-]$/i.test(key))) {
      press();
    }
  }

  /** In a text area or an editor, Enter is part of the text, unless the page takes it to send or to move on. */
  private pressUnlessNewLine(field: Element, press: () => void): void {
    this.sendValue();
    this.afterEnter = () => {
      this.afterEnter = undefined;
      if (fieldOf(focusedElement()) === field && rawValueOf(field).trim() !== '') return;
      this.typing = undefined;
      press();
    };
  }

  private onDialog({ detail }: CustomEvent): void {
    const [accept, promptText] = JSON.parse(String(detail));
    this.sendStep('browser_handle_dialog', {
      accept: accept === true,
      promptText: promptText ? mask(String(promptText)) : undefined,
    });
  }
}

function modifiersOf(event: MouseEvent | KeyboardEvent): string[] {
  const isShifted = event.shiftKey && (!('key' in event) || event.key.length > 1 || event.ctrlKey || event.metaKey);
  return [(event.ctrlKey || event.metaKey) && 'ControlOrMeta', event.altKey && 'Alt', isShifted && 'Shift'].filter(
    (name) => name !== false,
  );
}

let recorder: Recorder | undefined;

export function startRecording(channel: string): void {
  if (!recorder || recorder.stopping.signal.aborted) recorder = new Recorder(channel);
}

/** Returns any message that the last step has brought up. */
export function stopRecording(): string {
  const message = recorder?.newMessage() ?? '';
  recorder?.stopping.abort();
  recorder = undefined;
  return message;
}
