// The facts about a write that the daemon judges it by.
import type { Protocol } from 'devtools-protocol';
import type { Write } from '../../shared/protocol';
import { headerOf } from '../cdp/paused-requests';
import type { NetworkLog } from '../network/network-log';

/** How much of a body is judged. */
const MAX_BODY_BYTES = 256 << 10;
/** Of a longer part of a body, such as a file, only this much is kept, so that the fields after it are seen too. */
const MAX_PART_BYTES = 128 << 10;

export function isWrite(method: string): boolean {
  return !/^(GET|HEAD|OPTIONS)$/.test(method);
}

function bodyOf({ hasPostData, postDataEntries = [] }: Protocol.Network.Request): Pick<Write, 'bytes' | 'isCut'> {
  let isCut = hasPostData === true && postDataEntries.length === 0;
  let body = '';
  for (const { bytes } of postDataEntries) {
    const kept = (bytes ?? '').slice(0, Math.floor(Math.min(MAX_PART_BYTES, MAX_BODY_BYTES - body.length) / 3) * 4);
    isCut ||= kept !== bytes;
    body += atob(kept);
  }
  return { bytes: btoa(body), isCut };
}

export function factsOf(request: Protocol.Network.Request, type?: string): Omit<Write, 'cause'> {
  return {
    method: request.method,
    url: request.url.slice(0, 4000),
    rawUrl: request.url.slice(0, 16_000),
    ...bodyOf(request),
    contentType: headerOf(request, /^content-type$/i),
    override: headerOf(request, /^x-(http-)?method(-override)?$/i),
    isBeacon: type === 'Ping' || type === 'CSPViolationReport',
  };
}

/** The same for every round of a poll, whose counters and times differ. */
function shapeOf({ method, rawUrl, bytes = '' }: Omit<Write, 'cause'>): string {
  return `${method} ${rawUrl} ${atob(bytes.slice(0, 400))}`.replace(/\d+/g, '0').slice(0, rawUrl.length + 200);
}

/** True if this document has sent the same request twice with no input to cause it. */
export function isPoll(write: Omit<Write, 'cause'>, log: NetworkLog): boolean {
  const shape = shapeOf(write);
  const rounds = log
    .since(log.documentStartIndex)
    .filter((entry) => entry.write && entry.write.cause !== 'input' && !entry.wasHeld && entry.status !== undefined);
  return rounds.filter((entry) => entry.write && shapeOf(entry.write) === shape).length >= 2;
}
