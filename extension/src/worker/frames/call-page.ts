// Calls into a frame's page script, injecting it first where it is missing.
import type { PageApi } from '../../page/api';
import type { PageAnswer, PageCall } from '../../page/main';
import type { Lease } from '../../page/targets/refs';
import { messageOf, Refusal } from '../../shared/refusal';
import { ignore } from '../signal';
import { type Job, PATIENCE_MS } from '../tabs/call-context';
import { type Frame, type Session, TOP } from '../tabs/tab-state';
import { NobodyThere, PageLine } from './frame-port';
import { withLease } from './ref-ranges';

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

function lineTo({ lines, tabId }: Session, frame: Frame): PageLine {
  const known = lines.get(frame.id);
  if (known?.isOpen) return known;
  const line = new PageLine(tabId, frame.id);
  lines.set(frame.id, line);
  return line;
}

function inject({ tabId }: Session, frame: Frame): Promise<unknown> {
  const target = { tabId, frameIds: [frame.id] };
  return chrome.scripting.executeScript({ target, injectImmediately: true, files: ['page.js'] });
}

async function run(session: Session, frame: Frame, call: PageCall): Promise<PageAnswer> {
  const commits = session.commitsOf(frame);
  const attempt = (): Promise<PageAnswer> => {
    if (session.commitsOf(frame) !== commits) throw new Error('The frame was removed.');
    return lineTo(session, frame).call(call);
  };
  try {
    if (!frame.parent) await session.injecting;
    return await attempt().catch(async (error) => {
      if (!(error instanceof NobodyThere)) throw error;
      await inject(session, frame);
      return attempt();
    });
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
  session.injecting = inject(session, TOP).catch(ignore);
}

/** Tells the page script in every frame to stop watching. It injects nothing. */
export function restPage(session: Session): void {
  session.hangUp(TOP.id);
  const target = { tabId: session.tabId, allFrames: true };
  chrome.scripting
    .executeScript({ target, injectImmediately: true, func: () => globalThis.pillionPage?.rest?.() })
    .catch(ignore);
}
