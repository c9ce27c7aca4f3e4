import type { Navigation, Report } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { TOP } from '../tabs/tab-state';
import { completeReport, reportAction } from './report';
import { Watch } from './settler';

interface History {
  currentIndex: number;
  entries: { id: number; url: string }[];
}

const CAUSES: [RegExp, string][] = [
  [/NAME_NOT_RESOLVED/, 'No such host is known. Check the spelling.'],
  [/CONNECTION_REFUSED/, 'Nothing listens there. Check the address and the port.'],
  [/INTERNET_DISCONNECTED/, 'The computer is offline.'],
  [/CERT|SSL/, "The site's certificate is not valid, and only the user may overrule that."],
  [/TOO_MANY_REDIRECTS/, 'The site redirects in a loop.'],
];

function loadFailure(ctx: CallContext, url: string, error: string): Refusal {
  const status = ctx.tab.network.entries.findLast((exchange) => exchange.type === 'Document')?.status ?? 0;
  const cause =
    status >= 400 ? `The server answered HTTP ${status}.` : CAUSES.find(([pattern]) => pattern.test(error))?.[1];
  return new Refusal('load_failed', `Could not load ${url}: ${error}. ${cause ?? 'Check the address, or try again.'}`);
}

async function goBack(ctx: CallContext): Promise<void> {
  const { tab } = ctx;
  const none = new Refusal('not_found', 'This tab has no earlier page. Use browser_navigate.');
  tab.expect('navigation', 1000);
  if (!tab.debugger.isAttached) return chrome.tabs.goBack(tab.tabId).catch(() => Promise.reject(none));
  // The browser's own Back skips pages that the user never touched.
  const { currentIndex, entries } = await ctx.send<History>('Page.getNavigationHistory');
  const previous = entries[currentIndex - 1];
  if (!previous || previous.url === 'about:blank') throw none;
  tab.debugger.post('Page.navigateToHistoryEntry', { entryId: previous.id });
}

async function trackWithin(ctx: CallContext, watch: Watch): Promise<void> {
  const isTracked = await callPage(ctx, TOP, 'armTracker', null, { ms: 300 }).catch(() => true);
  if (!isTracked) await watch.track();
}

function open(ctx: CallContext, url: string): void {
  const { tab } = ctx;
  if (!tab.debugger.isAttached || tab.isCrashed) {
    tab.isCrashed = false;
    tab.expect('navigation', 1000);
    chrome.tabs.update(tab.tabId, { url }).catch(ignore);
    return;
  }
  const load = { url, isCommitted: false, startedAt: performance.now() };
  tab.loading.set(0, load);
  const neverBegan = (): void => {
    if (tab.loading.get(0) === load) tab.loading.delete(0);
    tab.changed.fire();
  };
  // With no loader the move was within the document. The answer waits for any leave-page prompt.
  tab.debugger
    .send<{ loaderId?: string; errorText?: string }>('Page.navigate', { url })
    .then(({ loaderId, errorText }) => (!loaderId || errorText === 'net::ERR_ABORTED') && neverBegan(), neverBegan);
}

export async function navigate(ctx: CallContext, request: Navigation, from: string): Promise<Report> {
  const { tab } = ctx;
  if (!tab.isCrashed) ctx.check();
  const watch = new Watch(ctx, TOP, request);
  const { url = 'the previous page' } = request;
  try {
    // Only a move within the document has work to follow here.
    if (request.back || (url.includes('#') && url.split('#')[0] === from.split('#')[0])) await trackWithin(ctx, watch);
    if (request.back) await goBack(ctx);
    else open(ctx, url);
    await ctx.until(() => !tab.expected.has('navigation'), 1000);
    await watch.settle(false);
    if (tab.loadError && watch.hasLoaded(TOP)) throw loadFailure(ctx, url, tab.loadError.error);
    if (!tab.dialog && !watch.hasLoaded(TOP) && tab.loading.has(0)) {
      tab.debugger.post('Page.stopLoading');
      tab.loading.delete(0);
      throw new Refusal('load_failed', `Could not load ${url}: the server did not answer in time. Try again later.`);
    }
    if (url === 'about:blank') return await completeReport(ctx, { navigated: true });
    const stayed =
      !watch.hasLoaded(TOP) &&
      (await chrome.tabs.get(tab.tabId).catch(ignore))?.url === from &&
      url !== from &&
      !request.back;
    if (!stayed || tab.isBlocked)
      return await reportAction(ctx, watch, { url: from }, { ...request, wantsSnapshot: true });
    const report = await completeReport(ctx, {}, 3000);
    if (report.downloads?.length) return report;
    throw new Refusal(
      'load_failed',
      `Could not load ${url}: the server sent no page, or the load was stopped. The tab is where it was.`,
    );
  } catch (error) {
    if (!watch.hasLoaded(TOP)) await callPage(ctx, TOP, 'abandon', null, { ms: 300 }).catch(ignore);
    throw error;
  } finally {
    watch.stop();
  }
}

/** A page that asks before it is left is not closed: its prompt is reported. */
export async function close(ctx: CallContext): Promise<Report> {
  const { tab } = ctx;
  const asked = tab.dialog;
  chrome.tabs.remove(tab.tabId).catch(ignore);
  await tab.changed.until(() => tab.isClosed || tab.dialog !== asked, Math.min(5000, ctx.timeLeft));
  if (!tab.dialog) await tab.changed.until(() => tab.isClosed, Math.min(2000, ctx.timeLeft));
  if (tab.isClosed || tab.dialog) return completeReport(ctx, {});
  throw new Refusal('timeout', 'The tab has not closed: the page may be asking the user whether to leave.');
}
