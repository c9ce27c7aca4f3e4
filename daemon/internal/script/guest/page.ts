// The page that a script is given: navigation, events, and Pillion's own page.call.
import type { BrowserContext } from './context';
import { Keyboard, Mouse } from './devices';
import { publish } from './errors';
import type { Request, Response } from './event-values';
import { Document, Frame } from './frame';
import { PageEvents } from './page-events';
import { hasCode, type Reply, Tab, type TabInfo, type Timeout } from './tab';
import { matchesUrl, type UrlPattern } from './urls';

type Listener = (value: never) => unknown;
export type EventOptions = Listener | (Timeout & { predicate?: Listener });

export function eventOptions(given: EventOptions = {}): Timeout & { accepts: (value: unknown) => unknown } {
  const { predicate = () => true, timeout } =
    typeof given === 'function' ? { predicate: given, timeout: undefined } : given;
  return { accepts: predicate as (value: unknown) => unknown, timeout };
}

export class Page extends Document {
  readonly source = '';
  readonly tab: Tab;
  readonly keyboard: Keyboard;
  readonly mouse: Mouse;
  readonly events: PageEvents;
  private readonly main: Frame;

  constructor(
    private readonly owner: BrowserContext,
    info: TabInfo,
    private readonly openedBy?: Page,
  ) {
    super();
    this.tab = new Tab(info);
    this.keyboard = new Keyboard(this.tab);
    this.mouse = new Mouse(this.tab, this.keyboard);
    this.events = new PageEvents(this);
    this.tab.observer = this.events;
    this.main = new Frame(this);
  }

  page(): Page {
    return this;
  }
  context(): BrowserContext {
    return this.owner;
  }
  url(): string {
    return this.tab.url;
  }
  isClosed(): boolean {
    return this.tab.isClosed;
  }
  toJSON(): object {
    return { tab: this.tab.id, url: this.url() };
  }
  async opener(): Promise<Page | null> {
    return this.openedBy ?? null;
  }
  setDefaultTimeout(ms: number): void {
    this.tab.defaultTimeout = ms;
    this.tab.eventTimeout = ms;
  }
  setDefaultNavigationTimeout(ms: number): void {
    this.tab.eventTimeout = ms;
  }

  /** Runs any tool that the caller has, in this page's tab. The outcome's fields are on the reply too. */
  async call(tool: string, args: object = {}): Promise<Reply> {
    const reply = await this.tab.call(tool, args, { whole: true });
    return { ...reply.outcome, ...reply, toString: () => reply.text, toJSON: () => reply.text } as Reply;
  }

  private async navigate(tool: string, args: object): Promise<Response | null> {
    // A page that asks before it is left navigates only when that dialog has been answered.
    const before = this.events.navigations;
    const { outcome } = await this.tab.call(tool, args, { waits: false });
    if (this.events.navigations > before) return this.events.documentResponse();
    if (outcome.dialog?.type !== 'beforeunload') return null;
    throw new Error(`net::ERR_ABORTED: the page asked whether to leave it, and the tab stays at ${this.url()}.`);
  }

  private async travel(tool: string): Promise<Response | null> {
    return this.navigate(tool, {}).catch((error) => (hasCode(error, /^not_found$/) ? null : Promise.reject(error)));
  }

  async goto(url: string): Promise<Response | null> {
    return this.navigate('browser_navigate', { url: String(url) });
  }
  async reload(): Promise<Response | null> {
    return this.navigate('browser_reload', {});
  }
  async goBack(): Promise<Response | null> {
    return this.travel('browser_navigate_back');
  }
  async goForward(): Promise<Response | null> {
    return this.travel('browser_navigate_forward');
  }
  async close(): Promise<void> {
    if (this.tab.id !== 0 && !this.tab.isClosed) await this.tab.call('browser_close', {});
  }
  /** Makes this the tab that later calls work in. The user's own view stays as it is. */
  async bringToFront(): Promise<void> {
    await this.owner.select(this);
  }

  async setViewportSize({ width, height }: { width: number; height: number }): Promise<void> {
    await this.tab.call('browser_resize', { width, height });
  }
  async emulateMedia(features: object): Promise<void> {
    await this.tab.call('browser_emulate_media', features);
  }
  /** The picture goes in the reply, or with a path into Pillion's output folder. */
  async screenshot(
    options: { path?: string; type?: string; fullPage?: boolean; target?: string } = {},
  ): Promise<string> {
    const { path, type, fullPage, target } = options;
    const args = { filename: fileName(path), type, fullPage, target };
    return (await this.tab.call('browser_take_screenshot', args)).outcome.file ?? '(the picture is in the reply)';
  }
  async pdf({ path }: { path?: string } = {}): Promise<string | undefined> {
    return (await this.tab.call('browser_pdf_save', { filename: fileName(path) })).outcome.pdf;
  }

  mainFrame(): Frame {
    return this.main;
  }
  frames(): Frame[] {
    const frames = [this.main];
    for (const frame of frames) frames.push(...frame.childFrames());
    return frames;
  }
  frame(wanted: string | { name?: string; url?: UrlPattern }): Frame | null {
    const { name, url } = typeof wanted === 'string' ? { name: wanted, url: undefined } : wanted;
    return (
      this.frames().find((frame) => (name ?? frame.name()) === frame.name() && matchesUrl(url, frame.url())) ?? null
    );
  }

  on(type: string, listener: Listener, isOnce = false): this {
    this.events.require(type);
    this.events.add(type, listener, isOnce);
    return this;
  }
  addListener(type: string, listener: Listener): this {
    return this.on(type, listener);
  }
  once(type: string, listener: Listener): this {
    return this.on(type, listener, true);
  }
  off(type: string, listener: Listener): this {
    this.events.remove(type, listener);
    return this;
  }
  removeListener(type: string, listener: Listener): this {
    return this.off(type, listener);
  }
  removeAllListeners(type?: string): this {
    this.events.remove(type);
    return this;
  }

  waitForEvent(type: string, given?: EventOptions): Promise<unknown> {
    this.events.require(type);
    const options = eventOptions(given);
    return this.events.next(type, options.accepts, options);
  }
  waitForRequest(wanted: UrlPattern, options: Timeout = {}): Promise<Request> {
    return this.events.next('request', acceptsExchange(wanted), options);
  }
  waitForResponse(wanted: UrlPattern, options: Timeout = {}): Promise<Response> {
    return this.events.next('response', acceptsExchange(wanted), options);
  }
  waitForNavigation(options: Timeout & { url?: UrlPattern } = {}): Promise<Response | null> {
    const isWanted = (): boolean => matchesUrl(options.url, this.url());
    return this.events.next('load', isWanted, { ...options, result: () => this.events.documentResponse() });
  }
  async waitForURL(wanted: UrlPattern, options: Timeout = {}): Promise<void> {
    const attempt = async (): Promise<true | undefined> => {
      if (!matchesUrl(wanted, this.url())) await this.tab.observe();
      return matchesUrl(wanted, this.url()) || undefined;
    };
    await this.tab.until(attempt, `the address ${wanted}`, { timeout: options.timeout ?? this.tab.eventTimeout });
  }
}

function acceptsExchange(wanted: UrlPattern): (exchange: Request | Response) => unknown {
  return (exchange) => (typeof wanted === 'function' ? wanted(exchange as never) : matchesUrl(wanted, exchange.url()));
}

function fileName(path?: string): string | undefined {
  return path?.split(/[\\/]/).at(-1);
}

publish(Page);
