// One write on its way from its first pause until it is sent or dropped.
import type { WriteCause, WriteFate } from '../../shared/protocol';
import type { Debugger } from '../cdp/debugger';
import { drop, type PausedRequest, park, sendOn, unpark } from '../cdp/paused-requests';

/** A paused request does not fail closed, so it is parked if its verdict takes longer than this. */
const VERDICT_MS = 500;
/** One that cannot be parked is dropped after this. */
const LAST_VERDICT_MS = 3000;
/** A page that asked not to follow redirects never repeats the request. */
const REPEAT_MS = 2000;

type Stage = 'paused' | 'parking' | 'parked' | 'unparking' | 'sent' | 'dropped';

export class WaitingWrite {
  readonly id = crypto.randomUUID();
  stage: Stage = 'paused';
  /** Absent until the daemon has answered. */
  fate?: WriteFate;
  private parked?: PausedRequest;
  private timer: ReturnType<typeof setTimeout>;

  constructor(
    private readonly cdp: Debugger,
    readonly paused: PausedRequest,
    readonly cause: WriteCause,
    private readonly canPark: boolean,
    private readonly onChange: () => void,
  ) {
    this.timer = setTimeout(() => this.park(), canPark ? VERDICT_MS : LAST_VERDICT_MS);
  }

  get hasEnded(): boolean {
    return this.stage === 'sent' || this.stage === 'dropped';
  }

  decide(fate: WriteFate): void {
    this.fate = fate;
    this.advance();
  }

  /** Takes a later pause of the same request. Returns false for any other. */
  accept(again: PausedRequest, isParked: boolean): boolean {
    const { requestId, networkId, request } = this.paused;
    if (isParked && this.stage === 'parking' && again.requestId === requestId) {
      this.parked = again;
      this.enter('parked');
      this.advance();
      return true;
    }
    const isRepeat =
      again.redirectedRequestId === requestId || (networkId !== undefined && again.networkId === networkId);
    if (isParked || this.stage !== 'unparking' || !isRepeat) return false;
    if (again.request.url !== request.url || again.request.method !== request.method) return false;
    sendOn(this.cdp, again);
    this.enter('sent');
    return true;
  }

  /** For when the browser has ended the request: the page gave it up, or the debugger is gone. */
  lose(): void {
    if (!this.hasEnded) this.enter('dropped');
  }

  private enter(stage: Stage): void {
    clearTimeout(this.timer);
    this.stage = stage;
    this.onChange();
  }

  private park(): void {
    if (!this.canPark) {
      this.drop(this.paused);
      return;
    }
    this.enter('parking');
    park(this.cdp, this.paused).catch(() => this.drop(this.paused));
  }

  private drop(request: PausedRequest): void {
    void drop(this.cdp, request);
    this.enter('dropped');
  }

  private advance(): void {
    const { fate, stage, parked } = this;
    if (stage === 'paused' && fate === 'send') {
      sendOn(this.cdp, this.paused);
      this.enter('sent');
    } else if (stage === 'paused' && fate === 'hold') {
      this.park();
    } else if ((stage === 'paused' || stage === 'parked') && fate === 'drop') {
      this.drop(parked ?? this.paused);
    } else if (stage === 'parked' && parked && fate === 'send') {
      this.enter('unparking');
      this.timer = setTimeout(() => this.lose(), REPEAT_MS);
      unpark(this.cdp, parked, this.paused.request).catch(() => this.lose());
    } else {
      this.onChange();
    }
  }
}
