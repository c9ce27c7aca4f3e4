// Everything that the worker knows about one action, from its start to its report. Navigations and waits are
// actions too. A tab keeps its last action's state, because popups and dialogs can follow after the report.
import type { Protocol } from 'devtools-protocol';
import type { Action, PageReport } from '../../shared/protocol';
import { type Frame, TOP } from '../frames/frame';
import { RequestAttribution } from '../network/attribution';
import type { NetworkLog } from '../network/network-log';
import type { UserFocus } from '../tabs/user-focus';

/** Something that the page has asked for, and the browser has yet to start. */
type Expected = 'navigation' | 'tab' | 'download';

let lastId = 0;

export class ActionState {
  readonly id = ++lastId;
  isRunning = false;
  /** These two are from performance.now(). */
  readonly startedAt = performance.now();
  endedAt = Number.NEGATIVE_INFINITY;
  /** From Date.now(), to compare with the browser's timestamps. */
  readonly startedOn = Date.now();

  /** The frame that is acted in, settled and reported on. After a navigation it is the top frame. */
  frame = TOP;
  /** Where the tab's last input went. Answering a dialog and observing continue in that frame. */
  inputFrame = TOP;
  /** Where the user was at the start, to return them there if the page opens a tab. */
  userFocus?: Promise<UserFocus | undefined>;

  /** The parts of the report that are known so far. */
  readonly report: Partial<PageReport> = {};
  requests: RequestAttribution;
  /** What settling still waits for, and until when. */
  readonly expected = new Map<Expected, number>();
  /** Resolves once the page script has the input whose file chooser the action opened. */
  fileInputPassed?: Promise<unknown>;
  /** Set once the page has started a native drag. */
  dragData?: Protocol.Input.DragData;

  /** True once a write that the input caused is held. The action then ends, and goes on if the user approves. */
  isHeld = false;
  /** Resolves when the input has been sent in full, which may be after such an end. */
  unfinishedInput?: Promise<void>;

  /** What settling learned from the page. */
  readonly page = {
    /** True once the page has answered after the input. */
    hasAnswered: false,
    isUnresponsive: false,
    isBusy: false,
    hasLongTimer: false,
    hasNewElements: false,
    hasPrinted: false,
  };

  private readonly commitsAtStart: ReadonlyMap<number, number>;

  /** commits is the tab's live count of documents, by frame id. */
  constructor(
    readonly request: Partial<Action>,
    private readonly commits: ReadonlyMap<number, number>,
    network: NetworkLog,
  ) {
    this.commitsAtStart = new Map(commits);
    this.requests = new RequestAttribution(network, () => this.hasLoaded(TOP));
  }

  /** How many documents a frame has loaded since the action began. */
  loadsOf({ id }: Frame): number {
    return (this.commits.get(id) ?? 0) - (this.commitsAtStart.get(id) ?? 0);
  }

  hasLoaded(frame: Frame): boolean {
    return this.loadsOf(frame) !== 0;
  }

  expect(what: Expected, ms: number): void {
    this.expected.set(what, performance.now() + ms);
  }
}
