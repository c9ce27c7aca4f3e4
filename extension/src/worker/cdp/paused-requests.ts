// Pauses a tab's requests before they leave the browser, and parks those that must wait.
//
// The browser sends a paused request when the debugger detaches or the tab closes. A parked one has been turned to a
// path that fails as if offline, and is paused at that failure, so the same events end it unsent.
import type { Protocol } from 'devtools-protocol';
import { UnparkedHeader } from '../../shared/protocol';
import { ignore } from '../signal';
import { ATTACH_TO_FRAMES, type Debugger } from './debugger';

export type PausedRequest = Protocol.Fetch.RequestPausedEvent & { sessionId?: string };

const PARKING_PATH = '/.pillion-held-request';
/** The types that can have a body. Pictures, scripts and styles are not paused, and so load at full speed. */
const TYPES = ['Document', 'XHR', 'Fetch', 'Ping', 'Other'] as const;
const OFFLINE = { offline: true, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

/** Resolves to whether requests can be parked, which older browsers cannot do. Rejects if they cannot be paused. */
export async function startPausing(cdp: Debugger, sessionId?: string): Promise<boolean> {
  const matchedNetworkConditions = [{ urlPattern: `*://*:*${PARKING_PATH}`, ...OFFLINE }];
  const [, , , canPark] = await Promise.all([
    cdp.send('Fetch.enable', { patterns: TYPES.map((resourceType) => ({ resourceType })) }, sessionId),
    // A cross-site frame that loads before its session pauses requests would never pause any.
    // New workers then wait too, and one that the filter left out could never be started.
    cdp.send(
      'Target.setAutoAttach',
      { ...ATTACH_TO_FRAMES, waitForDebuggerOnStart: true, filter: undefined },
      sessionId,
    ),
    // A site's service worker would send the page's requests unseen.
    cdp.send('Network.setBypassServiceWorker', { bypass: true }, sessionId),
    cdp
      .send('Network.emulateNetworkConditionsByRule', { offline: true, matchedNetworkConditions }, sessionId)
      .then(() => true, ignore),
  ]);
  return canPark ?? false;
}

/** This sends every request that is paused and not parked. */
export function stopPausing(cdp: Debugger): void {
  cdp.postToAllFrames('Fetch.disable', undefined);
  cdp.postToAllFrames('Network.setBypassServiceWorker', { bypass: false });
  cdp.postToAllFrames('Target.setAutoAttach', ATTACH_TO_FRAMES);
}

/** Lets a new cross-site frame load. While requests pause, it waits for this. */
export function startFrame(cdp: Debugger, sessionId: string): void {
  cdp.send('Runtime.runIfWaitingForDebugger', undefined, sessionId).catch(ignore);
}

/** Lets a new worker run, and leaves it alone from then on. parentId is the session that announced it. */
export function startWorker(cdp: Debugger, sessionId: string, parentId?: string): void {
  cdp
    .send('Runtime.runIfWaitingForDebugger', undefined, sessionId)
    .then(() => cdp.send('Target.detachFromTarget', { sessionId }, parentId))
    .catch(ignore);
}

export function isParked({ responseErrorReason, responseStatusCode }: PausedRequest): boolean {
  return responseErrorReason !== undefined || responseStatusCode !== undefined;
}

export function headerOf({ headers }: Pick<Protocol.Network.Request, 'headers'>, name: RegExp): string | undefined {
  return Object.entries(headers).find(([key]) => name.test(key))?.[1];
}

export function sendOn(
  cdp: Debugger,
  { requestId, sessionId }: PausedRequest,
  onFailure: () => unknown = ignore,
): void {
  cdp.send('Fetch.continueRequest', { requestId }, sessionId).catch(onFailure);
}

/** An aborted form post leaves the page and its typed values as they were. Any other failure shows an error page. */
export function drop(cdp: Debugger, { requestId, sessionId, resourceType }: PausedRequest): Promise<unknown> {
  const errorReason = resourceType === 'Document' ? 'Aborted' : 'BlockedByClient';
  return cdp.send('Fetch.failRequest', { requestId, errorReason }, sessionId).catch(ignore);
}

/** The request pauses again, parked. It stays on its origin, or it would lose its cookies and its Origin header. */
export function park(cdp: Debugger, { requestId, sessionId, request }: PausedRequest): Promise<void> {
  const url = new URL(PARKING_PATH, request.url).href;
  return cdp.send('Fetch.continueRequest', { requestId, url, interceptResponse: true }, sessionId);
}

/** Redirects a parked request to its real address, with its method and body. It then pauses once more. */
export function unpark(cdp: Debugger, { requestId, sessionId }: PausedRequest, real: Protocol.Network.Request) {
  const headers = {
    location: real.url + (real.urlFragment ?? ''),
    'cache-control': 'no-store',
    // A request to another origin follows only a redirect that passes the CORS check.
    'access-control-allow-origin': headerOf(real, /^origin$/i) ?? 'null',
    'access-control-allow-credentials': 'true',
    [UnparkedHeader]: '1',
  };
  const responseHeaders = Object.entries(headers).map(([name, value]) => ({ name, value }));
  // With no body, the browser does not follow the redirect.
  return cdp.send('Fetch.fulfillRequest', { requestId, responseCode: 307, responseHeaders, body: 'IA==' }, sessionId);
}
