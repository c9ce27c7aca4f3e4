// Keeps the writes of an agent's tab in the browser until the daemon has judged them.
import {
  NoticeWrite,
  NoticeWritesGone,
  type Scope,
  type Write,
  type WriteCause,
  type WriteFate,
  type WritesGone,
} from '../../shared/protocol';
import { isUnder } from '../../shared/sites';
import type { Debugger } from '../cdp/debugger';
import { drop, isParked, type PausedRequest, sendOn, startPausing, stopPausing } from '../cdp/paused-requests';
import { notify } from '../link/link';
import { maskSecrets } from '../masking';
import type { NetworkLog } from '../network/network-log';
import { ignore, type Signal } from '../signal';
import { type Blocked, blockWrites, unblockWrites } from './block-rules';
import { factsOf, isPoll, isWrite } from './facts';
import { hasUserInput } from './user-input';
import { WaitingWrite } from './waiting-write';

/** How long after its report an input still counts as the cause of a write. Pages delay one to offer Undo. */
const LATE_MS = 15_000;
/** An input's events reach the page a moment before or after its action ends. */
const INPUT_MARGIN_MS = 50;
/** How long a check of the debugger's access holds. */
const ACCESS_CHECK_MS = 25;

/** The part of a tab's state that its guard uses. */
interface GuardedTab {
  readonly tabId: number;
  readonly address: string;
  readonly debugger: Debugger;
  readonly network: NetworkLog;
  readonly changed: Signal;
  readonly scope?: Scope;
  readonly handover?: { readonly isWithUser: boolean };
  readonly isClosed: boolean;
  readonly action: { readonly isRunning: boolean; isHeld: boolean };
}

export class WriteGuard {
  /** The writes that wait for a verdict or are held, by id. */
  readonly waiting = new Map<string, WaitingWrite>();
  /** The network ids of the requests that were held or dropped, and have not been sent. */
  readonly unsent = new Set<string>();
  /** The tab's open WebSockets, and how many messages they have sent. */
  readonly sockets = new Set<string>();
  socketMessages = 0;
  /** The index in the network log from which writes have yet to be reported. */
  reportedUpTo = 0;

  /** By DevTools session: resolves once its requests pause. The tab's own session is ''. */
  private readonly pausing = new Map<string, Promise<unknown>>();
  private attachCount = 0;
  private accessCheck = { at: Number.NEGATIVE_INFINITY, done: Promise.resolve() };
  /** The sessions in which the parking path fails. */
  private readonly parkingSessions = new Set<string>();
  /** The latest input in this document. It has no end while its action runs. Times are from Date.now(). */
  private input?: { endedOn?: number };
  /** Whether the agent is giving input, in whatever document, and when it last stopped. */
  private isActing = false;
  private agentLeftOn = 0;
  private lateTimer?: ReturnType<typeof setTimeout>;
  /** True from the user's own input in the tab until the agent's next. */
  private isWithUser = false;
  /** True once this document has made a write that was held. Losing the debugger must not let that one through. */
  private isSuspect = false;
  /** Rules outlive the worker, so a tab that is new to it may be blocked. */
  private mayBeBlocked = true;

  constructor(private readonly tab: GuardedTab) {}

  get cause(): WriteCause {
    if (!this.input) return 'page';
    if (this.input.endedOn === undefined) return 'input';
    return Date.now() - this.input.endedOn < LATE_MS ? 'late' : 'page';
  }

  /** The browser can pause a request, and its action can end, before the page tells of the request's start. */
  causeOf(networkId: string): WriteCause {
    return this.waiting.values().find((write) => write.paused.networkId === networkId)?.cause ?? this.cause;
  }

  get hasUndecided(): boolean {
    return this.waiting.values().some((write) => write.fate !== 'hold' || write.stage === 'parking');
  }

  /** The hosts that get no write without a verdict, whenever it is made. */
  get strictHosts(): Blocked | undefined {
    const { strict, readOnly } = this.tab.scope?.writes ?? {};
    return strict ? 'all' : readOnly?.length ? readOnly : undefined;
  }

  private get isLeftAlone(): boolean {
    return this.isWithUser || this.tab.handover?.isWithUser === true;
  }

