// A tab's requests, for the log and for settling.
import { Mask, type Request, type RequestDetail } from '../../shared/protocol';
import type { Events } from '../cdp/types';

const MAX_REQUESTS = 1000;
const MAX_BODY_CHARS = 64_000;
const CREDENTIALS = /cookie|authorization|token|secret|api-?key|csrf|xsrf|session/i;

export interface LoggedRequest extends RequestDetail {
  requestId: string;
  sessionId?: string;
  /** The address of the document that asked. */
  from: string;
  startedAt: number;
  endedAt?: number;
  /** The method and the address without its query: the same for every round of a poll. */
  key: string;
  /** True when no action was in progress. */
  isBackground: boolean;
  isStream?: boolean;
  bytesLeft?: number;
}

function masked(headers: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, CREDENTIALS.test(name) ? Mask : value]),
  );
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

  started(
    event: Events['Network.requestWillBeSent'],
    isBackground: boolean,
    sessionId?: string,
  ): LoggedRequest | undefined {
    const { requestId, request } = event;
    const redirected = this.open.get(requestId);
    if (redirected) redirected.status = event.redirectResponse?.status;
    this.ended(requestId);
    if (!/^https?:/.test(request.url)) return undefined;
    const exchange: LoggedRequest = {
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
      isBackground,
    };
    this.open.set(requestId, exchange);
    this.entries.push(exchange);
    // A worker's script has no loader, and its end is told to the worker and not to the tab.
    if (event.loaderId === '') exchange.endedAt = exchange.startedAt;
    if (this.entries.length > MAX_REQUESTS) this.ended(this.entries.shift()?.requestId ?? '');
    return exchange;
  }

  answered({ requestId, response }: Events['Network.responseReceived']): LoggedRequest | undefined {
    const exchange = this.open.get(requestId);
    if (!exchange) return undefined;
    const headers = new Map(Object.entries(response.headers).map(([name, value]) => [name.toLowerCase(), value]));
    Object.assign(exchange, {
      status: response.status,
      mime: response.mimeType,
      responseHeaders: masked(response.headers),
    });
    exchange.isStream = response.mimeType === 'text/event-stream';
    // The browser never says that a body has ended if the page does not read it.
    if (headers.has('content-length') && !headers.has('content-encoding'))
      exchange.bytesLeft = Number(headers.get('content-length'));
    if (response.status >= 400 || response.status === 204 || exchange.bytesLeft === 0) this.ended(requestId);
    return exchange;
  }

  received({ requestId, dataLength }: Events['Network.dataReceived']): void {
    const exchange = this.open.get(requestId);
    if (exchange?.bytesLeft === undefined) return;
    exchange.bytesLeft -= dataLength;
    if (exchange.bytesLeft <= 0) this.ended(requestId);
  }

  ended(requestId: string, failure?: string): void {
    const exchange = this.open.get(requestId);
    if (!exchange) return;
    exchange.endedAt = performance.now();
    exchange.failure = failure;
    this.open.delete(requestId);
  }

  /** A new document has replaced the old one, whose requests will never be heard of again. */
  committed(loaderId: string): void {
    const own = this.entries.findLast((exchange) => exchange.requestId === loaderId);
    this.documentStartIndex = own?.index ?? this.nextIndex;
    this.documentStatus = own?.status;
    for (const exchange of [...this.open.values()]) if (exchange !== own) this.ended(exchange.requestId);
  }

  /** Ends the requests of one frame's session or, with none named, all. */
  endAll(sessionId?: string): void {
    for (const exchange of [...this.open.values()])
      if (!sessionId || exchange.sessionId === sessionId) this.ended(exchange.requestId);
  }

  since(index: number): LoggedRequest[] {
    return this.entries.slice(Math.max(0, index - (this.entries[0]?.index ?? 0)));
  }
}
