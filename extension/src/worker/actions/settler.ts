// Settling: waits for the navigations and requests that an action caused, and for nothing else.

import { installTracker } from '../../main-world/tracker';
import type { Report, Reporting } from '../../shared/protocol';
import { isRefusal } from '../../shared/refusal';
import { CHANNEL, callPage } from '../frames/call-page';
import { RequestAttribution } from '../network/attribution';
import { ignore } from '../signal';
import { type CallContext, PAGE_TIMEOUT_MS } from '../tabs/call-context';
import { type Frame, TOP } from '../tabs/tab-state';
import { noteFront } from '../tabs/user-focus';
import { arm, disarmSoon } from './interception';

const SETTLE_MS = 3000;
const LOAD_MS = 30_000;
/** Other frames than the one in hand are often advertisements. */
const OTHER_FRAME_MS = 1500;
/** Time kept back from the deadline for the report. */
const REPORT_MS = 1500;

export class Watch {
  /** The frame in hand. After a navigation it is the top one. */
  frame: Frame;
  hasNewElements = false;
  printed = false;
  hasLongTimer = false;
  isUnresponsive = false;
  /** True once the page has answered after the input. */
  isConfirmed = false;
  private readonly startedAt = performance.now();
  private readonly startedOn = Date.now();
  private readonly traffic: RequestAttribution;
  private readonly commits: Map<number, number>;
  private readonly choosers: number;
  private isPageBusy = false;

  constructor(
    private readonly ctx: CallContext,
    frame: Frame,
    private readonly reporting: Reporting,
  ) {
    const { tab } = ctx;
    this.frame = frame;
    this.traffic = new RequestAttribution(ctx, () => this.hasLoaded(TOP));
    this.commits = new Map(tab.commits);
    this.choosers = tab.chooserCount;
    tab.isActing = true;
    tab.expected.clear();
    noteFront(tab);
    arm(tab);
  }

  /** Puts a tracker in a frame that has none, to follow the work that the coming input causes. */
  async track(): Promise<void> {
    const target = { tabId: this.ctx.tab.tabId, frameIds: [this.frame.id] };
    const installing = chrome.scripting.executeScript({
      target,
      world: 'MAIN',
      injectImmediately: true,
      func: installTracker,
      args: [CHANNEL, false],
    });
    await this.ctx.guard(installing).catch(ignore);
  }

  stop(): void {
    const { tab } = this.ctx;
    tab.isActing = false;
    tab.actedAt = performance.now();
    disarmSoon(tab);
  }

  hasLoaded(frame: Frame): boolean {
    return this.ctx.tab.commitsOf(frame) !== (this.commits.get(frame.id) ?? 0);
  }

  get hasChooser(): boolean {
    return this.ctx.tab.chooserCount !== this.choosers;
  }

  private isLoading(frame: Frame): boolean {
    const { loading } = this.ctx.tab;
    const load = loading.get(frame.id);
    // A document that was streaming in before the action is not the action's to wait for.
    return (
      load !== undefined &&
      (!load.isCommitted ||
        load.startedAt >= this.startedAt ||
        this.reporting.loadMs !== undefined ||
        this.ctx.tab.hasUnreportedPage)
    );
  }

  private get isNavigating(): boolean {
    return this.isLoading(TOP) || this.isLoading(this.frame);
  }

  /** When the last thing that is worth waiting for stops being so, or zero if there is none. */
  private pendingUntil(): number {
    const { tab } = this.ctx;
    if (this.traffic.caused().some((exchange) => exchange.endedAt === undefined)) return Number.POSITIVE_INFINITY;
    const frames = [...tab.loading.values()].filter((load) => load.startedAt >= this.startedAt);
    const latest = Math.max(0, ...tab.expected.values(), ...frames.map((load) => load.startedAt + OTHER_FRAME_MS));
    return latest > performance.now() ? latest : 0;
  }

