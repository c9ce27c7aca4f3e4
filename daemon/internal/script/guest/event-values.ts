// The objects that events carry: dialogs, downloads, file choosers, requests and responses.
import type * as wire from '../../../../extension/src/shared/protocol';
import { askNow } from '../../sandbox/guest/host';
import { publish } from './errors';
import { pathsOf } from './locator';
import type { Page } from './page';
import type { Tab } from './tab';

export class Dialog {
  answered: Promise<unknown> | undefined = undefined;

  constructor(
    private readonly tab: Tab,
    private readonly shown: wire.Dialog,
  ) {}

  type(): string {
    return this.shown.type;
  }
  message(): string {
    return this.shown.message;
  }
  defaultValue(): string {
    return this.shown.defaultPrompt ?? '';
  }
  async accept(promptText?: string): Promise<void> {
    await this.answer(true, promptText);
  }
  async dismiss(): Promise<void> {
    await this.answer(false);
  }

  answer(accept: boolean, promptText?: string, remark = ''): Promise<unknown> {
    if (this.answered) throw new Error('This dialog has been answered already.');
    const { type, message } = this.shown;
    const told = `${type} ${JSON.stringify(message.slice(0, 300))} was ${accept ? 'accepted' : 'dismissed'}${remark}.`;
    this.answered = this.tab
      .call('browser_handle_dialog', { accept, promptText }, { waits: false })
      .then(() => askNow('dialog', { message: told }));
    return this.answered;
  }
}

export class Download {
  constructor(
    private readonly tab: Tab,
    public file: wire.Download,
  ) {}

  suggestedFilename(): string {
    return this.file.name;
  }
  async failure(): Promise<string | null> {
    await this.path();
    return this.file.state === 'interrupted' ? 'canceled' : null;
  }
  async path(): Promise<string | null> {
    const hasEnded = async (): Promise<true | undefined> => {
      if (!/^(complete|interrupted)$/.test(this.file.state)) await this.tab.observe();
      return /^(complete|interrupted)$/.test(this.file.state) || undefined;
    };
    await this.tab.until(hasEnded, 'the download to end', { timeout: 0 });
    return this.file.path ?? null;
  }
}

export class FileChooser {
  constructor(private readonly owner: Page) {}

  page(): Page {
    return this.owner;
  }
  async setFiles(files: unknown): Promise<void> {
    await this.owner.tab.call('browser_file_upload', { paths: pathsOf(files) });
  }
}

function lowerCased(headers: Record<string, string> = {}): Record<string, string> {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

export class Request {
  constructor(
    private readonly tab: Tab,
    public entry: wire.Request,
  ) {}

  detail(body = false): wire.RequestDetail {
    return this.tab.readNow('request', { index: this.entry.index, body });
  }
  url(): string {
    return this.entry.url;
  }
  method(): string {
    return this.entry.method;
  }
  resourceType(): string {
    return (this.entry.type ?? 'other').toLowerCase();
  }
  isNavigationRequest(): boolean {
    return this.entry.type === 'Document';
  }
  headers(): Record<string, string> {
    return lowerCased(this.detail().requestHeaders);
  }
  postData(): string | null {
    return this.detail().requestBody ?? null;
  }
  postDataJSON(): unknown {
    return JSON.parse(this.postData() ?? 'null');
  }
  failure(): { errorText: string } | null {
    return this.entry.failure ? { errorText: this.entry.failure } : null;
  }
  async response(): Promise<Response | null> {
    return this.entry.status ? new Response(this.entry, () => this) : null;
  }
}

export class Response {
  constructor(
    private readonly entry: { url: string; status?: number },
    readonly request: () => Request,
  ) {}

  url(): string {
    return this.entry.url;
  }
  status(): number {
    return this.entry.status ?? 0;
  }
  ok(): boolean {
    return this.status() >= 200 && this.status() < 300;
  }
  headers(): Record<string, string> {
    return lowerCased(this.request().detail().responseHeaders);
  }
  async allHeaders(): Promise<Record<string, string>> {
    return this.headers();
  }
  async headerValue(name: string): Promise<string | null> {
    return this.headers()[name.toLowerCase()] ?? null;
  }
  async finished(): Promise<null> {
    return null;
  }
  async text(): Promise<string> {
    return this.request().detail(true).responseBody ?? '';
  }
  async json(): Promise<unknown> {
    return JSON.parse(await this.text());
  }
  toJSON(): object {
    return { url: this.url(), status: this.status() };
  }
}

publish(Dialog, Download, FileChooser, Request, Response);
