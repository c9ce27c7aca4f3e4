// Opens a URL, moves in the tab's history, reloads, or closes the tab.

import type { Navigation, PageReport } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { closeDialog, goToHistoryEntry, historyEntry, loadUrl, stopLoading } from '../cdp/page';
import { callPage } from '../frames/call-page';
import { TOP } from '../frames/frame';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { REFUSED_DOWNLOAD } from '../tabs/downloads';
import { ownerOfCaller, returnToEarlierTab } from '../tabs/owners';
import type { ActionState } from './action-state';
import { injectTracker, runAction } from './lifecycle';
import { completeReport, reportAction } from './report';
import { settle } from './settle';

/** How long a document may take to arrive after the browser has said that it is coming. */
const COMMIT_MS = 3000;

const CAUSES: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, 'No such host is known. Check the spelling.'],
  [/CONNECTION_REFUSED/, 'Nothing listens there. Check the address and the port.'],
  [/INTERNET_DISCONNECTED/, 'The computer is offline.'],
  [
    /CERT|SSL/,
    "The site's certificate is not valid, and only the user may overrule that. If the task needs it, call browser_handover.",
  ],
  [/TOO_MANY_REDIRECTS/, 'The site redirects in a loop.'],
];

function loadFailure(ctx: CallContext, url: string, error: string): Refusal {
  const status = ctx.tab.network.entries.findLast((entry) => entry.type === 'Document')?.status ?? 0;
  const cause =
    status >= 400 ? `The server answered HTTP ${status}.` : CAUSES.find(([pattern]) => pattern.test(error))?.[1];
  return new Refusal('load_failed', `Could not load ${url}: ${error}. ${cause ?? 'Check the address, or try again.'}`);
}

async function goThroughHistory(ctx: CallContext, action: ActionState, request: Navigation): Promise<void> {
  const { tabId, debugger: cdp } = ctx.tab;
  action.expect('navigation', 1000);
  if (request.reload) return chrome.tabs.reload(tabId, { bypassCache: request.ignoreCache ?? false });
  const none = new Refusal(
    'not_found',
    `This tab has no ${request.back ? 'earlier' : 'later'} page. Use browser_navigate.`,
  );
  if (!cdp.isAttached)
    return chrome.tabs[request.back ? 'goBack' : 'goForward'](tabId).catch(() => Promise.reject(none));
  // The browser's own Back skips pages that the user never touched.
  const entry = await ctx.guard(historyEntry(ctx.cdp, request.back ? -1 : 1));
  if (!entry || entry.url === 'about:blank' || entry.url.startsWith(location.origin)) throw none;
  goToHistoryEntry(ctx.cdp, entry.id);
}

/** Begins a load. The result tells, from then on, whether the browser gave it up. */
function open(ctx: CallContext, action: ActionState, url: string): { isAborted: boolean } {
  const { tab } = ctx;
  const result = { isAborted: false };
  if (!tab.debugger.isAttached || tab.isCrashed) {
    tab.isCrashed = false;
    action.expect('navigation', 1000);
    chrome.tabs.update(tab.tabId, { url }).catch(ignore);
    return result;
  }
  const load = { url, isCommitted: false, startedAt: performance.now() };
  tab.loading.set(0, load);
  tab.requestedLoad = load;
  const stopWaiting = (): void => {
    if (tab.loading.get(0) === load) tab.loading.delete(0);
    tab.changed.fire();
  };
  void loadUrl(ctx.cdp, url)
    .catch(ignore)
    .then((how) => {
      if (tab.requestedLoad === load) tab.requestedLoad = undefined;
      result.isAborted = how === 'aborted';
      if (how !== 'new document') stopWaiting();
      else if (action.hasLoaded(TOP)) setTimeout(stopWaiting, COMMIT_MS);
    });
  return result;
}

