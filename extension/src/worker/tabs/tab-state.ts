// What the worker knows about one tab that an agent has touched.
import type { Dialog, Scope } from '../../shared/protocol';
import { Debugger } from '../cdp/debugger';
import type { FramePort } from '../frames/frame-port';
import { NetworkLog } from '../network/network-log';
import { Signal } from '../signal';
import { ConsoleLog } from './console-log';
import type { KnownDownload } from './downloads';

export interface Frame {
  id: number;
  parent?: Frame;
  /** The ref of the frame's element in its parent. */
  host?: string;
}

export const TOP: Frame = { id: 0 };

/** Something that the page has announced, and the browser has yet to start. */
export type Expected = 'navigation' | 'tab' | 'download';

export class TabState {
  readonly changed = new Signal();
  readonly debugger: Debugger;
  readonly network = new NetworkLog();
  readonly console = new ConsoleLog();
  /** The last request's scope: whose events these are, and under which rules. */
  scope?: Scope;

  dialog?: Dialog & { url: string; defaultPrompt?: string };
  /** Resolves once the page script holds the input whose file chooser is open. */
  chooser?: Promise<unknown>;
  chooserCount = 0;
  dragData?: object;
  /** True when a dialog stopped a new page before the caller had seen it. */
  hasUnreportedPage = false;
  isClosed = false;
  isCrashed = false;
  /** Set for a tab that a page opened, and which may therefore close itself. */
  opener?: TabState;
  /** True while the user has been handed the tab. */
  isShown = false;
  /** True when the agent has typed into this document, so that closing it could lose something. */
  hasDraft = false;

  /** The frames that are loading a document, and whether it has arrived. */
  readonly loading = new Map<number, { url: string; isCommitted: boolean; startedAt: number }>();
  /** How many documents each frame has had. */
  readonly commits = new Map<number, number>();
  loadError?: { url: string; error: string };
  /** The top frame's commit count when the caller last heard from this tab. */
  reportedCommits?: number;
  readonly expected = new Map<Expected, number>();

  /** The page script on its way into a new top document. */
  injecting?: Promise<unknown>;
  /** The lines to the frames' page scripts, by frame id. */
  readonly ports = new Map<number, FramePort>();
  /** Child frames by document id. */
  readonly frames = new Map<string, Frame>();
  /** The child frames that the caller has seen, whose changes are therefore reported. */
  readonly watchedFrames = new Map<number, Frame>();
  actedIn: Frame = TOP;
  frameByRef = new Map<string, Frame>();

  /** Opened by the page, and not yet told to the caller. */
  newTabs: number[] = [];
  downloads: KnownDownload[] = [];
  /** Where the user was when the last action began. */
  front?: Promise<{ tabId?: number; windowId?: number; wasFocused: boolean }>;

  isActing = false;
  actedAt = Number.NEGATIVE_INFINITY;
  runningCalls = 0;
  idleTimers: ReturnType<typeof setTimeout>[] = [];

  constructor(readonly tabId: number) {
    this.debugger = new Debugger(tabId);
  }

  commitsOf(frame: Frame): number {
    return this.commits.get(frame.id) ?? 0;
  }

  /** Closes the line to one frame. The top frame takes all the others with it. */
  closePorts(frameId: number): void {
    for (const [id, port] of this.ports) {
      if (frameId !== 0 && id !== frameId) continue;
      port.close();
      this.ports.delete(id);
    }
  }

  expect(what: Expected, ms: number): void {
    this.expected.set(what, performance.now() + ms);
  }

  /** A popup often shares its opener's process, and its dialog then blocks both. */
  get popupWithDialog(): TabState | undefined {
    return tabStates.values().find((other) => other.dialog && other.opener === this);
  }

  /** True when nothing more can be asked of the page. */
  get isBlocked(): boolean {
    return this.dialog !== undefined || this.isClosed || this.isCrashed;
  }
}

export const tabStates = new Map<number, TabState>();

export function tabStateOf(tabId: number): TabState {
  const tab = tabStates.get(tabId) ?? new TabState(tabId);
  tabStates.set(tabId, tab);
  return tab;
}
