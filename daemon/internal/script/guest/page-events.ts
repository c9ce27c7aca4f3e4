// Turns the outcomes of a tab's steps, and its network log, into the page's events.
import type * as wire from '../../../../extension/src/shared/protocol';
import { Dialog, Download, FileChooser, Request, Response } from './event-values';
import { Emitter } from './events';
import type { Page } from './page';
import { actions, type Observer, type Tab, type Timeout } from './tab';

const NETWORK = ['request', 'response', 'requestfinished', 'requestfailed'];
const LOADS = ['framenavigated', 'domcontentloaded', 'load'];
const SUPPORTED = [...NETWORK, ...LOADS, 'dialog', 'download', 'filechooser', 'popup', 'pageerror', 'close'];

/** The browser gives an error's name and message as one text. */
function errorFrom(text: string): Error {
  const [, name = 'Error', message = text] = /^(\w*Error): (.*)/s.exec(text) ?? [];
  return Object.assign(new Error(message), { name });
}

export class PageEvents extends Emitter implements Observer {
  /** The status of the document that the last navigation loaded. */
  status: number | undefined;
  navigations = 0;
  private readonly tab: Tab;
  private dialog: { id?: string; value: Dialog } | undefined;
  private readonly downloads: Download[] = [];
  private readonly requests = new Map<number, Request>();
  private requestsSince = Date.now();

  constructor(private readonly page: Page) {
    super();
    this.tab = page.tab;
  }

  /** A listener for an event that never comes would look like a page on which nothing happens. */
  require(type: string): void {
    if (SUPPORTED.includes(type)) return;
    const instead = type === 'console' ? "page.call('browser_console_messages')" : `one of ${SUPPORTED.join(', ')}`;
    throw new Error(`Pillion's scripts have no ${JSON.stringify(type)} event: use ${instead}.`);
  }

  async happened(outcome: Partial<wire.Outcome>): Promise<void> {
    const { page, tab } = this;
    if (outcome.point) page.mouse.point = outcome.point;
    if (outcome.url && !outcome.dialog && !tab.isClosed && NETWORK.some((type) => this.isHeard(type)))
      await this.readNetwork();
    if (outcome.navigated) {
      this.status = outcome.status;
      this.navigations++;
      for (const type of LOADS) await this.emit(type, type === 'framenavigated' ? page.mainFrame() : page);
    }
    for (const opened of outcome.newTabs ?? []) await this.emit('popup', await page.context().adopt(opened, page));
    for (const file of outcome.downloads ?? []) await this.downloaded(file);
    if (outcome.fileChooser) await this.emit('filechooser', new FileChooser(page));
    for (const message of outcome.pageErrors ?? []) await this.emit('pageerror', errorFrom(message));
    if (outcome.closed) await this.emit('close', page);
  }

  private async downloaded(file: wire.Download): Promise<void> {
    const begun = this.downloads.find((each) => each.file.name === file.name && !each.file.path);
    if (begun) {
      begun.file = file;
      return;
    }
    this.downloads.push(new Download(this.tab, file));
    await this.emit('download', this.downloads.at(-1));
  }

  /** As in Playwright, a dialog that nobody listens for is dismissed, except that leaving a page is allowed. */
  async dialogOpened(shown: wire.Dialog): Promise<boolean> {
    if (!this.dialog || this.dialog.id !== shown.id) {
      const value = new Dialog(this.tab, shown);
      this.dialog = { id: shown.id, value };
      const remark = shown.type === 'alert' ? '' : ", because the script has no page.on('dialog')";
      if (this.isHeard('dialog')) await this.emit('dialog', value);
      else value.answer(shown.type === 'beforeunload', undefined, remark);
    }
    const { answered } = this.dialog.value;
    await answered;
    return answered !== undefined;
  }

  private async readNetwork(since = this.requestsSince): Promise<void> {
    this.requestsSince = Math.min(since, this.requestsSince);
    for (const entry of (await this.tab.read<wire.Request[] | null>('requests', since)) ?? []) {
      const known = this.requests.get(entry.index);
      const request = known ?? new Request(this.tab, entry);
      const hadEnded = known && (known.entry.status || known.entry.failure);
      request.entry = entry;
      this.requests.set(entry.index, request);
      if (!known) await this.emit('request', request, entry.startedAt);
      if (hadEnded || !(entry.status || entry.failure)) continue;
      if (entry.status) await this.emit('response', new Response(entry, () => request), entry.startedAt);
      await this.emit(entry.failure ? 'requestfailed' : 'requestfinished', request, entry.startedAt);
    }
  }

  /** A new listener hears only of the requests that start from now on. */
  override add(...args: Parameters<Emitter['add']>): void {
    if (!NETWORK.some((type) => this.isHeard(type))) this.requestsSince = Date.now();
    super.add(...args);
  }

  /** The response of the document that the tab shows, or null after a navigation within a document. */
  documentResponse(): Response | null {
    const { url } = this.tab;
    const request = (): Request => {
      const entries = this.tab.readNow<wire.Request[] | null>('requests', actions.lastStartedAt - 1) ?? [];
      const entry = entries.filter((each) => each.type === 'Document' && url.startsWith(each.url)).at(-1);
      if (!entry) throw new Error("The document's request is no longer in the network log.");
      return new Request(this.tab, entry);
    };
    return this.status ? new Response({ url, status: this.status }, request) : null;
  }

  /** Waits for an event of this page, or of from. With result, that is returned in place of the event's value. */
  next<Value, Result = Value>(
    type: string,
    accepts: (value: Value) => unknown,
    { timeout = this.tab.eventTimeout, from = this, result }: Timeout & { from?: Emitter; result?: () => Result },
  ): Promise<Result> {
    return from.waitFor(type, accepts, async (take, since) => {
      const attempt = async () => {
        const taken = await take();
        if (taken) return taken;
        await (NETWORK.includes(type) ? this.readNetwork(since) : this.tab.observe().catch(() => undefined));
        return take();
      };
      const { value } = await this.tab.until(attempt, `the ${JSON.stringify(type)} event`, { timeout });
      return result ? result() : (value as unknown as Result);
    });
  }
}