  /**
   * Starts to pause requests, if the rules want it now or for a coming input. With no debugger it blocks what the strict
   * rules cover. Resolves to how the tab's writes are guarded.
   */
  async prepare(forInput: boolean): Promise<'paused' | 'blocked' | 'partly_blocked' | 'unguarded' | 'unwanted'> {
    if (forInput) this.isWithUser = false;
    const isWanted = this.strictHosts || (this.tab.scope?.writes?.judged && (forInput || this.cause !== 'page'));
    if (!isWanted || this.isLeftAlone) {
      this.stopIfUnwanted();
      await this.unblock();
      return 'unwanted';
    }
    if (!this.strictHosts) this.stopLater();
    const { debugger: cdp } = this.tab;
    // An input prepares twice within a moment: as its target is resolved, and as it is sent.
    if (performance.now() - this.accessCheck.at > ACCESS_CHECK_MS)
      this.accessCheck = { at: performance.now(), done: this.checkAccess() };
    await this.accessCheck.done;
    // A cross-site frame that hangs must not stop the work in the rest of the page.
    const frames = Promise.allSettled([...cdp.frameSessions].map((sessionId) => this.pause(sessionId)));
    const isPausing = cdp.isAttached && (await this.pause('').then(() => true, ignore));
    if (!isPausing) {
      const hosts = await this.block();
      return hosts === 'all' ? 'blocked' : hosts ? 'partly_blocked' : 'unguarded';
    }
    if (cdp.frameSessions.size > 0) await Promise.race([frames, new Promise((resolve) => setTimeout(resolve, 500))]);
    await this.unblock();
    return 'paused';
  }

  private pause(sessionId: string): Promise<unknown> {
    // Each attachment starts with nothing paused.
    const { attachCount } = this.tab.debugger;
    if (this.attachCount !== attachCount) for (const kept of [this.pausing, this.parkingSessions]) kept.clear();
    this.attachCount = attachCount;
    let started = this.pausing.get(sessionId);
    if (!started) {
      started = startPausing(this.tab.debugger, sessionId || undefined).then((canPark) => {
        if (canPark) this.parkingSessions.add(sessionId);
      });
      this.pausing.set(sessionId, started);
      started.catch(() => this.pausing.get(sessionId) === started && this.pausing.delete(sessionId));
    }
    return started;
  }

  private async block(): Promise<Blocked | undefined> {
    const hosts = this.isSuspect && this.tab.scope?.writes?.judged ? 'all' : this.strictHosts;
    if (!hosts || this.isLeftAlone) return undefined;
    this.mayBeBlocked = true;
    await blockWrites(this.tab.tabId, hosts);
    return hosts;
  }

  /**
   * While requests pause, another extension's frame can leave the debugger attached, with every command refused and no
   * event to say so. Detaching then frees the page, unless that would send a paused write.
   */
  private async checkAccess(): Promise<void> {
    const { debugger: cdp } = this.tab;
    const hasPausedWrite = (): boolean => this.waiting.values().some((write) => write.stage === 'paused');
    const hadPausedWrite = hasPausedWrite();
    if (this.pausing.size === 0 || !(await cdp.isShutOut())) return;
    await this.block();
    if (hadPausedWrite || hasPausedWrite()) cdp.markDetached();
    else await cdp.detach();
    this.debuggerLost();
  }

  async unblock(): Promise<void> {
    if (!this.mayBeBlocked) return;
    this.mayBeBlocked = false;
    await unblockWrites(this.tab.tabId);
  }

  private stopLater(): void {
    clearTimeout(this.lateTimer);
    this.lateTimer = setTimeout(() => this.stopIfUnwanted(), LATE_MS + 100);
  }

  private stopIfUnwanted(): void {
    const isWanted =
      !this.isLeftAlone && (this.strictHosts || (this.tab.scope?.writes?.judged && this.cause !== 'page'));
    if (isWanted || this.waiting.size > 0 || this.pausing.size === 0) return;
    this.pausing.clear();
    stopPausing(this.tab.debugger);
  }

  inputStarted(): void {
    this.input = {};
    this.isActing = true;
  }

  actionEnded(): void {
    if (this.isActing) this.agentLeftOn = Date.now() + INPUT_MARGIN_MS;
    this.isActing = false;
    if (!this.input || this.input.endedOn !== undefined) return;
    this.input.endedOn = Date.now();
    if (this.pausing.size > 0) this.stopLater();
  }

  frameSessionOpened(sessionId: string): void {
    if (this.pausing.size > 0)
      this.pause(sessionId)
        .catch(() => this.checkAccess())
        .catch(ignore);
  }

  frameSessionClosed(sessionId: string): void {
    this.checkAccess().catch(ignore);
    this.pausing.delete(sessionId);
    this.parkingSessions.delete(sessionId);
    for (const write of [...this.waiting.values()]) if (write.paused.sessionId === sessionId) write.lose();
  }

  /** What a new page sends as it loads is its own doing, and outside the strict rules it loads with no pauses. */
  documentReplaced(): void {
    this.input = undefined;
    this.isSuspect = false;
    this.sockets.clear();
    this.dropHeld();
    this.stopIfUnwanted();
  }

