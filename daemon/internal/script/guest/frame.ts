// What a page and its frames have in common: the selector shorthands, evaluate, and waiting.
import { publish } from './errors';
import { evaluate, type PageFunction, valueHandle } from './evaluate';
import { ElementHandle, handleQueries, type Locator, Scope } from './locator';
import { chain } from './locator-text';
import type { Page } from './page';
import { actions, hasCode, sleep, type Tab, type Timeout } from './tab';
import { matchesUrl, type UrlPattern } from './urls';

export abstract class Document extends Scope {
  private get root(): Locator {
    return this.locator(':root');
  }

  private async readRoot(read: 'content' | 'title'): Promise<string> {
    return ((await this.tab.locate({ locator: this.root.source, read })).values?.[0] as string | undefined) ?? '';
  }

  async title(): Promise<string> {
    return this.readRoot('title');
  }
  async content(): Promise<string> {
    return this.readRoot('content');
  }
  async ariaSnapshot(options?: object): Promise<string> {
    return this.locator('body').ariaSnapshot(options);
  }
  async dragAndDrop(from: string, to: string, options?: object): Promise<void> {
    return this.locator(from).first().dragTo(this.locator(to).first(), options);
  }
  async evaluate(run: PageFunction, argument?: unknown): Promise<unknown> {
    return evaluate(this.tab, { locator: this.root.source, pass: 'none' }, run, argument);
  }

  async waitForFunction(run: PageFunction, argument?: unknown, options: Timeout = {}): Promise<object> {
    const attempt = async (): Promise<unknown> => (await this.evaluate(run, argument)) || undefined;
    const timeout = options.timeout ?? this.tab.eventTimeout;
    const value = await this.tab.until(attempt, 'the function to return a true value', { timeout });
    return valueHandle(value);
  }

  async waitForTimeout(ms: number): Promise<void> {
    await sleep(ms);
    await this.tab.observe().catch(() => undefined);
  }

  /** Actions have waited for their loads already, so there is seldom anything left to wait for. */
  async waitForLoadState(state = 'load', options: Timeout = {}): Promise<void> {
    const { tab } = this;
    const wasBusy = tab.isBusy;
    const since = Date.now() - 10_000;
    await tab.observe();
    if (state !== 'networkidle' || !wasBusy) return;
    const isIdle = async (): Promise<true | undefined> => {
      const requests = (await tab.read<{ status?: number; failure?: string }[] | null>('requests', since)) ?? [];
      return requests.every((request) => request.status || request.failure) || undefined;
    };
    await tab.until(isIdle, 'the network to be idle', { timeout: options.timeout ?? tab.eventTimeout });
  }
}

/** page.click(selector, …) is page.locator(selector).first().click(…), and so on. */
const SHORTHANDS = `click dblclick tap hover focus fill type press check uncheck setChecked selectOption setInputFiles
  innerText textContent innerHTML inputValue getAttribute isVisible isHidden isEnabled isDisabled isEditable isChecked`;

for (const name of SHORTHANDS.split(/\s+/)) {
  Object.assign(Document.prototype, {
    async [name](this: Document, selector: string, ...args: unknown[]): Promise<unknown> {
      const all = this.locator(selector);
      const last = args.at(-1) as { strict?: boolean } | undefined;
      const isStrict = !(last instanceof Scope) && last?.strict;
      const locator = isStrict ? all : all.first();
      return (locator[name as keyof Locator] as (...args: unknown[]) => unknown).apply(locator, args);
    },
  });
}
Object.assign(Document.prototype, handleQueries);

interface FrameFacts {
  ref: string;
  url: string;
  name: string;
}

export class Frame extends Document {
  readonly tab: Tab;
  readonly source: string;
  /** The ref of the frame's element. */
  readonly ref: string | undefined;
  /** How many actions the script had made when the facts were read. */
  private readonly readAt: number = 0;
  private readonly children = new Map<string, Frame>();

  /** With no facts, this is the page's main frame. */
  constructor(
    private readonly owner: Page,
    private readonly facts?: FrameFacts,
    private readonly parent?: Frame,
  ) {
    super();
    this.tab = owner.tab;
    this.ref = facts?.ref;
    this.source = facts ? chain(chain('', 'locator', facts.ref), 'contentFrame') : '';
  }

  page(): Page {
    return this.owner;
  }
  url(): string {
    if (this.facts && this.readAt !== actions.count) this.reread();
    return this.facts?.url ?? this.tab.url;
  }
  /** A frame that has gone keeps its last address. */
  private reread(): void {
    try {
      this.parent?.childFrames();
    } catch (error) {
      if (!hasCode(error, /^(gone|not_found)$/)) throw error;
    }
  }
  async waitForURL(wanted: UrlPattern, options: Timeout = {}): Promise<void> {
    if (!this.facts) return this.owner.waitForURL(wanted, options);
    const attempt = async (): Promise<true | undefined> => {
      this.reread();
      return matchesUrl(wanted, this.url()) || undefined;
    };
    await this.tab.until(attempt, `the address ${wanted}`, { timeout: options.timeout ?? this.tab.eventTimeout });
  }
  name(): string {
    return this.facts?.name ?? '';
  }
  parentFrame(): Frame | null {
    return this.parent ?? null;
  }
  toJSON(): object {
    return { name: this.name(), url: this.url() };
  }
  async frameElement(): Promise<ElementHandle> {
    if (!this.facts) throw new Error('The main frame has no element.');
    return new ElementHandle(this.owner, chain('', 'locator', this.facts.ref));
  }

  /** Frames that the site rules refuse are left out. */
  childFrames(): Frame[] {
    if (this.tab.url === 'about:blank') return [];
    const request = { locator: this.locator('iframe,frame').source, read: 'frame', all: true };
    const { values = [] } = this.tab.readNow<{ values?: (FrameFacts | null)[] }>('locate', request);
    return values.flatMap((facts) => {
      if (!facts) return [];
      const child = this.children.get(facts.ref) ?? new Frame(this.owner, facts, this);
      Object.assign(child, { facts, readAt: actions.count });
      this.children.set(facts.ref, child);
      return child;
    });
  }
}

publish(Document, Frame);
