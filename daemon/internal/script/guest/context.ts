// The caller's own tabs.
import { ask } from '../../sandbox/guest/host';
import { publish } from './errors';
import { Emitter } from './events';
import { type EventOptions, eventOptions, Page } from './page';
import type { TabInfo } from './tab';

function requirePageEvent(type: string): void {
  if (type !== 'page') throw new Error(`A context has only the "page" event. Listen for ${type} on a page.`);
}

export class BrowserContext {
  private readonly known: Page[] = [];
  private readonly events = new Emitter();
  /** The page that later calls will work in. */
  private current: Page | undefined = undefined;

  pageFor(info: TabInfo, opener?: Page): Page {
    let page = this.known.find(({ tab }) => tab.id === info.id);
    if (!page) {
      page = new Page(this, info, opener);
      this.known.push(page);
    }
    this.current ??= page;
    return page;
  }

  private get working(): Page {
    const open = this.known.filter((page) => !page.isClosed());
    return (open.find((page) => page === this.current) ?? open[0] ?? this.current) as Page;
  }

  finalTab(): number {
    return this.working.tab.id;
  }

  async adopt(info: TabInfo, opener?: Page): Promise<Page> {
    const page = this.pageFor(info, opener);
    await this.events.emit('page', page);
    return page;
  }

  async select(page: Page): Promise<void> {
    this.current = page;
    if (page.tab.id !== 0) await ask('select', { tab: page.tab.id });
  }

  pages(): Page[] {
    const { working } = this;
    if (working.tab.id === 0) return [working];
    const tabs = (working.tab.readNow<TabInfo[] | null>('tabs') ?? []).sort((a, b) => a.id - b.id);
    return tabs.map((info) => {
      const page = this.pageFor(info);
      page.tab.url = info.url;
      return page;
    });
  }

  async newPage(): Promise<Page> {
    const { working } = this;
    // The script's own page gets its tab first, or it would take this one for its own.
    if (working.tab.id === 0) await working.goto('about:blank');
    const { outcome } = await working.tab.call('browser_tabs', { action: 'new' });
    await this.select(working);
    return this.adopt({ id: outcome.tab ?? 0, url: 'about:blank' });
  }

  on(type: string, listener: (page: never) => unknown, isOnce = false): this {
    requirePageEvent(type);
    this.events.add(type, listener, isOnce);
    return this;
  }
  once(type: string, listener: (page: never) => unknown): this {
    return this.on(type, listener, true);
  }
  waitForEvent(type: string, given?: EventOptions): Promise<unknown> {
    requirePageEvent(type);
    const options = eventOptions(given);
    return this.working.events.next(type, options.accepts, { ...options, from: this.events });
  }
  setDefaultTimeout(ms: number): void {
    for (const page of this.known) page.setDefaultTimeout(ms);
  }
}

publish(BrowserContext);
