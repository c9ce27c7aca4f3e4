import type { Navigation, Report } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { ignore } from '../signal';
import type { Job } from '../tabs/call-context';
import { TOP } from '../tabs/tab-state';
import { complete, conclude } from './report';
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

function loadFailure(job: Job, url: string, error: string): Refusal {
  const status = job.session.network.entries.findLast((exchange) => exchange.type === 'Document')?.status ?? 0;
  const cause =
    status >= 400 ? `The server answered HTTP ${status}.` : CAUSES.find(([pattern]) => pattern.test(error))?.[1];
  return new Refusal('load_failed', `Could not load ${url}: ${error}. ${cause ?? 'Check the address, or try again.'}`);
}

async function goBack(job: Job): Promise<void> {
  const { session } = job;
  const none = new Refusal('not_found', 'This tab has no earlier page. Use browser_navigate.');
  session.expect('navigation', 1000);
  if (!session.debugger.isAttached) return chrome.tabs.goBack(session.tabId).catch(() => Promise.reject(none));
  // The browser's own Back skips pages that the user never touched.
  const { currentIndex, entries } = await job.send<History>('Page.getNavigationHistory');
  const previous = entries[currentIndex - 1];
  if (!previous || previous.url === 'about:blank') throw none;
  session.debugger.post('Page.navigateToHistoryEntry', { entryId: previous.id });
}

async function trackWithin(job: Job, watch: Watch): Promise<void> {
  const isTracked = await callPage(job, TOP, 'armTracker', null, { ms: 300 }).catch(() => true);
  if (!isTracked) await watch.track();
}

function open(job: Job, url: string): void {
  const { session } = job;
  if (!session.debugger.isAttached || session.isCrashed) {
    session.isCrashed = false;
    session.expect('navigation', 1000);
    chrome.tabs.update(session.tabId, { url }).catch(ignore);
    return;
  }
  const load = { url, isCommitted: false, startedAt: performance.now() };
  session.loading.set(0, load);
  const neverBegan = (): void => {
    if (session.loading.get(0) === load) session.loading.delete(0);
    session.changed.fire();
  };
  // With no loader the move was within the document. The answer waits for any leave-page prompt.
  session.debugger
    .send<{ loaderId?: string; errorText?: string }>('Page.navigate', { url })
    .then(({ loaderId, errorText }) => (!loaderId || errorText === 'net::ERR_ABORTED') && neverBegan(), neverBegan);
}

export async function navigate(job: Job, request: Navigation, from: string): Promise<Report> {
  const { session } = job;
  if (!session.isCrashed) job.check();
  const watch = new Watch(job, TOP, request);
  const { url = 'the previous page' } = request;
  try {
    // Only a move within the document has work to follow here.
    if (request.back || (url.includes('#') && url.split('#')[0] === from.split('#')[0])) await trackWithin(job, watch);
    if (request.back) await goBack(job);
    else open(job, url);
    await job.until(() => !session.expected.has('navigation'), 1000);
    await watch.settle(false);
    if (session.loadError && watch.hasLoaded(TOP)) throw loadFailure(job, url, session.loadError.error);
    if (!session.dialog && !watch.hasLoaded(TOP) && session.loading.has(0)) {
      session.debugger.post('Page.stopLoading');
      session.loading.delete(0);
      throw new Refusal('load_failed', `Could not load ${url}: the server did not answer in time. Try again later.`);
    }
    if (url === 'about:blank') return await complete(job, { navigated: true });
    const stayed =
      !watch.hasLoaded(TOP) &&
      (await chrome.tabs.get(session.tabId).catch(ignore))?.url === from &&
      url !== from &&
      !request.back;
    if (!stayed || session.isBlocked)
      return await conclude(job, watch, { url: from }, { ...request, wantsSnapshot: true });
    const report = await complete(job, {}, 3000);
    if (report.downloads?.length) return report;
    throw new Refusal(
      'load_failed',
      `Could not load ${url}: the server sent no page, or the load was stopped. The tab is where it was.`,
    );
  } catch (error) {
    if (!watch.hasLoaded(TOP)) await callPage(job, TOP, 'abandon', null, { ms: 300 }).catch(ignore);
    throw error;
  } finally {
    watch.stop();
  }
}

/** A page that asks before it is left is not closed: its prompt is reported. */
export async function close(job: Job): Promise<Report> {
  const { session } = job;
  const asked = session.dialog;
  chrome.tabs.remove(session.tabId).catch(ignore);
  await session.changed.until(() => session.isClosed || session.dialog !== asked, Math.min(5000, job.timeLeft));
  if (!session.dialog) await session.changed.until(() => session.isClosed, Math.min(2000, job.timeLeft));
  if (session.isClosed || session.dialog) return complete(job, {});
  throw new Refusal('timeout', 'The tab has not closed: the page may be asking the user whether to leave.');
}
