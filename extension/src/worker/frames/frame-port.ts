// The connection to one document's page script. It is a port because a pending executeScript call holds back
// the page's load event.
import type { PageAnswer, PageCall } from '../../page/main';
import type { NewTabRequest } from '../../shared/new-tab';
import { NoticeOtherNumbers } from '../../shared/protocol';
import type { MaskingNotice } from '../../shared/secrets';
import { notify } from '../link/link';
import { rememberSecret } from '../masking';

/** The answer to a call, or a notice. */
interface PageMessage {
  id: number;
  answer: PageAnswer;
  masking?: MaskingNotice;
  newTab?: NewTabRequest;
}

let openNewTab: ((openerId: number, request: NewTabRequest) => void) | undefined;

export function onNewTabRequest(listener: typeof openNewTab): void {
  openNewTab = listener;
}

/** The document has no page script, so the call was not delivered. */
export class NoReceiverError extends Error {}

export class FramePort {
  isOpen = true;
  private readonly port: chrome.runtime.Port;
  private readonly waiting = new Map<number, PromiseWithResolvers<PageAnswer>>();
  private lastId = 0;

  constructor(tabId: number, frameId: number) {
    this.port = chrome.tabs.connect(tabId, { frameId });
    this.port.onMessage.addListener(({ id, answer, masking, newTab }: PageMessage) => {
      if (newTab) openNewTab?.(tabId, newTab);
      if (masking?.secret) rememberSecret(masking.secret);
      if (masking?.otherNumbers) notify(NoticeOtherNumbers, masking.otherNumbers);
      this.waiting.get(id)?.resolve(answer);
      this.waiting.delete(id);
    });
    this.port.onDisconnect.addListener(() => {
      const wasNeverOpen = /Receiving end does not exist/.test(chrome.runtime.lastError?.message ?? '');
      this.end(wasNeverOpen ? new NoReceiverError('The frame was removed.') : undefined);
    });
  }

  call(call: PageCall): Promise<PageAnswer> {
    const answer = Promise.withResolvers<PageAnswer>();
    this.port.postMessage({ id: ++this.lastId, call });
    this.waiting.set(this.lastId, answer);
    return answer.promise;
  }

  close(): void {
    this.port.disconnect();
    this.end();
  }

  private end(cause = new Error('The frame was removed.')): void {
    this.isOpen = false;
    for (const answer of this.waiting.values()) answer.reject(cause);
    this.waiting.clear();
  }
}
