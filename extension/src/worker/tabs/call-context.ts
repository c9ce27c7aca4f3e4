// One request's work in one tab, with the deadline that all its waits share.
import type { Scope } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isAllowed } from '../../shared/sites';
import type { TabState } from './tab-state';

/** How long a page may block before it is given up on. */
export const PAGE_TIMEOUT_MS = 20_000;

/** How long a page has to show that its popup's dialog does not block it. */
const POPUP_MS = 1500;

export class CallContext {
  readonly warnings: string[] = [];
  private readonly deadline: number;

  constructor(
    readonly tab: TabState,
    readonly scope: Scope,
    readonly signal: AbortSignal,
  ) {
    this.deadline = performance.now() + scope.timeoutMs;
    signal.addEventListener('abort', () => tab.changed.fire(), { once: true });
  }

  get timeLeft(): number {
    return this.signal.aborted ? 0 : Math.max(0, this.deadline - performance.now());
  }

  allows(address: string): boolean {
    return isAllowed(this.scope.sites, address);
  }

  /** Waits for a state of the tab. It gives up early when the page is blocked or the call is cancelled. */
  async until(test: () => unknown, ms: number): Promise<boolean> {
    const { tab, signal } = this;
    await tab.changed.until(() => test() || tab.isBlocked || signal.aborted, Math.min(ms, this.timeLeft));
    return Boolean(test());
  }

  /** Throws if the page cannot be worked in. */
  check(): void {
    const { dialog, isClosed, isCrashed } = this.tab;
    if (isClosed) throw new Refusal('no_tab', 'The tab was closed. Use browser_navigate to open a new one.');
    if (isCrashed) throw new Refusal('unreadable', 'The tab has crashed. Use browser_navigate to load the page again.');
    if (dialog) {
      const message = this.allows(dialog.url) ? JSON.stringify(dialog.message.slice(0, 300)) : '""';
      throw new Refusal(
        'dialog_open',
        `Dialog: ${dialog.type} ${message} is open and blocks the page, so nothing was done. Answer it with browser_handle_dialog.`,
      );
    }
    if (this.signal.aborted) throw new Refusal('timeout', 'The call was cancelled.');
  }

  /** Awaits a call into the page, which a dialog, a crash or a busy script would leave hanging. */
  async guard<Value>(work: Promise<Value>, ms = PAGE_TIMEOUT_MS, isObsolete?: () => boolean): Promise<Value> {
    let isDone = false;
    const done = (): void => {
      isDone = true;
      this.tab.changed.fire();
    };
    work.then(done, done);
    await this.until(() => isDone || isObsolete?.() || this.tab.popupWithDialog, ms);
    const popup = isDone ? undefined : this.tab.popupWithDialog;
    if (popup) await this.until(() => isDone, POPUP_MS);
    if (isDone) return work;
    this.check();
    if (popup)
      throw new Refusal(
        'dialog_open',
        `A dialog in its popup blocks this page. Answer it with browser_handle_dialog and tab ${popup.tabId}.`,
      );
    if (isObsolete?.()) throw new Refusal('gone', 'The page was replaced while it was being read. Take a snapshot.');
    throw new Refusal(
      'timeout',
      'The page is not responding: a script or a dialog blocks it. Try again later, or close the tab.',
    );
  }

  send<Answer = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Answer> {
    return this.guard(this.tab.debugger.send<Answer>(method, params, sessionId));
  }

  /** For what has no fallback. */
  async requireDebugger(what: string): Promise<void> {
    const { debugger: link } = this.tab;
    await link.attach();
    if (!link.isAttached)
      throw new Refusal(
        'refused',
        `${what} needs the browser's debugger, which ${obstacle(link.obstacle)}. Load the page again, or ask the user to close that menu.`,
      );
  }
}

export function obstacle(message: string): string {
  if (!message || /chrome-extension/.test(message))
    return "another extension's frame (such as a password manager's menu) shuts out of this tab";
  return `cannot attach to this tab (${message})`;
}
