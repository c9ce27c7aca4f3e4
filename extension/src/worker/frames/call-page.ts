// Calls into a frame's page script, injecting it first where it is missing.
import type { PageApi } from '../../page/api';
import type { PageAnswer, PageCall } from '../../page/main';

import { messageOf, Refusal } from '../../shared/refusal';
import { secretsFor } from '../masking';
import { ignore } from '../signal';
import { type CallContext, PAGE_TIMEOUT_MS } from '../tabs/call-context';
import type { TabState } from '../tabs/tab-state';
import { type Frame, TOP } from './frame';
import { FramePort, NoReceiverError } from './frame-port';
import { type RefRange, withRefRange } from './ref-ranges';

/** The name of the DOM events between the page script and the tracker in the page's main world. */
export const CHANNEL = `p${crypto.randomUUID().slice(0, 13)}`;

/** These calls assign no refs. They are often interrupted, which would waste a whole range of numbers. */
const WITHOUT_REFS = new Set<keyof PageApi>([
  'settle',
  'abandon',
  'awaitText',
  'awaitFrames',
  'awaitChange',
  'knowsRef',
  'viewport',
  'frameView',
  'mainPane',
  'restorePane',
  'shownPdf',
  'armTracker',
  'learnSecrets',
  'uncoverSecrets',
  'eventsSeen',
  'watchForPointer',
  'hasSeenPointer',
  'listenForFrameTokens',
  'handoverStage',
  'endHandover',
  'startRecording',
  'stopRecording',
]);

/**
 * True for a call that matches the caller's selectors against the page. Only such a call is told the typed secrets:
 * masking its answer would be too late, because whether a selector matches is itself an answer.
 */
function matchesSelectors(name: keyof PageApi, args: unknown): boolean {
  const { target, name: query } = (args ?? {}) as { target?: string; name?: string };
  if (name === 'resolve' || name === 'snapshot') return Boolean(target) && !/^e\d+$/.test(target ?? '');
  return name === 'query' ? query === 'fields' : ['readLocator', 'locateFrame', 'view'].includes(name);
}

type PageArgs<Name extends keyof PageApi> = Parameters<PageApi[Name]> extends [infer First] ? First : null;
export type PageResult<Name extends keyof PageApi> = Awaited<ReturnType<PageApi[Name]>>;

function toRefusal(error: unknown): Refusal {
  const message = messageOf(error);
  if (/error page/i.test(message))
    return new Refusal('unreadable', "The tab shows the browser's error page. Use browser_navigate to load a page.");
  // A blank page that the extension opened has the extension's origin, and the browser names it by that.
  if (message.includes('about:blank') || message.includes(`"${location.origin}/"`))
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

function portTo({ ports, tabId }: TabState, frame: Frame): FramePort {
  const known = ports.get(frame.id);
  if (known?.isOpen) return known;
  const port = new FramePort(tabId, frame.id);
  ports.set(frame.id, port);
  return port;
}

function inject({ tabId }: TabState, frame: Frame): Promise<unknown> {
  const target = { tabId, frameIds: [frame.id] };
  return chrome.scripting.executeScript({ target, injectImmediately: true, files: ['page.js'] });
}

async function run(tab: TabState, frame: Frame, call: PageCall): Promise<PageAnswer> {
  const commits = tab.commitsOf(frame);
  const attempt = (): Promise<PageAnswer> => {
    if (tab.commitsOf(frame) !== commits) throw new Error('The frame was removed.');
    return portTo(tab, frame).call(call);
  };
  try {
    if (!frame.parent) await tab.injecting;
    return await attempt().catch(async (error) => {
      if (!(error instanceof NoReceiverError)) throw error;
      await inject(tab, frame);
      return attempt();
    });
  } catch (error) {
    const { code, message } = toRefusal(error);
    // A page that cannot be entered has used none of the refs that the call was given.
    if (code === 'unreadable') return { error: { code, message }, next: call.refRange?.next };
    throw new Refusal(code, message);
  }
}

export async function callPage<Name extends keyof PageApi>(
  ctx: CallContext,
  frame: Frame,
  name: Name,
  args: PageArgs<Name>,
  options: { ms?: number; isObsolete?: () => boolean } = {},
): Promise<PageResult<Name>> {
  ctx.check();
  const { tab } = ctx;
  if (tab.loadError && tab.network.isAskingForLogin && !tab.loading.has(0)) {
    throw new Refusal(
      'unreadable',
      "The browser is asking for this site's user name and password. If the task needs it, call browser_handover.",
    );
  }
  const ms = Math.min(options.ms ?? PAGE_TIMEOUT_MS, ctx.timeLeft);
  const commits = tab.commitsOf(frame);
  // A document that goes into the back-forward cache never answers.
  const isObsolete = (): boolean => tab.commitsOf(frame) !== commits || Boolean(options.isObsolete?.());
  const shared = {
    channel: CHANNEL,
    sites: ctx.scope.sites,
    typedSecrets: matchesSelectors(name, args) ? secretsFor(tab.address) : undefined,
  };
  const send = (refRange?: RefRange): Promise<PageAnswer> =>
    ctx.guard(run(tab, frame, { name, args, refRange, ...shared, deadline: Date.now() + ms }), ms, isObsolete);
  const { value, error } = await (WITHOUT_REFS.has(name) ? send() : withRefRange(send));
  if (error) throw new Refusal(error.code, error.message);
  return value as PageResult<Name>;
}

/** Injects the page script while an action's new document is still loading, so that the first call need not wait for it. */
export function injectEarly(tab: TabState): void {
  tab.injecting = inject(tab, TOP).catch(ignore);
}

/** Tells the page script in every frame to stop watching. It injects nothing. */
export function stopPageScripts(tab: TabState): void {
  tab.closePorts(TOP.id);
  const target = { tabId: tab.tabId, allFrames: true };
  chrome.scripting
    .executeScript({ target, injectImmediately: true, func: () => globalThis.pillionPage?.stopWatching?.() })
    .catch(ignore);
}
