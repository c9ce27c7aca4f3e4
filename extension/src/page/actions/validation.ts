// Fields that the browser or the page rejected during an action.
import type { InvalidField } from '../../shared/protocol';
import { isElement, referenced } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { observedRoots } from '../dom/mutations';
import { contentOf } from '../dom/names';
import { isVisible } from '../dom/visibility';
import { fieldsOf, formOf } from '../targets/facts';
import { identify } from '../targets/refs';

const MARKED = '[aria-invalid]:not([aria-invalid=false],[aria-invalid=""]),.is-invalid:is(input,select,textarea)';
const MAX_FIELDS = 20;

function markedIn(element: Element): Element[] {
  const form = formOf(element);
  return (form ? fieldsOf(form) : [element]).filter((field) => field.matches(MARKED));
}

/** A number field that the page runs itself takes any text, and clamps it only when the focus leaves. */
function rangeError(field: Element): string | undefined {
  if (!(field instanceof HTMLInputElement) || field.role !== 'spinbutton') return undefined;
  const [value, least, most] = [field.value, field.ariaValueMin, field.ariaValueMax].map((text) =>
    text ? Number(text) : Number.NaN,
  ) as [number, number, number];
  if (value < least) return `the page takes no less than ${least}`;
  return value > most ? `the page takes no more than ${most}` : undefined;
}

function messageOf(field: Element, earlier?: string): string {
  const linked = [...referenced(field, 'aria-errormessage'), ...referenced(field, 'aria-describedby')];
  const beside = field.parentElement?.querySelector(
    '[role=alert],[class*=error i],[class*=invalid i]:not(input,select,textarea)',
  );
  const shown = (linked.length > 0 ? linked : [beside ?? []].flat())
    .filter(isVisible)
    .map((message) => contentOf(message));
  const native = (field as HTMLInputElement).validationMessage;
  return safeLine(
    (field.matches(MARKED) && shown.join(' ')) ||
      native ||
      earlier ||
      rangeError(field) ||
      'the page marks it as invalid',
  );
}

export class Validation {
  /** With the page's own message, which it may clear as soon as the browser has shown it. */
  private readonly rejected = new Map<Element, string | undefined>();
  private readonly markedBefore: Set<Element>;
  private readonly stop = new AbortController();
  private wasSubmitted = false;

  constructor(private readonly element: Element) {
    this.markedBefore = new Set(markedIn(element));
    const options = { capture: true, signal: this.stop.signal };
    const onInvalid = ({ target }: Event): void => {
      const field = target as HTMLInputElement;
      if (isElement(field)) this.rejected.set(field, field.validity?.customError ? field.validationMessage : undefined);
    };
    const onSubmit = (): void => {
      this.wasSubmitted = true;
    };
    // Neither event leaves a shadow root.
    for (const root of observedRoots().slice(0, 300)) {
      root.addEventListener('invalid', onInvalid, options);
      root.addEventListener('submit', onSubmit, options);
    }
  }

  /** With onlyOwn, other fields are ignored: a form that is still being filled has invalid ones. */
  finish(onlyOwn: boolean): InvalidField[] {
    this.stop.abort();
    const { element } = this;
    const isOwnInvalid =
      element.matches(`${MARKED},:is(input,textarea,select):invalid`) || rangeError(element) !== undefined;
    const marked = markedIn(element).filter((field) => this.wasSubmitted || !this.markedBefore.has(field));
    // A script may make a field required for a moment, only to learn whether it is empty.
    const rejected = [...this.rejected].flatMap(([field, message]) =>
      message || field.matches(':invalid') ? field : [],
    );
    const fields = onlyOwn ? [element].filter(() => isOwnInvalid) : [...new Set([...rejected, ...marked])];
    return fields
      .filter((field) => field.isConnected)
      .slice(0, MAX_FIELDS)
      .map((field) => ({ ...identify(field), message: messageOf(field, this.rejected.get(field)) }));
  }
}
