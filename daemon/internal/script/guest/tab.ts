// One tab as the script knows it: the requests to the daemon, their order, and the events that their answers show.
import type { LocatorAnswer, LocatorRequest, Outcome, Tab as TabInfo } from '../../../../extension/src/shared/protocol';
import { ask as askDaemon, askNow, CallError } from '../../sandbox/guest/host';
import { currentLine, type StepError, timeoutError } from './errors';

export type { TabInfo };

export interface Timeout {
  timeout?: number;
}

export interface Reply {
  text: string;
  outcome: Outcome;
}

/** What the page's events are made from. */
export interface Observer {
  /** Resolves when the dialog has been answered, or to false if the script means to answer it later. */
  dialogOpened(dialog: NonNullable<TabInfo['dialog']>): Promise<boolean>;
  happened(outcome: Partial<Outcome>): Promise<void>;
}

const NOT_READY = /^(not_found|gone|changed|hidden|covered|disabled)$/;
/** A read can meet a page in the middle of being replaced. */
const REPLACED = /^(gone|unreadable)$/;

const MOST_OPEN = 32;
let open = 0;
const waiting: (() => void)[] = [];

/** The sandbox allows only so many open requests, and Promise.all over a table's rows makes more. */
async function ask<Value>(method: string, data: unknown): Promise<Value> {
  if (++open > MOST_OPEN) await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await askDaemon<Value>(method, data);
  } catch (error) {
    // Scripts tell errors apart by Playwright's name and words.
    if (error instanceof CallError) error.name = 'Error';
    if (hasCode(error, /^ambiguous$/)) (error as Error).message = `strict mode violation: ${(error as Error).message}`;
    throw error;
  } finally {
    open--;
    waiting.shift()?.();
  }
}

/** Actions are sent one at a time, in the order in which the script asked for them. */
let queue: Promise<unknown> = Promise.resolve();
export const actions = { count: 0, running: 0, lastStartedAt: 0, lastTool: '' };

export async function actionsDone(): Promise<void> {
  while (actions.running > 0) await queue;
}

function inOrder<Value>(tool: string, send: () => Promise<Value>): Promise<Value> {
  actions.count++;
  actions.running++;
  const sent = queue.then(() => {
    if (tool !== 'browser_handle_dialog') Object.assign(actions, { lastStartedAt: Date.now(), lastTool: tool });
    return send();
  });
  const finish = (): void => void actions.running--;
  queue = sent.then(finish, finish);
  return sent;
}

export const hasCode = (error: unknown, codes: RegExp): boolean => error instanceof CallError && codes.test(error.code);

interface StepOptions extends Timeout {
  /** True for a reply with the usual diff or snapshot. */
  whole?: boolean;
  /** False for a step that has no element to wait for. */
  waits?: boolean;
  line?: number;
}

export class Tab {
  id: number;
  url: string;
  title = '';
  isClosed = false;
  /** True when the last action's requests or timers had not ended. */
  isBusy = false;
  defaultTimeout = 5000;
  /** Navigations and events may take longer than an element. */
  eventTimeout = 30_000;
  observer!: Observer;

  constructor(info: TabInfo) {
    this.id = info.id;
    this.url = info.url;
  }

  timeout({ timeout = this.defaultTimeout }: Timeout = {}): number {
    return timeout > 0 ? timeout : 2 ** 30;
  }

  /** Makes one step: an ordinary tool call. */
  async call(tool: string, args: object, options: StepOptions = {}): Promise<Reply> {
    const { whole, waits = true, line = currentLine } = options;
    const request = { tool, arguments: args, line, whole, waitMs: waits ? this.timeout(options) : 0 };
    let reply: Reply;
    try {
      reply = await inOrder(tool, () => ask<Reply>('call', { ...request, tab: this.id }));
    } catch (error) {
      if (hasCode(error, /^dialog_open$/) && (await this.answerOpenDialog())) return this.call(tool, args, options);
      if (hasCode(error, NOT_READY)) (error as Error).name = 'TimeoutError';
      if (hasCode(error, /^not_found$/)) (error as StepError).locator = (args as { target?: string }).target;
      throw error;
    }
    this.id ||= reply.outcome.tab ?? 0;
    if (reply.outcome.tab === this.id) await this.takeIn(reply.outcome);
    return reply;
  }

