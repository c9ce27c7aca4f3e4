// A tab's screencast. A tiny one keeps a background tab drawing at full rate, and a larger one gives the side panel a frame.
import type { Protocol } from 'devtools-protocol';

/** Its frames are never acknowledged, so the browser soon stops sending them. */
const TINY = { format: 'png', maxWidth: 16, maxHeight: 16 } as const;
const FOR_PANEL = { format: 'jpeg', quality: 70, maxWidth: 720, maxHeight: 720 } as const;
/** How a JPEG starts in base64, which tells the panel's frame from a late one of the tiny screencast. */
const JPEG_START = '/9j/';
const FRAME_MS = 2000;

interface Target {
  readonly tabId: number;
  readonly isAttached: boolean;
  post(method: 'Page.startScreencast' | 'Page.stopScreencast', params?: Protocol.Page.StartScreencastRequest): void;
}

export class Screencast {
  private isOn = false;
  private pendingFrame?: Promise<string | undefined>;

  constructor(private readonly cdp: Target) {}

  /** Without a screencast a background tab draws one frame a second, and screenshots hang. */
  start(): void {
    if (!this.isOn && !this.pendingFrame) this.cdp.post('Page.startScreencast', TINY);
    this.isOn = true;
  }

  stop(): void {
    if (this.isOn && !this.pendingFrame) this.cdp.post('Page.stopScreencast');
    this.isOn = false;
  }

  /**
   * Resolves to a JPEG of the viewport as base64, or to nothing if the tab gives none. It never attaches the debugger.
   * A screenshot would do, but it sets the viewport's emulation back afterwards, which may undo an agent's resize.
   */
  async frame(evenAtRest: boolean): Promise<string | undefined> {
    if (!this.cdp.isAttached || !(this.isOn || evenAtRest)) return undefined;
    this.pendingFrame ??= this.nextFrame();
    return this.pendingFrame;
  }

  private async nextFrame(): Promise<string | undefined> {
    const { cdp } = this;
    const { promise, resolve } = Promise.withResolvers<string | undefined>();
    const listener = (source: chrome.debugger.DebuggerSession, method: string, event?: object): void => {
      if (source.tabId !== cdp.tabId || method !== 'Page.screencastFrame') return;
      const { data } = event as Protocol.Page.ScreencastFrameEvent;
      if (data.startsWith(JPEG_START)) resolve(data);
    };
    chrome.debugger.onEvent.addListener(listener);
    const timer = setTimeout(resolve, FRAME_MS);
    // A screencast sends a frame when it starts, even of a page that is not changing.
    cdp.post('Page.stopScreencast');
    cdp.post('Page.startScreencast', FOR_PANEL);
    const frame = await promise;
    clearTimeout(timer);
    chrome.debugger.onEvent.removeListener(listener);
    this.pendingFrame = undefined;
    cdp.post('Page.stopScreencast');
    if (this.isOn) cdp.post('Page.startScreencast', TINY);
    return frame;
  }
}
