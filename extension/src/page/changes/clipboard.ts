// What a page puts on the clipboard during an action. The clipboard itself is the user's, and is never read.
import { Mask } from '../../shared/protocol';
import { focusedElement, isField, isSmall, selfAndAncestors } from '../dom/flat-tree';
import { namesSecret, safeLine, sensitivityOf } from '../dom/masking/secrets';
import { nameOf } from '../dom/names';
import { hintsOf } from '../dom/text/words';

const MAX_CHARS = 1000;

/** A copy button often gives out a secret that the page shows only as dots. */
function isBesideSecret(control: Element): boolean {
  const around = selfAndAncestors(control)
    .take(4)
    .filter((element) => element !== document.body && element !== document.documentElement && isSmall(element));
  return around.some(
    (element) =>
      namesSecret(`${nameOf(element)} ${hintsOf(element)} ${element.textContent.slice(0, 300)}`) ||
      /[•●*]{4}/.test(element.textContent) ||
      [element, ...element.querySelectorAll('input,textarea')].some(sensitivityOf),
  );
}

export class ClipboardWatch {
  private text?: string;
  private readonly listeners = new AbortController();

  /** The tracker tells of writes through the Clipboard API, by an event of that name. */
  constructor(
    trackerEvent: string,
    private readonly control?: Element,
  ) {
    const listening = { capture: true, signal: this.listeners.signal };
    addEventListener(trackerEvent, (event) => this.note(String((event as CustomEvent).detail)), listening);
    for (const type of ['copy', 'cut'] as const) addEventListener(type, (event) => this.onCopy(event), listening);
  }

  private note(text: string): void {
    if (text.trim()) this.text = this.control && isBesideSecret(this.control) ? Mask : safeLine(text, MAX_CHARS);
  }

  private onCopy(event: ClipboardEvent): void {
    if (!event.isTrusted) return;
    const field = focusedElement();
    const selected = String(getSelection() ?? '');
    const before = this.text;
    this.note(selected && field && isField(field) && sensitivityOf(field) ? Mask : selected);
    // The page may put other text in the selection's place, and may stop the event anywhere on its way.
    const readOwnText = (later: Event): void => {
      if (later !== event || !event.defaultPrevented) return;
      this.text = before;
      this.note(event.clipboardData?.getData('text/plain') ?? '');
    };
    for (const stop of event.composedPath())
      stop.addEventListener(event.type, readOwnText, { once: true, signal: this.listeners.signal });
  }

  /** Stops watching, and returns the last text that was copied. */
  end(): string | undefined {
    this.listeners.abort();
    return this.text;
  }
}
