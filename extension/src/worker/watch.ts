// Settling: waits for the navigations and requests that an action caused, and for nothing else.
import type { Report, Reporting } from '../protocol';
import { isRefusal } from '../refusal';
import { installTracker } from '../world/tracker';
import { type Job, PATIENCE_MS } from './job';
import { type Exchange, summary } from './network';
import { CHANNEL, callPage } from './page-call';
import { type Frame, TOP } from './session';
import { ignore } from './signal';
import { noteFront } from './tabs';

const SETTLE_MS = 3000;
const LOAD_MS = 30_000;
/** Other frames than the one in hand are often advertisements. */
const OTHER_FRAME_MS = 1500;
/** Time kept back from the deadline for the report. */
const REPORT_MS = 1500;
const AWAITED = /^(XHR|Fetch|Script|Stylesheet)$/;
const MOST_TOLD = 5;

export class Watch {
  /** The frame in hand. After a navigation it is the top one. */
  frame: Frame;
  hasNewElements = false;
  printed = false;
  isUnresponsive = false;
  private readonly startedAt = performance.now();
  private readonly startedOn = Date.now();
  private readonly firstRequest: number;
  private readonly commits: Map<number, number>;
  private readonly choosers: number;
  private readonly script?: Promise<{ identifier: string } | undefined>;
  private isPageBusy = false;

  constructor(
    private readonly job: Job,
    frame: Frame,
    private readonly reporting: Reporting,
  ) {
    const { session } = job;
    this.frame = frame;
    this.firstRequest = session.network.nextIndex;
    this.commits = new Map(session.commits);
    this.choosers = session.chooserCount;
    session.isActing = true;
    session.expected.clear();
    noteFront(session);
    if (!session.debugger.isAttached) return;
    // Only while the agent acts, so that the user's own clicks still open the real chooser.
    session.debugger.postEverywhere('Page.setInterceptFileChooserDialog', { enabled: true });
    const source = `(${installTracker})(${JSON.stringify(CHANNEL)}, true)`;
    this.script = session.debugger
      .send<{ identifier: string }>('Page.addScriptToEvaluateOnNewDocument', { source })
      .catch(ignore);
  }

  /** Starts following the work that the coming input causes in the frame. */
  async track(): Promise<void> {
    const target = { tabId: this.job.session.tabId, frameIds: [this.frame.id] };
    const installing = chrome.scripting.executeScript({
      target,
      world: 'MAIN',
      injectImmediately: true,
      func: installTracker,
      args: [CHANNEL, false],
    });
    await this.job.guard(installing).catch(ignore);
  }

  stop(): void {
    const { session } = this.job;
    session.isActing = false;
    session.actedAt = performance.now();
    session.debugger.postEverywhere('Page.setInterceptFileChooserDialog', { enabled: false });
    void this.script?.then(
      (script) => script && session.debugger.post('Page.removeScriptToEvaluateOnNewDocument', script),
    );
  }

  hasLoaded(frame: Frame): boolean {
    return this.job.session.commitsOf(frame) !== (this.commits.get(frame.id) ?? 0);
  }

  get hasChooser(): boolean {
    return this.job.session.chooserCount !== this.choosers;
  }

  private isLoading(frame: Frame): boolean {
    const { loading } = this.job.session;
    const load = loading.get(frame.id);
    // A document that was streaming in before the action is not the action's to wait for.
    return (
      load !== undefined &&
      (!load.isCommitted || load.startedAt >= this.startedAt || this.reporting.loadMs !== undefined)
    );
  }

  private get isNavigating(): boolean {
    return this.isLoading(TOP) || this.isLoading(this.frame);
  }

  /** The requests since the action began, less polls that were already going. */
  private requests(): Exchange[] {
    const { network } = this.job.session;
    const own = network.since(this.firstRequest).filter((exchange) => AWAITED.test(exchange.type ?? ''));
    if (own.length === 0) return own;
    if (this.hasLoaded(TOP)) {
      const firsts = new Map(own.toReversed().map((exchange) => [exchange.url, exchange]));
      for (const exchange of own) exchange.isBackground = true;
      return own.filter(
        (exchange) =>
          firsts.get(exchange.url) === exchange && !exchange.isStream && exchange.index >= network.documentStart,
      );
    }
    const earlier = network
      .since(network.documentStart)
      .filter((exchange) => exchange.isBackground && exchange.index < this.firstRequest);
    const rounds = Map.groupBy(earlier, (exchange) => exchange.key);
    return own.filter((exchange) => (rounds.get(exchange.key)?.length ?? 0) < 2);
  }

  /** When the last thing that is worth waiting for stops being so, or zero if there is none. */
  private pendingUntil(): number {
    const { session } = this.job;
    if (this.requests().some((exchange) => exchange.endedAt === undefined)) return Number.POSITIVE_INFINITY;
    const frames = [...session.loading.values()].filter((load) => load.startedAt >= this.startedAt);
    const latest = Math.max(0, ...session.expected.values(), ...frames.map((load) => load.startedAt + OTHER_FRAME_MS));
    return latest > performance.now() ? latest : 0;
  }