  private async takeIn(outcome: Outcome): Promise<void> {
    this.url = outcome.url || this.url;
    this.isClosed ||= outcome.closed === true;
    this.isBusy = outcome.busy !== undefined;
    await this.observer.happened(outcome);
    if (outcome.dialog) await this.observer.dialogOpened(outcome.dialog);
  }

  private async answerOpenDialog(): Promise<boolean> {
    const { tab } = await ask<{ tab: TabInfo }>('tab', { tab: this.id });
    return tab.dialog !== undefined && this.observer.dialogOpened(tab.dialog);
  }

  private async noteTab({ url, title = '' }: TabInfo): Promise<void> {
    const hasMoved = url !== this.url;
    Object.assign(this, { url, title });
    if (hasMoved) await this.observer.happened({ navigated: true });
  }

  /** Reads after the actions that were asked for earlier. */
  async read<Value>(method: string, data: unknown = null): Promise<Value> {
    await actionsDone();
    const answer = await ask<{ tab: TabInfo; value: Value }>(method, { tab: this.id, line: currentLine, data }).catch(
      (error: unknown) => {
        if (hasCode(error, /^dialog_open$/)) return undefined;
        throw error;
      },
    );
    if (answer && !answer.tab.dialog) {
      // An observation reports its own navigation.
      if (method !== 'observe') await this.noteTab(answer.tab);
      return answer.value;
    }
    if (await this.answerOpenDialog()) return this.read(method, data);
    throw new CallError('A dialog is open and blocks the page. Accept or dismiss it first.', 'dialog_open');
  }

  /** Blocks the script, for the parts of the API that return no promise. */
  readNow<Value>(method: string, data: unknown = null): Value {
    const { tab, value } = askNow<{ tab: TabInfo; value: Value }>(method, { tab: this.id, line: currentLine, data });
    if (tab.dialog && method !== 'tabs') throw new CallError('A dialog has opened and blocks the page.', 'dialog_open');
    return value;
  }

  /** Reads once, or again if the page was replaced meanwhile. */
  async locate(request: LocatorRequest): Promise<LocatorAnswer> {
    if (this.url === 'about:blank') await this.refresh();
    if (this.url === 'about:blank') return { count: 0 };
    return this.read<LocatorAnswer>('locate', request).catch(async (error: unknown) => {
      if (!hasCode(error, REPLACED)) throw error;
      await this.observe();
      return this.read('locate', request);
    });
  }

  async refresh(): Promise<void> {
    await actionsDone();
    if (this.id !== 0 && !this.isClosed) await this.read('tab');
  }

  /** Takes in what the tab has done by itself, after any load that it has begun. */
  async observe(redirects = 5): Promise<void> {
    await actionsDone();
    if (this.id === 0 || this.isClosed) return;
    // A page may send the tab on just as it is looked at. The next look waits for that load.
    const outcome = await this.read<Outcome>('observe').catch((error: unknown) => {
      if (redirects === 0 || !hasCode(error, REPLACED)) throw error;
    });
    await (outcome ? this.takeIn(outcome) : this.observe(redirects - 1));
  }

  /** Tries whenever the page may have changed, until an attempt gives a value. Time spent on actions does not count. */
  async until<Value>(
    attempt: () => Promise<Value | undefined>,
    what: string,
    options: Timeout & { locator?: string } = {},
  ): Promise<Value> {
    const timeout = this.timeout(options);
    for (let left = timeout; ; ) {
      await actionsDone();
      const [began, count] = [Date.now(), actions.count];
      const value = await attempt();
      if (value !== undefined) return value;
      if (left <= 0) throw timeoutError(`Timeout ${timeout}ms exceeded while waiting for ${what}.`, options.locator);
      if (this.isClosed) throw new CallError(`The tab closed while waiting for ${what}.`, 'no_tab');
      const ms = Math.min(left, 100);
      await (this.id === 0 ? sleep(ms) : ask('change', { tab: this.id, data: ms }).catch(() => sleep(ms)));
      if (count === actions.count) left -= Math.max(1, Date.now() - began);
    }
  }
}

export function sleep(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
