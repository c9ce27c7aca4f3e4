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

function messageOf(field: Element): string {
  const linked = [...referenced(field, 'aria-errormessage'), ...referenced(field, 'aria-describedby')];
  const beside = field.parentElement?.querySelector(
    '[role=alert],[class*=error i],[class*=invalid i]:not(input,select,textarea)',
  );
  const shown = (linked.length > 0 ? linked : [beside ?? []].flat())
    .filter(isVisible)
    .map((message) => contentOf(message));
  const native = (field as HTMLInputElement).validationMessage;
  return safeLine((field.matches(MARKED) && shown.join(' ')) || native || 'the page marks it as invalid');
}

export class Validation {
  private readonly rejected = new Set<Element>();
  private readonly markedBefore: Set<Element>;
  private readonly stop = new AbortController();
  private wasSubmitted = false;

  constructor(private readonly element: Element) {
    this.markedBefore = new Set(markedIn(element));
    const options = { capture: true, signal: this.stop.signal };
    const onInvalid = ({ target }: Event) => isElement(target as Node) && this.rejected.add(target as Element);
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
    const isOwnInvalid = element.matches(`${MARKED},:is(input,textarea,select):invalid`);
    const marked = markedIn(element).filter((field) => this.wasSubmitted || !this.markedBefore.has(field));
    const fields = onlyOwn ? [element].filter(() => isOwnInvalid) : [...new Set([...this.rejected, ...marked])];
    return fields
      .filter((field) => field.isConnected)
      .slice(0, MAX_FIELDS)
      .map((field) => ({ ...identify(field), message: messageOf(field) }));
  }
}