  /** Returns false if the page was replaced before it had settled. */
  private async settlePage(ms: number, confirm: boolean): Promise<boolean> {
    const { ctx, frame } = this;
    const isLoad = this.hasLoaded(frame);
    const options = {
      ms: Math.min(ms + PAGE_TIMEOUT_MS, ctx.timeLeft - REPORT_MS),
      isObsolete: () => this.isNavigating,
    };
    try {
      const request = { ms, isLoad, confirm: confirm && !isLoad };
      const settled = await callPage(ctx, frame, 'settle', request, options);
      // Asked again, with refs to name what was in the way.
      if (settled.wentAstray) await callPage(ctx, frame, 'confirm', null);
      this.isConfirmed = true;
      this.isPageBusy = settled.isBusy;
      this.printed ||= settled.printed;
      this.hasLongTimer = settled.hasLongTimer;
      this.hasNewElements ||= settled.hasNewElements;
      if (settled.isDownloading && !ctx.tab.downloads.some((download) => download.noticedAt >= this.startedOn))
        ctx.tab.expect('download', 1000);
      return true;
    } catch (error) {
      if (isRefusal(error, 'covered', 'not_reached', 'disabled', 'hidden')) throw error;
      this.isUnresponsive = isRefusal(error, 'timeout');
      if (!isRefusal(error, 'gone')) return true;
      // The page's farewell can arrive before the browser's news of the next one.
      const isReplaced = await ctx.until(() => this.isNavigating || this.hasLoaded(frame), 100);
      if (!isReplaced) this.frame = frame.parent ?? TOP;
      return false;
    }
  }

  /** With confirm, it refuses if the page says that the input went astray. */
  async settle(confirm: boolean): Promise<void> {
    const { ctx } = this;
    const { tab } = ctx;
    const settleMs = this.reporting.settleMs || SETTLE_MS;
    const within = (ms: number): number => performance.now() + Math.min(ms, ctx.timeLeft - REPORT_MS);
    const loadDeadline = within(this.reporting.loadMs || LOAD_MS);
    let deadline = within(Math.max(settleMs, 0));
    let commits = this.commits.get(0) ?? 0;
    for (let round = 0; round < 200 && !tab.isBlocked && !this.isUnresponsive && ctx.timeLeft > 0; round++) {
      if (!(await ctx.until(() => !this.isNavigating, loadDeadline - performance.now()))) break;
      if (tab.commitsOf(TOP) !== commits) {
        commits = tab.commitsOf(TOP);
        this.frame = TOP;
        if (settleMs < 0 || tab.loadError) break;
        deadline = Math.max(deadline, Math.min(within(settleMs), loadDeadline + SETTLE_MS));
      }
      const isSettled = await this.settlePage(Math.max(0, deadline - performance.now()), confirm && round === 0);
      if (!isSettled || this.isNavigating) continue;
      const justEnded = this.traffic.caused().some((exchange) => (exchange.endedAt ?? 0) > performance.now() - 10);
      const pendingUntil =
        settleMs < 0 ? (tab.expected.get('navigation') ?? 0) : Math.min(this.pendingUntil(), deadline);
      if (pendingUntil <= performance.now() && (!justEnded || deadline <= performance.now())) break;
      await ctx.until(() => this.isNavigating || !this.pendingUntil(), pendingUntil - performance.now());
    }
    if (this.hasLoaded(TOP)) this.frame = TOP;
  }

  private busy(): string[] {
    const { tab } = this.ctx;
    const load = tab.loading.get(0) ?? tab.loading.get(this.frame.id);
    if (load && this.isNavigating) return [this.ctx.allows(load.url) ? `loading ${load.url}` : 'loading a page'];
    if (this.isUnresponsive) return ['a script that blocks the page'];
    if ((this.reporting.settleMs ?? 0) < 0) return [];
    const open = this.traffic.open(this.isPageBusy);
    return open.length === 0 && this.isPageBusy ? ["the page's timers"] : open;
  }

  /** What went wrong, or is unfinished. */
  troubles(): Partial<Report> {
    const { tab } = this.ctx;
    const thrown = tab.console.entries.filter(
      (entry) => entry.isUncaught && entry.at >= this.startedOn && this.ctx.allows(entry.origin),
    );
    return {
      busy: tab.isBlocked ? [] : this.busy(),
      failedRequests: this.traffic.failures(),
      pageErrors: [...new Set(thrown.map((entry) => entry.text))].slice(0, 3),
    };
  }
}
