// Reads the console and the network log, leaving out the entries of sites that the rules refuse.

import type { ConsoleMessage, LogRequest, Request, RequestDetail } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { responseBody } from '../cdp/page';
import { callPage } from '../frames/call-page';
import { allFrames, FRAME_MS } from '../frames/frame-tree';
import { maskPlainPasswords, maskSecrets } from '../masking';
import { isReportable } from '../network/attribution';
import { type LoggedRequest, summary } from '../network/network-log';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

const MAX_BODY_CHARS = 200_000;

/** The user or the browser may have filled in a password since the last call, and the logs may repeat it. */
async function learnSecrets(ctx: CallContext): Promise<void> {
  const frames = (await allFrames(ctx).catch(ignore)) ?? [];
  await Promise.allSettled(frames.map((frame) => callPage(ctx, frame, 'learnSecrets', null, { ms: FRAME_MS })));
}

/** The browser decodes text that names no charset as Windows-1252, though fetch and EventSource read it as UTF-8. */
function asUtf8(body: string): string {
  const characters = new TextDecoder('windows-1252').decode(Uint8Array.from({ length: 256 }, (_, byte) => byte));
  const bytes = Int16Array.from(body, (character) => characters.indexOf(character));
  if (bytes.includes(-1)) return body;
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(new Uint8Array(bytes), { stream: true });
  } catch {
    return body;
  }
}

export async function consoleMessages(ctx: CallContext, { all }: LogRequest): Promise<ConsoleMessage[]> {
  await ctx.requireDebugger('The console');
  await learnSecrets(ctx);
  const log = ctx.tab.console;
  return log.entries
    .filter((entry) => (all || entry.document === log.document) && ctx.allows(entry.origin))
    .map(({ level, text, source, origin }) => maskSecrets({ level, text, source }, origin) as ConsoleMessage);
}

function visible(ctx: CallContext, from: number): LoggedRequest[] {
  return ctx.tab.network.since(from).filter((entry) => isReportable(ctx.scope.sites, entry));
}

export async function requests(ctx: CallContext, { all }: LogRequest): Promise<Request[]> {
  await ctx.requireDebugger('The network log');
  return visible(ctx, all ? 0 : ctx.tab.network.documentStartIndex).map((entry) => ({
    ...(maskSecrets(summary(entry), entry.from) as Request),
    startedAt: Math.round(Date.now() - performance.now() + entry.startedAt),
  }));
}

export async function request(ctx: CallContext, { index, body }: LogRequest): Promise<RequestDetail> {
  const entry = visible(ctx, 0).find((each) => each.index === index);
  if (!entry) throw new Refusal('not_found', `There is no request ${index}. List them with browser_network_requests.`);
  await learnSecrets(ctx);
  const detail = await detailOf(ctx, entry, Boolean(body));
  detail.requestBody &&= maskPlainPasswords(detail.requestBody, entry.from);
  return maskSecrets(detail, entry.from) as RequestDetail;
}

async function detailOf(ctx: CallContext, entry: LoggedRequest, body: boolean): Promise<RequestDetail> {
  const { mime, requestHeaders, requestBody, responseHeaders, requestId, sessionId } = entry;
  const detail: RequestDetail = { ...summary(entry), mime, requestHeaders, requestBody, responseHeaders };
  if (!body) return detail;
  const content = await ctx.guard(responseBody(ctx.cdp, requestId, sessionId)).catch(ignore);
  if (!content) return { ...detail, responseBody: '(the browser no longer has this body)' };
  if (!content.base64Encoded) {
    const text = content.body.slice(0, MAX_BODY_CHARS);
    return { ...detail, responseBody: mime?.startsWith('text/') ? asUtf8(text) : text };
  }
  const bytes = Uint8Array.from(atob(content.body), (character) => character.charCodeAt(0));
  const text = new TextDecoder().decode(bytes.subarray(0, MAX_BODY_CHARS));
  return {
    ...detail,
    responseBody: /[\0\ufffd]/.test(text.slice(0, 2000)) ? `(${bytes.length} bytes of binary data)` : text,
  };
}
