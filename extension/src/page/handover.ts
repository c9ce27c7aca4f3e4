// The page's part in a handover: it keeps what the user types from the agent, shows Done, and tells if a login is there.
import { HANDOVER_DONE } from '../shared/ui-messages';
import { isEditable } from './dom/flat-tree';
import { loginStage } from './dom/login';
import { markTypedByUser } from './dom/masking/secrets';

/** The worker asks several times a second. If it has stopped for this long, Done would do nothing. */
const LIFETIME_MS = 5000;
/** The user counts as typing for this long after a key. */
const TYPING_MS = 2000;

const STYLE = `
  :host { all: initial !important; position: fixed !important; inset: auto 0 16px !important; width: fit-content !important;
    margin: auto !important; z-index: 2147483647 !important }
  div { display: flex; align-items: center; gap: 14px; padding: 10px 10px 10px 16px; border-radius: 12px; color: #fff;
    background: #4c1d95; font: 14px/1.3 system-ui, sans-serif; box-shadow: 0 4px 24px #0006 }
  button { padding: 8px 18px; border: 0; border-radius: 8px; color: #4c1d95; background: #fff; font: 600 14px system-ui, sans-serif; cursor: pointer }
  button:focus-visible { outline: 2px solid #fff; outline-offset: 2px }`;

let bar: HTMLElement | undefined;
let expiry: ReturnType<typeof setTimeout> | undefined;
let typedAt = Number.NEGATIVE_INFINITY;

function noteTyping(event: Event): void {
  const [field] = event.composedPath();
  if (!event.isTrusted || !(field instanceof Element) || !isEditable(field)) return;
  markTypedByUser(field);
  typedAt = performance.now();
}

/** Its shadow root is closed and it obeys only real input, so the page's scripts cannot press it. */
function makeBar(): HTMLElement {
  const host = Object.assign(document.createElement('div'), { popover: 'manual' });
  const root = host.attachShadow({ mode: 'closed' });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(STYLE);
  root.adoptedStyleSheets = [sheet];
  const box = Object.assign(document.createElement('div'), { role: 'region', ariaLabel: 'Pillion' });
  const done = Object.assign(document.createElement('button'), { textContent: 'Done' });
  done.addEventListener('click', (event) => event.isTrusted && void chrome.runtime.sendMessage(HANDOVER_DONE));
  box.append('Pillion: this tab is yours, and the agent cannot see it.', done);
  root.append(box);
  return host;
}

export const handoverApi = {
  /** Starts or prolongs the handover in this frame. */
  handoverStage(): ReturnType<typeof loginStage> {
    addEventListener('input', noteTyping, true);
    clearTimeout(expiry);
    expiry = setTimeout(handoverApi.endHandover, LIFETIME_MS);
    if (window === top && document.body && !bar?.isConnected) {
      bar = document.documentElement.appendChild(makeBar());
      bar.showPopover();
    }
    const isBusy = document.readyState === 'loading' || performance.now() - typedAt < TYPING_MS;
    return loginStage() ?? (isBusy ? 'between' : undefined);
  },

  endHandover(): void {
    removeEventListener('input', noteTyping, true);
    bar?.remove();
  },
};
