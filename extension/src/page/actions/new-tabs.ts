// Catches the links and forms that would open a new tab during an action, and passes them to the worker.
// The browser raises its window for every tab that a page opens, but not for one that an extension opens.
// A tab that must have an opener can come only from the page, and is left to it.
import type { NewTabRequest } from '../../shared/new-tab';
import { channel } from './tracker-channel';

type Destination = Pick<NewTabRequest, 'url' | 'form' | 'referrerPolicy'>;

let sendToWorker: ((request: NewTabRequest) => void) | undefined;

export function sendNewTabsTo(send: typeof sendToWorker): void {
  sendToWorker = send;
}

/** A frame's sandbox may forbid new tabs, and only the frames around it can tell. */
function isUnsandboxed(frame: Window = window): boolean {
  if (frame === frame.top) return origin === location.origin;
  return frame.frameElement?.hasAttribute('sandbox') === false && isUnsandboxed(frame.parent);
}

const contentsOf = (selector: string): string[] =>
  [...document.querySelectorAll<HTMLMetaElement>(selector)].map((meta) => meta.content);

/** A form's fields hide its properties of the same names, such as action and target. */
const formProperty = (form: HTMLFormElement, name: string): string =>
  String(Reflect.get(HTMLFormElement.prototype, name, form));

function opensDetachedTab(target: string, rel: string): boolean {
  const name = target || document.querySelector<HTMLBaseElement>('base[target]')?.target;
  return name?.toLowerCase() === '_blank' && (!/\bopener\b/i.test(rel) || /\bno(opener|referrer)\b/i.test(rel));
}

const policyOf = (rel: string): string | undefined => (/\bnoreferrer\b/i.test(rel) ? 'no-referrer' : undefined);

function linkDestination(event: MouseEvent, path: EventTarget[]): Destination | undefined {
  // A control inside a link takes the click for itself.
  const link = path.find((node) => node instanceof Element && node.matches('a[href],area,button,input,label,summary'));
  if (!(link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)) return undefined;
  if (event.button > 1 || event.altKey || link.hasAttribute('download') || link.isContentEditable) return undefined;
  const hasTabKey = navigator.platform.startsWith('Mac') ? event.metaKey : event.ctrlKey;
  if (!hasTabKey && event.button !== 1 && !opensDetachedTab(link.target, link.rel)) return undefined;
  return { url: link.href, referrerPolicy: policyOf(link.rel) ?? link.referrerPolicy };
}

function formDestination(form: unknown, submitter: HTMLElement | null): Destination | undefined {
  if (!(form instanceof HTMLFormElement)) return undefined;
  const setting = (name: 'Action' | 'Method' | 'Enctype' | 'Target'): string =>
    submitter?.hasAttribute(`form${name}`)
      ? Reflect.get(submitter, `form${name}`)
      : formProperty(form, name.toLowerCase());
  const rel = formProperty(form, 'rel');
  if (!opensDetachedTab(setting('Target'), rel) || setting('Method') === 'dialog') return undefined;
  const entries = [...new FormData(form, submitter)];
  if (entries.some(([, value]) => typeof value !== 'string' && value.name)) return undefined;
  return {
    url: setting('Action'),
    referrerPolicy: policyOf(rel),
    form: {
      method: setting('Method'),
      enctype: setting('Enctype'),
      acceptCharset: formProperty(form, 'acceptCharset') || document.characterSet,
      fields: entries.map(([name, value]) => [name, typeof value === 'string' ? value : null]),
    },
  };
}

export class NewTabWatch {
  private readonly listeners = new AbortController();
  private hasOpened = false;

  constructor() {
    const listening = { capture: true, signal: this.listeners.signal };
    for (const type of ['click', 'auxclick'] as const) {
      const onClick = (event: MouseEvent): void => {
        const path = event.composedPath();
        if (event instanceof MouseEvent) this.afterHandlers(event, () => linkDestination(event, path));
      };
      addEventListener(type, onClick, listening);
    }
    const onSubmit = (event: SubmitEvent): void => {
      if (event.isTrusted) this.afterHandlers(event, () => formDestination(event.target, event.submitter));
    };
    addEventListener('submit', onSubmit, listening);
    // The tracker announces form.submit() and window.open() with noopener, for which the browser has no event.
    const onCall = (event: Event): void =>
      this.divert(event, () => {
        if (event.target !== window) return formDestination(event.target, null);
        const [url, features] = JSON.parse((event as CustomEvent).detail) as [string, string];
        return { url: URL.parse(url, document.baseURI)?.href ?? '', referrerPolicy: policyOf(features) };
      });
    addEventListener(`${channel.name}:open`, onCall, listening);
  }

  /** The page's handlers may cancel the event or change its destination, and may stop it anywhere on its way. */
  private afterHandlers(event: Event, destination: () => Destination | undefined): void {
    const atStop = (later: Event): void => {
      if (later === event && (event.cancelBubble || event.currentTarget === window)) this.divert(event, destination);
    };
    for (const stop of event.composedPath())
      stop.addEventListener(event.type, atStop, { once: true, signal: this.listeners.signal });
  }

  /** As with the browser's popup blocker, one input opens one tab. The browser decides about any others. */
  private divert(event: Event, destination: () => Destination | undefined): void {
    if (event.defaultPrevented || !event.cancelable || this.hasOpened || !sendToWorker) return;
    if (!navigator.userActivation.isActive || !/^https?:/.test(location.href)) return;
    const found = destination();
    if (!found || !/^https?:/.test(found.url) || !isUnsandboxed()) return;
    // In the worker's new tab, which starts at this address, such a link would only scroll.
    if (found.url.startsWith(`${location.href.split('#')[0]}#`)) return;
    sendToWorker({
      ...found,
      from: location.href,
      loadedFrom: performance.getEntriesByType('navigation')[0]?.name ?? '',
      referrerPolicy: found.referrerPolicy || contentsOf('meta[name=referrer i]').at(-1),
      contentPolicies: contentsOf('head > meta[http-equiv=content-security-policy i]'),
    });
    event.preventDefault();
    this.hasOpened = true;
  }

  end(): void {
    this.listeners.abort();
  }
}
