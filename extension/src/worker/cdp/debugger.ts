// The debugger's attachment to one tab.
import type { Emulation } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import { ignore } from '../signal';

export interface Context {
  id: number;
  sessionId?: string;
  frameId: string;
  origin: string;
  /** True for the page's own world. */
  isDefault: boolean;
}

const ATTACH_MS = 4000;

export class Debugger {
  isAttached = false;
  attachments = 0;
  /** Why the last attempt to attach failed. */
  obstacle = '';
  contexts: Context[] = [];
  readonly children = new Set<string>();
  readonly emulation: Emulation = {};
  private isScreencasting = false;
  private attaching?: Promise<void>;

  constructor(private readonly tabId: number) {}

  send<Answer = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Answer> {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, { ...params }) as Promise<Answer>;
  }

  /** Sends a command without waiting: a dialog or a pending navigation would hold its answer back. */
  post(method: string, params: object = {}, sessionId?: string): void {
    if (this.isAttached) this.send(method, params, sessionId).catch(ignore);
  }

  postEverywhere(method: string, params: object): void {
    for (const sessionId of [undefined, ...this.children]) this.post(method, params, sessionId);
  }

  /** Never fails: without the debugger, pages are still read, and input is synthetic. */
  async attach(): Promise<void> {
    if (!this.isAttached) {
      this.attaching ??= this.connect().finally(() => {
        this.attaching = undefined;
      });
      await Promise.race([this.attaching, new Promise((resolve) => setTimeout(resolve, ATTACH_MS))]);
    }
    if (!this.isAttached || this.isScreencasting) return;
    // Without a screencast a background tab draws one frame a second, and screenshots hang.
    this.post('Page.startScreencast', { format: 'jpeg', quality: 0, maxWidth: 16, maxHeight: 16 });
    this.isScreencasting = true;
  }

  private async connect(): Promise<void> {
    try {
      await chrome.debugger.attach({ tabId: this.tabId }, '1.3');
    } catch (error) {
      this.obstacle = messageOf(error);
      // An attachment outlives the worker that made it.
      const isOurs =
        /already attached/i.test(this.obstacle) && (await this.send('Runtime.disable').then(() => true, ignore));
      if (!isOurs) return;
    }
    this.isAttached = true;
    this.attachments++;
    this.obstacle = '';
    this.post('Page.setWebLifecycleState', { state: 'active' });
    this.post('Inspector.enable');
    await Promise.all([this.prepare(), this.emulate()]).catch(ignore);
  }

  /** Readies the tab's own session, or a cross-site frame's. */
  prepare(sessionId?: string): Promise<unknown> {
    const commands: [string, object?][] = [
      ['Page.enable'],
      ['Runtime.enable'],
      ['Network.enable', { maxTotalBufferSize: 20e6, maxResourceBufferSize: 2e6, maxPostDataSize: 64_000 }],
      // Keeps timers and input at full speed in a background tab.
      ['Emulation.setFocusEmulationEnabled', { enabled: true }],
      [
        'Target.setAutoAttach',
        { autoAttach: true, waitForDebuggerOnStart: false, flatten: true, filter: [{ type: 'iframe' }] },
      ],
    ];
    return Promise.all(commands.map(([method, params]) => this.send(method, params, sessionId).catch(ignore)));
  }

  /** Detaching resets emulation, so every attachment applies it again. */
  async emulate(): Promise<void> {
    const { width, height, media } = this.emulation;
    if (width && height)
      await this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 0, mobile: false });
    if (!media) return;
    const features = Object.entries(media).filter(([name]) => name !== 'media');
    await this.send('Emulation.setEmulatedMedia', {
      media: media.media ?? '',
      features: features.map(([name, value]) => ({ name, value })),
    });
  }

  stopScreencast(): void {
    if (this.isScreencasting) this.post('Page.stopScreencast');
    this.isScreencasting = false;
  }

  async detach(): Promise<void> {
    if (!this.isAttached) return;
    this.detached();
    await chrome.debugger.detach({ tabId: this.tabId }).catch(ignore);
  }

  detached(): void {
    this.isAttached = false;
    this.isScreencasting = false;
    this.contexts = [];
    this.children.clear();
  }

  /** The worlds in which the page script runs. */
  pageScriptContexts(): Context[] {
    return this.contexts.filter((context) => !context.isDefault && context.origin === location.origin);
  }
}