async function navigateAndReport(
  ctx: CallContext,
  action: ActionState,
  request: Navigation,
  from: string,
): Promise<PageReport> {
  const { tab } = ctx;
  const { url = 'the page' } = request;
  const usesHistory = request.url === undefined;
  // A navigation within the document runs the page's own handlers, whose work has to be tracked.
  if (usesHistory || (url.includes('#') && url.split('#')[0] === from.split('#')[0])) {
    const isTracked = await callPage(ctx, TOP, 'armTracker', null, { ms: 300 }).catch(() => true);
    if (!isTracked) await injectTracker(ctx, TOP);
  }
  // The browser would only scroll to the fragment. A posted page is not reloaded, since that would send its form again.
  const isSameFragment = url === from && url.includes('#') && !tab.network.wasPosted;
  const opening = usesHistory || isSameFragment ? undefined : open(ctx, action, url);
  if (!opening) await goThroughHistory(ctx, action, usesHistory ? request : { reload: true });
  await ctx.until(() => !action.expected.has('navigation'), 1000);
  await settle(ctx, action);
  if (!tab.dialog && tab.loading.has(0) && (tab.requestedLoad || !action.hasLoaded(TOP))) {
    stopLoading(ctx.cdp);
    tab.loading.delete(0);
    throw new Refusal('load_failed', `Could not load ${url}: the server did not answer in time. Try again later.`);
  }
  // Just after a click, a page's own navigation wins over the browser's.
  if (opening?.isAborted && action.hasLoaded(TOP) && !tab.isBlocked)
    throw new Refusal(
      'load_failed',
      `Could not load ${url}: the page that was open sent the tab elsewhere at the same moment. Try again.`,
    );
  // The debugger cannot attach to one of the browser's warning pages, but can to the page after it.
  if (!tab.loadError && !tab.isBlocked && action.hasLoaded(TOP)) await ctx.cdp.attach();
  if (tab.loadError && action.hasLoaded(TOP) && !tab.network.isAskingForLogin)
    throw loadFailure(ctx, url, tab.loadError.error);
  if (url === 'about:blank') return completeReport(ctx, { navigated: !tab.dialog });
  const stayed =
    !action.hasLoaded(TOP) &&
    (await chrome.tabs.get(tab.tabId).catch(ignore))?.url === from &&
    url !== from &&
    !usesHistory;
  if (!stayed || tab.isBlocked) return reportAction(ctx, action, from, true);
  const report = await completeReport(ctx, {}, 3000);
  if (report.downloads?.length) return report;
  if (ctx.warnings.includes(REFUSED_DOWNLOAD)) throw new Refusal('refused', `Refused: ${REFUSED_DOWNLOAD}`);
  throw new Refusal(
    'load_failed',
    `Could not load ${url}: the server sent no page, or the load was stopped. The tab is where it was.`,
  );
}

/** A page that the site rules refuse cannot hold the agent with a dialog, which the agent may neither read nor answer. */
async function leaving<Value>(ctx: CallContext, from: string, work: () => Promise<Value>): Promise<Value> {
  const { tab } = ctx;
  if (!/^(blob:)?http/.test(from) || ctx.allows(from)) return work();
  tab.isLeavingRefusedPage = true;
  try {
    const { dialog } = tab;
    if (dialog) await closeDialog(ctx.cdp, dialog.type === 'beforeunload').catch(ignore);
    if (tab.dialog === dialog) tab.dialog = undefined;
    return await work();
  } finally {
    tab.isLeavingRefusedPage = false;
  }
}

export function navigate(ctx: CallContext, request: Navigation, from: string): Promise<PageReport> {
  // A redirect to such a page is blocked, but leaves its address in the tab, and a reload would open it.
  if (request.reload && [from, ctx.tab.loadError?.url].some((url) => url?.startsWith(location.origin)))
    throw new Refusal('refused', "Refused: no agent may open Pillion's own pages. Use browser_navigate.");
  return request.reload ? load(ctx, request, from) : leaving(ctx, from, () => load(ctx, request, from));
}

function load(ctx: CallContext, request: Navigation, from: string): Promise<PageReport> {
  if (!ctx.tab.isCrashed) ctx.check();
  return runAction(ctx, request, (action) =>
    navigateAndReport(ctx, action, request, from).catch(async (error) => {
      if (!action.hasLoaded(TOP)) await callPage(ctx, TOP, 'abandon', null, { ms: 300 }).catch(ignore);
      throw error;
    }),
  );
}

export function close(ctx: CallContext, _: unknown, from: string): Promise<PageReport> {
  return leaving(ctx, from, () => closeTab(ctx));
}

/** A page that asks before it is left is not closed: its prompt is reported. */
async function closeTab(ctx: CallContext): Promise<PageReport> {
  const { tab } = ctx;
  const asked = tab.dialog;
  const wasCurrent = (await ownerOfCaller(ctx.scope.caller))?.current === tab.tabId;
  chrome.tabs.remove(tab.tabId).catch(ignore);
  await tab.changed.until(() => tab.isClosed || tab.dialog !== asked, Math.min(5000, ctx.timeLeft));
  if (!tab.dialog) await tab.changed.until(() => tab.isClosed, Math.min(2000, ctx.timeLeft));
  if (tab.isClosed && wasCurrent) await returnToEarlierTab(ctx.scope.caller);
  if (tab.isClosed || tab.dialog) return completeReport(ctx, {});
  throw new Refusal('timeout', 'The tab has not closed: the page may be asking the user whether to leave.');
}
