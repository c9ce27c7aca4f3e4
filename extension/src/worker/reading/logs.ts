// Reads the console and the network log, leaving out the entries of sites that the rules refuse.

import type { ConsoleMessage, LogRequest, Request, RequestDetail } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { responseBody } from '../cdp/page';
import { isReportable } from '../network/attribution';
import { type LoggedRequest, summary } from '../network/network-log';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

const MAX_BODY_CHARS = 200_000;

export async function consoleMessages(ctx: CallContext, { all }: LogRequest): Promise<ConsoleMessage[]> {
  await ctx.requireDebugger('The console');
  const log = ctx.tab.console;
  return log.entries
    .filter((entry) => (all || entry.document === log.document) && ctx.allows(entry.origin))
    .map(({ level, text, source }) => ({ level, text, source }));
}

function visible(ctx: CallContext, from: number): LoggedRequest[] {
  return ctx.tab.network.since(from).filter((entry) => isReportable(ctx.scope.sites, entry));
}

export async function requests(ctx: CallContext, { all }: LogRequest): Promise<Request[]> {
  await ctx.requireDebugger('The network log');
  return visible(ctx, all ? 0 : ctx.tab.network.documentStartIndex).map((entry) => ({
    ...summary(entry),
    startedAt: Math.round(Date.now() - performance.now() + entry.startedAt),
  }));
}

export async function request(ctx: CallContext, { index, body }: LogRequest): Promise<RequestDetail> {
  const entry = visible(ctx, 0).find((each) => each.index === index);
  if (!entry) throw new Refusal('not_found', `There is no request ${index}. List them with browser_network_requests.`);
  const { mime, requestHeaders, requestBody, responseHeaders, requestId, sessionId } = entry;
  const detail: RequestDetail = { ...summary(entry), mime, requestHeaders, requestBody, responseHeaders };
  if (!body) return detail;
  const content = await ctx.guard(responseBody(ctx.cdp, requestId, sessionId)).catch(ignore);
  if (!content) return { ...detail, responseBody: '(the browser no longer has this body)' };
  if (!content.base64Encoded) return { ...detail, responseBody: content.body.slice(0, MAX_BODY_CHARS) };
  const bytes = Uint8Array.from(atob(content.body), (character) => character.charCodeAt(0));
  const text = new TextDecoder().decode(bytes.subarray(0, MAX_BODY_CHARS));
  return {
    ...detail,
    responseBody: /[\0\ufffd]/.test(text.slice(0, 2000)) ? `(${bytes.length} bytes of binary data)` : text,
  };
}
