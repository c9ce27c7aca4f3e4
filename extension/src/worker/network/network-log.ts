// A tab's requests, for the log and for settling.

import type { Protocol } from 'devtools-protocol';
import { Mask, type Request, type RequestDetail, UnparkedHeader, type Write } from '../../shared/protocol';

/** The failure of a request that never left the browser, in the browser's own words. */
const HELD = 'net::ERR_BLOCKED_BY_CLIENT (held for approval)';
const MAX_REQUESTS = 1000;
const MAX_BODY_CHARS = 64_000;
const CREDENTIALS = /cookie|authorization|token|secret|api-?key|csrf|xsrf|session/i;

export interface LoggedRequest extends RequestDetail {
  requestId: string;
  sessionId?: string;
  /** The URL of the document that made the request. */
  from: string;
  startedAt: number;
  endedAt?: number;
  /** The method and the address without its query: the same for every round of a poll. */
  key: string;
  /** The id of the action that was running when it started, if any. */
  actionId?: number;
  /** True if its page made it while loading. */
  isPartOfLoad?: boolean;
  isStream?: boolean;
  bytesLeft?: number;
  /** Set for a method that can change something, with isReported once a report has told of it. */
  write?: Write;
  isReported?: boolean;
  /** A write that needed approval is no poll, however often it comes. */
  wasHeld?: boolean;
}

function masked(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, CREDENTIALS.test(name) ? Mask : value]),
  );
}

/** A request as it may be logged while the user has the tab: with no body and no query. */
export function withoutUserInput(request: Protocol.Network.Request): Protocol.Network.Request {
  return { ...request, url: request.url.replace(/\?.*/s, ''), headers: {}, postData: undefined, postDataEntries: [] };
}

export function summary({ index, method, url, type, status, failure }: Request): Request {
  return { index, method, url, type, status, failure };
}

export class NetworkLog {
  entries: LoggedRequest[] = [];
  /** The index of the first request of the current document. */
  documentStartIndex = 0;
  documentStatus?: number;
  private readonly open = new Map<string, LoggedRequest>();
  private count = 0;

  get nextIndex(): number {
    return this.count + 1;
  }

  get wasPosted(): boolean {
    return this.entries.some(({ index, method }) => index === this.documentStartIndex && method === 'POST');
  }

  /** True if the document was answered with a challenge, for which the browser shows its own sign-in box. */
  get isAskingForLogin(): boolean {
    const { status, responseHeaders = {} } = this.entries.findLast((entry) => entry.type === 'Document') ?? {};
    const hasChallenge = Object.keys(responseHeaders).some((name) => /^(www|proxy)-authenticate$/i.test(name));
    return (status === 401 || status === 407) && hasChallenge;
  }

  started(
    event: Protocol.Network.RequestWillBeSentEvent,
    actionId?: number,
    sessionId?: string,
  ): LoggedRequest | undefined {
    const { requestId, request } = event;
    const redirected = this.open.get(requestId);
    const isUnparked = event.redirectResponse?.headers?.[UnparkedHeader] !== undefined;
    // The request was held, and is only now on its way.
    if (redirected && isUnparked) return this.unparked(redirected, actionId);
    if (redirected) redirected.status = event.redirectResponse?.status;
    this.ended(requestId);
    if (!/^https?:/.test(request.url)) return undefined;
    const entry: LoggedRequest = {
      index: ++this.count,
      method: request.method,
      url: request.url.slice(0, 4000),
      type: event.type,
      requestHeaders: masked(request.headers),
      requestBody: request.postData?.slice(0, MAX_BODY_CHARS),
      requestId,
      sessionId,
      from: event.documentURL,
      startedAt: performance.now(),
      key: `${request.method} ${request.url.split(/[?#]/)[0]}`,
      actionId,
    };
    this.open.set(requestId, entry);
    this.entries.push(entry);
    // A worker's script has no loader, and the event for its end goes to the worker's session, not the tab's.
    if (event.loaderId === '') entry.endedAt = entry.startedAt;
    if (this.entries.length > MAX_REQUESTS) this.ended(this.entries.shift()?.requestId ?? '');
    return entry;
  }

  /** Logs a held request anew, as one of the action that sends it. */
  private unparked(held: LoggedRequest, actionId?: number): LoggedRequest {
    const entry = {
      ...held,
      index: ++this.count,
      startedAt: performance.now(),
      actionId,
      isReported: false,
      wasHeld: true,
    };
    if (entry.write?.cause === 'page') entry.write = { ...entry.write, cause: 'late' };
    Object.assign(held, { endedAt: entry.startedAt, failure: HELD, write: undefined });
    this.open.set(entry.requestId, entry);
    this.entries.push(entry);
    return entry;
  }

  hasUnparked(requestId: string | undefined): boolean {
    return this.entries.some((entry) => entry.wasHeld && entry.requestId === requestId);
  }

  responded({ requestId, response }: Protocol.Network.ResponseReceivedEvent): LoggedRequest | undefined {
    const entry = this.open.get(requestId);
    if (!entry) return undefined;
    const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name.toLowerCase(), value]));
    Object.assign(entry, {
      status: response.status,
      mime: response.mimeType,
      responseHeaders: masked(response.headers),
    });
    entry.isStream = response.mimeType === 'text/event-stream';
    // The browser never says that a body has ended if the page does not read it.
    if (headers.has('content-length') && !headers.has('content-encoding'))
      entry.bytesLeft = Number(headers.get('content-length'));
    if (response.status >= 400 || response.status === 204 || entry.bytesLeft === 0) this.ended(requestId);
    return entry;
  }

  received({ requestId, dataLength }: Protocol.Network.DataReceivedEvent): void {
    const entry = this.open.get(requestId);
    if (entry?.bytesLeft === undefined) return;
    entry.bytesLeft -= dataLength;
    if (entry.bytesLeft <= 0) this.ended(requestId);
  }

  ended(requestId: string, failure?: string): void {
    const entry = this.open.get(requestId);
    if (!entry) return;
    entry.endedAt = performance.now();
    entry.failure = failure;
    this.open.delete(requestId);
  }

  /** A new document has replaced the old one, for whose requests no more events will come. */
  committed(loaderId: string): void {
    const own = this.entries.findLast((entry) => entry.requestId === loaderId);
    this.documentStartIndex = own?.index ?? this.nextIndex;
    this.documentStatus = own?.status;
    for (const entry of [...this.open.values()]) if (entry !== own) this.ended(entry.requestId);
  }

  /** Ends the requests of one frame's session or, with none named, all. */
  endAll(sessionId?: string): void {
    for (const entry of [...this.open.values()])
      if (!sessionId || entry.sessionId === sessionId) this.ended(entry.requestId);
  }

  since(index: number): LoggedRequest[] {
    return this.entries.slice(Math.max(0, index - (this.entries[0]?.index ?? 0)));
  }
}
