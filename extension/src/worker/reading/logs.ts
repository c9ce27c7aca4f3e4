// The console and the network log, less what refused sites did.
import type { ConsoleMessage, LogRequest, Request, RequestDetail } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { mayTell } from '../network/attribution';
import { type Exchange, summary } from '../network/network-log';
import { ignore } from '../signal';
import type { Job } from '../tabs/call-context';

const MOST_BODY_CHARS = 200_000;

export async function consoleMessages(job: Job, { all }: LogRequest): Promise<ConsoleMessage[]> {
  await job.requireDebugger('The console');
  const log = job.session.console;
  return log.entries
    .filter((entry) => (all || entry.document === log.document) && job.allows(entry.origin))
    .map(({ level, text, source }) => ({ level, text, source }));
}

function visible(job: Job, from: number): Exchange[] {
  return job.session.network.since(from).filter((exchange) => mayTell(job, exchange));
}

export async function requests(job: Job, { all }: LogRequest): Promise<Request[]> {
  await job.requireDebugger('The network log');
  return visible(job, all ? 0 : job.session.network.documentStart).map(summary);
}

export async function request(job: Job, { index, body }: LogRequest): Promise<RequestDetail> {
  const exchange = visible(job, 0).find((each) => each.index === index);
  if (!exchange)
    throw new Refusal('not_found', `There is no request ${index}. List them with browser_network_requests.`);
  const { mime, requestHeaders, requestBody, responseHeaders, requestId, sessionId } = exchange;
  const detail: RequestDetail = { ...summary(exchange), mime, requestHeaders, requestBody, responseHeaders };
  if (!body) return detail;
  const content = await job
    .send<{ body: string; base64Encoded: boolean }>('Network.getResponseBody', { requestId }, sessionId)
    .catch(ignore);
  if (!content) return { ...detail, responseBody: '(the browser no longer has this body)' };
  if (!content.base64Encoded) return { ...detail, responseBody: content.body.slice(0, MOST_BODY_CHARS) };
  const bytes = Uint8Array.from(atob(content.body), (character) => character.charCodeAt(0));
  const text = new TextDecoder().decode(bytes.subarray(0, MOST_BODY_CHARS));
  return {
    ...detail,
    responseBody: /[\0\ufffd]/.test(text.slice(0, 2000)) ? `(${bytes.length} bytes of binary data)` : text,
  };
}