  dropHeld(): void {
    const held = [...this.waiting.values()].filter((write) => write.fate === 'hold');
    for (const write of held) write.decide('drop');
    if (held.length > 0)
      notify(NoticeWritesGone, { tab: this.tab.tabId, ids: held.map(({ id }) => id) } satisfies WritesGone);
  }

  /** For when nobody is left to judge or to approve, or the user takes the tab back. */
  dropUnsent(): void {
    for (const write of [...this.waiting.values()]) if (write.fate !== 'send') write.decide('drop');
  }

  debuggerLost(): void {
    this.pausing.clear();
    for (const write of [...this.waiting.values()]) write.lose();
    if (!this.tab.isClosed) this.blockUnlessWithUser().catch(ignore);
  }

  /** A password manager's menu often shuts the debugger out because the user is signing in. */
  private async blockUnlessWithUser(): Promise<void> {
    const isBlocked = await this.block();
    if (isBlocked && !this.isActing && (await hasUserInput(this.tab.tabId, this.agentLeftOn))) this.leaveToUser();
  }

  /** Before the debugger leaves an idle tab. A read-only host stays blocked until the user turns to the tab. */
  async becameIdle(): Promise<void> {
    const readOnly = this.tab.scope?.writes?.readOnly ?? [];
    const isInFront = readOnly.length > 0 && (await chrome.tabs.get(this.tab.tabId).catch(ignore))?.active;
    if (readOnly.length === 0 || isInFront || this.isLeftAlone) return this.unblock();
    this.mayBeBlocked = true;
    await blockWrites(this.tab.tabId, readOnly).catch(ignore);
  }

  /** For a tab that is the user's from now on, or until an agent's next input. */
  leaveToUser(): void {
    this.isWithUser = true;
    void this.unblock();
    this.stopIfUnwanted();
  }

  decide(id: string, fate: WriteFate): void {
    if (fate === 'hold') this.isSuspect = true;
    this.waiting.get(id)?.decide(fate);
  }

  requestFailed(networkId: string): void {
    for (const write of [...this.waiting.values()]) if (write.paused.networkId === networkId) write.lose();
  }

  requestPaused(paused: PausedRequest): void {
    const { debugger: cdp } = this.tab;
    if (this.waiting.values().some((write) => write.accept(paused, isParked(paused)))) return;
    if (isParked(paused)) void drop(cdp, paused);
    else if (this.needsVerdict(paused)) void this.submit(paused);
    else sendOn(cdp, paused, () => this.checkAccess().catch(ignore));
  }

  private needsVerdict({ request }: PausedRequest): boolean {
    if (!isWrite(request.method) || this.isLeftAlone) return false;
    const hosts = this.strictHosts;
    if (hosts === 'all' || (hosts && isUnder(hosts, request.url))) return true;
    return this.tab.scope?.writes?.judged === true && this.cause !== 'page';
  }

  private async submit(paused: PausedRequest): Promise<void> {
    const { tab, cause } = this;
    // A worker's request has no network id, and would really be sent to the parking path.
    const canPark = paused.networkId !== undefined && this.parkingSessions.has(paused.sessionId ?? '');
    const write = new WaitingWrite(tab.debugger, paused, cause, canPark, () => this.changed(write));
    this.waiting.set(write.id, write);
    this.checkAccess().catch(ignore);
    if (!this.isActing && (await hasUserInput(tab.tabId, this.agentLeftOn))) {
      write.decide('send');
      this.leaveToUser();
      return;
    }
    const facts = factsOf(paused.request, paused.resourceType);
    const notice: Write = {
      ...facts,
      url: (maskSecrets({ url: facts.url }, tab.address) as Pick<Write, 'url'>).url,
      id: write.id,
      caller: tab.scope?.caller,
      tab: tab.tabId,
      cause,
      isPoll: isPoll(facts, tab.network),
    };
    if (!notify(NoticeWrite, notice)) write.decide('drop');
  }

  private changed(write: WaitingWrite): void {
    const { networkId } = write.paused;
    if (networkId) this.unsent[write.stage === 'sent' ? 'delete' : 'add'](networkId);
    if (this.unsent.size > 1000) this.unsent.delete(this.unsent.values().next().value ?? '');
    if (write.fate === 'hold' && this.tab.action.isRunning && this.cause === 'input' && write.stage !== 'parking')
      this.tab.action.isHeld = true;
    if (write.hasEnded) {
      this.waiting.delete(write.id);
      if (this.cause === 'page') this.stopIfUnwanted();
    }
    this.tab.changed.fire();
  }
}
