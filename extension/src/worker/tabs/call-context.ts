// One call from the daemon to one tab: its site rules, its warnings, and the deadline that all its waits share.
import type { Scope } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isAllowed } from '../../shared/sites';
import type { Debugger } from '../cdp/debugger';
import type { TabState } from './tab-state';

/** How long a page may block before it is given up on. */
export const PAGE_TIMEOUT_MS = 20_000;

/** While its popup shows a dialog, a page that does not answer within this time counts as blocked by it. */
const POPUP_MS = 1500;

export function takenBack(tabId: number): Refusal {
  return new Refusal(
    'no_tab',
    `The user took tab ${tabId} back. Nothing that waited for approval there was done, and you cannot use it unless they give it again. Ask them what they want.`,
  );
}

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

  get cdp(): Debugger {
    return this.tab.debugger;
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

  /** Throws if the tab is closed, taken back, crashed or showing a dialog, or if the call was cancelled. */
  check(): void {
    const { dialog, isClosed, isCrashed } = this.tab;
    if (isClosed) throw new Refusal('no_tab', 'The tab was closed. Use browser_navigate to open a new one.');
    if (this.tab.isTakenBack) throw takenBack(this.tab.tabId);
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

  /** Awaits work in the page, but throws where a dialog, a crash or a busy script would leave it hanging. */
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
      `The page is slow: it is ${this.tab.loading.has(0) ? 'still loading' : 'busy'}, and is not responding yet. Wait for it with browser_wait_for, or close the tab.`,
    );
  }

  /** For work that has no fallback without the debugger. */
  async requireDebugger(what: string): Promise<void> {
    await this.cdp.attach();
    if (!this.cdp.isAttached)
      throw new Refusal(
        'refused',
        `${what} needs the browser's debugger, which ${this.cdp.whyUnavailable}. Load the page again, or ask the user to close that menu.`,
      );
  }
}
