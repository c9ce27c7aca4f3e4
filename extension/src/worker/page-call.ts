// Calls into a frame's page script, injecting it first where it is missing.
import type { PageApi } from '../page/api';
import type { PageAnswer, PageCall } from '../page/main';
import type { Lease } from '../page/refs';
import { messageOf, Refusal } from '../refusal';
import { type Job, PATIENCE_MS } from './job';
import { withLease } from './leases';
import type { Frame, Session } from './session';
import { ignore } from './signal';

/** Names the events between the two worlds of a page. */
export const CHANNEL = `p${crypto.randomUUID().slice(0, 13)}`;

/** These give out no refs, and are often cut short, which would waste a loan. */
const WITHOUT_REFS = new Set<keyof PageApi>([
  'settle',
  'abandon',
  'awaitText',
  'awaitFrames',
  'holds',
  'viewport',
  'uncover',
  'eventsSeen',
  'expectGreetings',
]);

type Args<Name extends keyof PageApi> = Parameters<PageApi[Name]> extends [infer First] ? First : null;
type Value<Name extends keyof PageApi> = Awaited<ReturnType<PageApi[Name]>>;

function enter(json: string): Promise<string> | false {
  return typeof globalThis.pillionPage?.call === 'function' && globalThis.pillionPage.call(json);
}

function explain(error: unknown): Refusal {
  const message = messageOf(error);
  if (/error page/i.test(message))
    return new Refusal('unreadable', "The tab shows the browser's error page. Use browser_navigate to load a page.");
  if (/about:blank/.test(message))
    return new Refusal('unreadable', 'The tab is blank. Use browser_navigate to open a page.');
  if (/No tab with id|tab was closed/i.test(message))
    return new Refusal('no_tab', 'The tab was closed. Use browser_navigate to open a new one.');
  if (/removed|No frame|not ready/i.test(message))
    return new Refusal('gone', 'The page or its frame was replaced. Take a snapshot.');
  return new Refusal(
    'unreadable',
    `The browser does not let extensions into this page (${message}). Open another address.`,
  );
}

async function run(session: Session, frame: Frame, call: PageCall): Promise<PageAnswer> {
  const where = { target: { tabId: session.tabId, frameIds: [frame.id] }, injectImmediately: true };
  const attempt = async (): Promise<unknown> =>
    (await chrome.scripting.executeScript({ ...where, func: enter, args: [JSON.stringify(call)] }))[0]?.result;
  try {
    if (!frame.parent) await session.injecting;
    let answer = await attempt();
    if (answer === false) {
      await chrome.scripting.executeScript({ ...where, files: ['page.js'] });
      answer = await attempt();
    }
    if (typeof answer !== 'string') throw new Error('The frame was removed.');
    return JSON.parse(answer);
  } catch (error) {
    throw explain(error);
  }
}

export async function callPage<Name extends keyof PageApi>(
  job: Job,
  frame: Frame,
  name: Name,
  args: Args<Name>,
  options: { ms?: number; isMoot?: () => boolean } = {},
): Promise<Value<Name>> {
  job.check();
  const { session } = job;
  const ms = Math.min(options.ms ?? PATIENCE_MS, job.timeLeft);
  const commits = session.commitsOf(frame);
  // A document that goes into the back-forward cache never answers.
  const isMoot = (): boolean => session.commitsOf(frame) !== commits || Boolean(options.isMoot?.());
  const send = (lease?: Lease): Promise<PageAnswer> =>
    job.guard(
      run(session, frame, { name, args, lease, channel: CHANNEL, sites: job.scope.sites, deadline: Date.now() + ms }),
      ms,
      isMoot,
    );
  const { value, error } = await (WITHOUT_REFS.has(name) ? send() : withLease(send));
  if (error) throw new Refusal(error.code, error.message);
  return value as Value<Name>;
}

/** Injects while the document that an action brought is still loading, which would otherwise come after. */
export function injectEarly(session: Session): void {
  const injection = { target: { tabId: session.tabId }, injectImmediately: true, files: ['page.js'] };
  session.injecting = chrome.scripting.executeScript(injection).catch(ignore);
}

/** Tells the page script in every frame to stop watching. It injects nothing. */
export function restPage(session: Session): void {
  const call: PageCall = { name: 'rest', args: null, channel: CHANNEL, sites: {}, deadline: Date.now() + PATIENCE_MS };
  const target = { tabId: session.tabId, allFrames: true };
  chrome.scripting
    .executeScript({ target, injectImmediately: true, func: enter, args: [JSON.stringify(call)] })
    .catch(ignore);
}
