// The debugger's attachment to one tab. Only this folder sends DevTools commands: other code calls its functions.
import type { Protocol } from 'devtools-protocol';
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping';
import type { Emulation } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import { ignore } from '../signal';
import { Screencast } from './screencast';

type Method = keyof ProtocolMapping.Commands;
export type Params<M extends Method> = ProtocolMapping.Commands[M]['paramsType'][0];
type Result<M extends Method> = ProtocolMapping.Commands[M]['returnType'];

/** A frame's isolated world, in which the page script runs, or any other execution context. */
export interface ExecutionContext {
  id: number;
  /** Names the DevTools session of a cross-site frame. Absent for the tab's own. */
  sessionId?: string;
  frameId: string;
  origin: string;
  isMainWorld: boolean;
}

const ATTACH_MS = 4000;
export const ATTACH_TO_FRAMES = {
  autoAttach: true,
  waitForDebuggerOnStart: false,
  flatten: true,
  filter: [{ type: 'iframe' }],
};

const isAccessError = (error: unknown): boolean => /Cannot access/i.test(messageOf(error));

export class Debugger {
  isAttached = false;
  attachCount = 0;
  /** The browser's message from the last attempt to attach, if that failed. */
  private attachError = '';
  private contexts: ExecutionContext[] = [];
  /** The DevTools sessions of the cross-site frames. */
  readonly frameSessions = new Set<string>();
  readonly emulation: Emulation = {};
  readonly screencast: Screencast = new Screencast(this);
  private attaching?: Promise<void>;

  constructor(readonly tabId: number) {}

  send<M extends Method>(method: M, params?: Params<M>, sessionId?: string): Promise<Result<M>> {
    return chrome.debugger.sendCommand({ tabId: this.tabId, sessionId }, method, { ...params }) as Promise<Result<M>>;
  }

  /** Sends a command without waiting: a dialog or a pending navigation would hold its answer back. */
  post<M extends Method>(method: M, params?: Params<M>, sessionId?: string): void {
    if (this.isAttached) this.send(method, params, sessionId).catch(ignore);
  }

  postToAllFrames<M extends Method>(method: M, params: Params<M>): void {
    for (const sessionId of [undefined, ...this.frameSessions]) this.post(method, params, sessionId);
  }

  /** Completes the sentence "… needs the debugger, which". */
  get whyUnavailable(): string {
    if (!this.attachError || /chrome-extension/.test(this.attachError))
      return "another extension's frame (such as a password manager's menu) shuts out of this tab";
    return `cannot attach to this tab (${this.attachError})`;
  }

  /** The browser's message if an administrator's policy refused the last attempt to attach, or else ''. */
  get policyRefusal(): string {
    return /\bpolicy\b/i.test(this.attachError) ? this.attachError : '';
  }

  /** Never fails: without the debugger, pages are still read, and input is synthetic. */
  async attach(): Promise<void> {
    if (!this.isAttached) {
      this.attaching ??= this.connect().finally(() => {
        this.attaching = undefined;
      });
      await Promise.race([this.attaching, new Promise((resolve) => setTimeout(resolve, ATTACH_MS))]);
    }
    if (this.isAttached) this.screencast.start();
  }

  private async connect(): Promise<void> {
    try {
      await chrome.debugger.attach({ tabId: this.tabId }, '1.3');
    } catch (error) {
      this.attachError = messageOf(error);
      // An attachment outlives the worker that made it. If a command works, this one is ours.
      const isOurs =
        /already attached/i.test(this.attachError) && (await this.send('Runtime.disable').then(() => true, ignore));
      if (!isOurs) return;
    }
    this.isAttached = true;
    this.attachCount++;
    this.attachError = '';
    this.post('Page.setWebLifecycleState', { state: 'active' });
    this.post('Inspector.enable');
    await Promise.all([this.prepare(), this.emulate()]).catch(ignore);
  }

  /** Turns on the events that we need, in the tab's own session or in a cross-site frame's. */
  private prepare(sessionId?: string): Promise<unknown> {
    const buffers = { maxTotalBufferSize: 20e6, maxResourceBufferSize: 2e6, maxPostDataSize: 64_000 };
    return Promise.allSettled([
      this.send('Page.enable', {}, sessionId),
      this.send('Runtime.enable', undefined, sessionId),
      this.send('Network.enable', buffers, sessionId),
      // Keeps timers and input at full speed in a background tab.
      this.send('Emulation.setFocusEmulationEnabled', { enabled: true }, sessionId),
      this.send('Target.setAutoAttach', ATTACH_TO_FRAMES, sessionId),
    ]);
  }

  /** Detaching resets emulation, so every attachment applies it again. */
  async emulate(): Promise<void> {
    const { width, height, media } = this.emulation;
    if (width && height) await this.overrideViewport();
    if (!media) return;
    const features = Object.entries(media).filter(([name]) => name !== 'media');
    await this.send('Emulation.setEmulatedMedia', {
      media: media.media ?? '',
      features: features.map(([name, value]) => ({ name, value })),
    });
  }

  /** Gives the viewport a size for a moment. With none, it gets back the emulated size or its own. */
  async overrideViewport({ width, height }: Emulation = this.emulation): Promise<void> {
    if (width && height)
      await this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor: 0, mobile: false });
    else await this.send('Emulation.clearDeviceMetricsOverride');
  }

  async detach(): Promise<void> {
    if (!this.isAttached) return;
    this.markDetached();
    await chrome.debugger.detach({ tabId: this.tabId }).catch(ignore);
  }

  /** On a warning page, such as for a certificate, the browser refuses every command and sends no event to say so. */
  async detachIfShutOut(): Promise<void> {
    if (this.isAttached) await this.send('Page.getNavigationHistory').catch(() => this.detach());
  }

  /** True if the browser refuses commands for want of access, and not because the page is changing. */
  async isShutOut(): Promise<boolean> {
    return this.isAttached && (await this.send('Page.getNavigationHistory').then(() => false, isAccessError));
  }

  markDetached(): void {
    this.isAttached = false;
    this.screencast.stop();
    this.contexts = [];
    this.frameSessions.clear();
  }

  addFrameSession(sessionId: string): void {
    this.frameSessions.add(sessionId);
    void this.prepare(sessionId);
  }

  removeFrameSession(sessionId: string): void {
    this.frameSessions.delete(sessionId);
    this.removeContexts(sessionId);
  }

  addContext({ id, origin, auxData }: Protocol.Runtime.ExecutionContextDescription, sessionId?: string): void {
    if (auxData)
      this.contexts.push({ id, origin, sessionId, frameId: auxData.frameId, isMainWorld: auxData.isDefault });
  }

  /** Removes one context of a session or, with no id, all of them. */
  removeContexts(sessionId?: string, id?: number): void {
    this.contexts = this.contexts.filter(
      (each) => each.sessionId !== sessionId || (id !== undefined && each.id !== id),
    );
  }

  originOf(contextId: number | undefined, sessionId?: string): string {
    return this.contexts.find((each) => each.id === contextId && each.sessionId === sessionId)?.origin ?? '';
  }

  pageScriptContexts(): ExecutionContext[] {
    return this.contexts.filter((context) => !context.isMainWorld && context.origin === location.origin);
  }
}
