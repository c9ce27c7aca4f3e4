// What the worker knows about one tab that an agent has used, beyond any single action.
import type { Change, Dialog, Scope } from '../../shared/protocol';
import { ActionState } from '../actions/action-state';
import { Debugger } from '../cdp/debugger';
import { Interception } from '../cdp/interception';
import type { Frame } from '../frames/frame';
import type { FramePort } from '../frames/frame-port';
import { NetworkLog } from '../network/network-log';
import { Signal } from '../signal';
import { WriteGuard } from '../writes/write-guard';
import { ConsoleLog } from './console-log';

export interface TrackedDownload {
  url: string;
  name: string;
  noticedAt: number;
  /** True if this is only the URL of a new tab, which may turn out to be a page. */
  isGuess?: boolean;
  /** The id in chrome.downloads, once it has been found there. */
  id?: number;
  reportedState?: string;
}

export interface Load {
  url: string;
  isCommitted: boolean;
  startedAt: number;
}

export interface Handover {
  /** The question that asks for it, once the daemon has told of that. */
  approvalId?: string;
  /** True from when the user first has the tab in front. No agent can read or use it from then on. */
  isWithUser: boolean;
}

export class TabState {
  /** Fires after each event that changes this state. */
  readonly changed = new Signal();
  readonly debugger: Debugger;
  readonly interception: Interception;
  readonly network = new NetworkLog();
  readonly writes: WriteGuard = new WriteGuard(this);
  readonly console = new ConsoleLog();
  /** The last call's scope, which says who gets this tab's events, and under which site rules. */
  scope?: Scope;

  /** The top page's address as of the last call or navigation, which says whose secrets to mask. */
  address = '';
  dialog?: Dialog & { url: string };
  /** True while the agent leaves a page that the site rules refuse, whose dialogs are then closed at once. */
  isLeavingRefusedPage = false;
  isClosed = false;
  isCrashed = false;
  /** The caller from which the user took the tab back. */
  takenFrom?: string;
  /** Set for a tab that a page opened, and which may therefore close itself. */
  opener?: TabState;
  /** Set while the tab loads its launch page, to the headers that the page is served with. */
  launchPolicies?: [name: string, value: string][];
  /** Set while the user is asked to take the tab over. */
  handover?: Handover;
  /** True if the last handover ended because the login had gone. */
  hasLoginGone = false;
  /** True when the agent has typed into this document, so that closing it could lose something. */
  hasDraft = false;
  /** Set when the page has led to another program's address. The browser may then ask the user whether to open it. */
  programPrompt?: { since: number; isOpen?: boolean };

  /** The frames that are loading a document, by frame id. */
  readonly loading = new Map<number, Load>();
  /** The load that the agent asked for, until the browser answers. A document that comes sooner is an earlier load's. */
  requestedLoad?: Load;
  /** How many documents each frame has had. */
  readonly commits = new Map<number, number>();
  loadError?: { url: string; error: string };
  /** False once the top document is known not to have come from the back-forward cache. */
  mayBeRestored = true;
  /** The top frame's commit count at the last report. */
  reportedCommits?: number;
  /** True when a dialog kept a new page's snapshot out of a report, so that the next report must have it. */
  hasUnreportedPage = false;

  /** Pending while the page script is being injected into a new top document. */
  injecting?: Promise<unknown>;
  /** The ports to the frames' page scripts, by frame id. */
  readonly ports = new Map<number, FramePort>();
  /** Child frames by document id. */
  readonly frames = new Map<string, Frame>();
  /** The child frames that the caller has seen, whose changes are therefore reported. */
  readonly watchedFrames = new Map<number, Frame>();
  /** For each child frame, its count of documents when the caller was last told of it. */
  readonly reportedFrameCommits = new Map<number, number>();
  /** The frames of the targets that were resolved lately. */
  readonly frameByRef = new Map<string, Frame>();

  /** Late changes that a failed action had already collected. */
  unreportedChanges: Change[] = [];
  /** Opened by the page, and not yet reported. */
  newTabs: number[] = [];
  /** Why a tab that the page asked for was not opened, until that is reported. */
  newTabWarning?: string;
  downloads: TrackedDownload[] = [];

  /** The running action, or else the last one. Before the first, it is one that never ran. */
  action = new ActionState({}, this.commits, this.network);
  /** The action that ended at a held write. */
  interruptedAction?: ActionState;
  runningCalls = 0;
  idleTimers: ReturnType<typeof setTimeout>[] = [];

  constructor(readonly tabId: number) {
    this.debugger = new Debugger(tabId);
    this.interception = new Interception(this.debugger);
  }

  commitsOf(frame: Frame): number {
    return this.commits.get(frame.id) ?? 0;
  }

  /** The child frames that have finished loading a document of which the caller has not been told, with their counts. */
  unreportedFrames(): [id: number, commits: number][] {
    return [...this.commits].filter(
      ([id, count]) => id !== 0 && !this.loading.has(id) && this.reportedFrameCommits.get(id) !== count,
    );
  }

  /** Closes the port to one frame or, for the top frame, to all of them. */
  closePorts(frameId: number): void {
    for (const [id, port] of this.ports) {
      if (frameId !== 0 && id !== frameId) continue;
      port.close();
      this.ports.delete(id);
    }
  }

  /** A popup often shares its opener's process, and its dialog then blocks both. */
  get popupWithDialog(): TabState | undefined {
    return tabStates.values().find((other) => other.dialog && other.opener === this);
  }

  /** True when nothing more can be asked of the page. */
  get isBlocked(): boolean {
    return this.dialog !== undefined || this.isClosed || this.isCrashed || this.isTakenBack;
  }

  /** True if the last call came from the caller that has lost the tab. */
  get isTakenBack(): boolean {
    return this.takenFrom !== undefined && this.takenFrom === this.scope?.caller;
  }
}

export const tabStates = new Map<number, TabState>();

export function tabStateOf(tabId: number): TabState {
  const tab = tabStates.get(tabId) ?? new TabState(tabId);
  tabStates.set(tabId, tab);
  return tab;
}
