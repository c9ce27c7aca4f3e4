// Intercepts file choosers, and runs a script first in each new document. This is on only while the agent acts,
// so that the user's own clicks in the tab work as usual.
import type { Protocol } from 'devtools-protocol';
import { ignore } from '../signal';
import type { Debugger } from './debugger';

/** Actions often follow each other closely, and a file chooser may open a moment after its click. */
const STOP_DELAY_MS = 500;

export class Interception {
  /** What it was turned on for. A new attachment or a new cross-site frame needs it turned on again. */
  private active?: {
    attachCount: number;
    frameSessions: string;
    script: Promise<Protocol.Page.AddScriptToEvaluateOnNewDocumentResponse | undefined>;
  };
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly cdp: Debugger) {}

  start(source: string): void {
    const { cdp } = this;
    const frameSessions = [...cdp.frameSessions].join();
    clearTimeout(this.timer);
    if (this.active?.attachCount === cdp.attachCount) {
      if (this.active.frameSessions === frameSessions) return;
      this.stop();
    }
    this.active = undefined;
    if (!cdp.isAttached) return;
    cdp.postToAllFrames('Page.setInterceptFileChooserDialog', { enabled: true });
    const script = cdp.send('Page.addScriptToEvaluateOnNewDocument', { source }).catch(ignore);
    this.active = { attachCount: cdp.attachCount, frameSessions, script };
  }

  stopSoon(): void {
    if (this.active) this.timer = setTimeout(() => this.stop(), STOP_DELAY_MS);
  }

  private stop(): void {
    const { cdp } = this;
    cdp.postToAllFrames('Page.setInterceptFileChooserDialog', { enabled: false });
    void this.active?.script.then((script) => script && cdp.post('Page.removeScriptToEvaluateOnNewDocument', script));
    this.active = undefined;
  }
}