  /** Returns false if the page was replaced before it had settled. */
  private async settlePage(ms: number, confirm: boolean): Promise<boolean> {
    const { job, frame } = this;
    const isLoad = this.hasLoaded(frame);
    const options = { ms: Math.min(ms + PATIENCE_MS, job.timeLeft - REPORT_MS), isMoot: () => this.isNavigating };
    try {
      const request = { ms, isLoad, confirm: confirm && !isLoad };
      const settled = await callPage(job, frame, 'settle', request, options);
      // Asked again, with refs to name what was in the way.
      if (settled.wentAstray) await callPage(job, frame, 'confirm', null);
      this.isPageBusy = settled.isBusy;
      this.printed ||= settled.printed;
      this.hasNewElements ||= settled.hasNewElements;
      if (settled.isDownloading && !job.session.downloads.some((download) => download.noticedAt >= this.startedOn))
        job.session.expect('download', 1000);
      return true;
    } catch (error) {
      if (isRefusal(error, 'covered', 'not_reached', 'disabled', 'hidden')) throw error;
      this.isUnresponsive = isRefusal(error, 'timeout');
      if (!isRefusal(error, 'gone')) return true;
      // The page's farewell can arrive before the browser's news of the next one.
      const isReplaced = await job.until(() => this.isNavigating || this.hasLoaded(frame), 100);
      if (!isReplaced) this.frame = frame.parent ?? TOP;
      return false;
    }
  }

  /** With confirm, it refuses if the page says that the input went astray. */
  async settle(confirm: boolean): Promise<void> {
    const { job } = this;
    const { session } = job;
    const settleMs = this.reporting.settleMs || SETTLE_MS;
    const within = (ms: number): number => performance.now() + Math.min(ms, job.timeLeft - REPORT_MS);
    const loadDeadline = within(this.reporting.loadMs || LOAD_MS);
    let deadline = within(Math.max(settleMs, 0));
    let commits = this.commits.get(0) ?? 0;
    for (let round = 0; round < 200 && !session.isBlocked && !this.isUnresponsive && job.timeLeft > 0; round++) {
      if (!(await job.until(() => !this.isNavigating, loadDeadline - performance.now()))) break;
      if (session.commitsOf(TOP) !== commits) {
        commits = session.commitsOf(TOP);
        this.frame = TOP;
        if (settleMs < 0 || session.loadError) break;
        deadline = Math.max(deadline, Math.min(within(settleMs), loadDeadline + SETTLE_MS));
      }
      const isSettled = await this.settlePage(Math.max(0, deadline - performance.now()), confirm && round === 0);
      if (!isSettled || this.isNavigating) continue;
      const justEnded = this.requests().some((exchange) => (exchange.endedAt ?? 0) > performance.now() - 10);
      const pendingUntil =
        settleMs < 0 ? (session.expected.get('navigation') ?? 0) : Math.min(this.pendingUntil(), deadline);
      if (pendingUntil <= performance.now() && (!justEnded || deadline <= performance.now())) break;
      await job.until(() => this.isNavigating || !this.pendingUntil(), pendingUntil - performance.now());
    }
    if (this.hasLoaded(TOP)) this.frame = TOP;
  }

  private busy(): string[] {
    const { session } = this.job;
    const load = session.loading.get(0) ?? session.loading.get(this.frame.id);
    if (load && this.isNavigating) return [this.job.allows(load.url) ? `loading ${load.url}` : 'loading a page'];
    if (this.isUnresponsive) return ['a script that blocks the page'];
    if ((this.reporting.settleMs ?? 0) < 0) return [];
    const candidates = this.isPageBusy
      ? session.network.since(this.firstRequest).filter((each) => AWAITED.test(each.type ?? ''))
      : this.requests();
    const open = candidates.filter((exchange) => exchange.endedAt === undefined && this.mayTell(exchange));
    const names = open.map(({ method, url, from }) => {
      const { origin, pathname } = new URL(url);
      return `${method} ${(from.startsWith(`${origin}/`) ? '' : origin) + pathname.slice(0, 120)}`;
    });
    return names.length === 0 && this.isPageBusy ? ["the page's timers"] : [...new Set(names)].slice(0, MOST_TOLD);
  }

  private mayTell({ url, from }: Exchange): boolean {
    return this.job.allows(url) && (this.job.allows(from) || from.startsWith('about:'));
  }

  private failures(): Exchange[] {
    const { network } = this.job.session;
    const hasFailed = ({ status = 0, failure }: Exchange): boolean =>
      status >= 400 || (failure !== undefined && !/BLOCKED_BY_CLIENT/.test(failure));
    const chronic = new Set(
      network
        .since(network.documentStart)
        .filter((e) => e.isBackground && e.index < this.firstRequest && hasFailed(e))
        .map((e) => e.key),
    );
    // A page that has just loaded is no news about its advertisers' servers.
    const isRelevant = ({ url, from }: Exchange): boolean =>
      !this.hasLoaded(TOP) || URL.parse(url)?.origin === URL.parse(from)?.origin;
    return network.since(this.firstRequest).filter((exchange) => {
      const counts =
        /^(XHR|Fetch)$/.test(exchange.type ?? '') || (exchange.type === 'Document' && !this.hasLoaded(TOP));
      return (
        counts && hasFailed(exchange) && !chronic.has(exchange.key) && this.mayTell(exchange) && isRelevant(exchange)
      );
    });
  }

  /** What went wrong, or is unfinished. */
  troubles(): Partial<Report> {
    const { session } = this.job;
    const thrown = session.console.entries.filter(
      (entry) => entry.isUncaught && entry.at >= this.startedOn && this.job.allows(entry.origin),
    );
    return {
      busy: session.isBlocked ? [] : this.busy(),
      failedRequests: this.failures().slice(0, MOST_TOLD).map(summary),
      pageErrors: [...new Set(thrown.map((entry) => entry.text))].slice(0, 3),
    };
  }
}
