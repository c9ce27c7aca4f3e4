// The messages between the worker and the extension's own pages.

import { type Approval, AskHandover, type Command, type Obeyed, type Panel, type PanelClient } from './protocol';

export interface LinkState {
  /** 'stopped': no daemon runs. 'unreachable': the browser cannot start the native host. */
  phase: 'connecting' | 'connected' | 'stopped' | 'unreachable' | 'refused';
  detail?: string;
  /** True for a profile that was paired by code, and so cannot start the daemon. */
  paired?: boolean;
}

export interface CallerTabs {
  caller: string;
  client: string;
  /** The tabs that the caller opened or was given, oldest first. */
  tabs: number[];
  /** The tab that the caller's next call goes to. It may be one of the user's tabs, which the caller only reads. */
  current?: number;
}

/** Everything that a page shows. The worker sends it whole after each change. */
export interface View {
  link: LinkState;
  /** Absent while there is no link. */
  panel?: Panel;
  owners: CallerTabs[];
  /** True while the debugger is attached to a tab, and so the browser shows its bar in every window. */
  hasDebuggingBar?: boolean;
}

export type UiRequest =
  | { command: Command }
  | { pair: string }
  | { give: number; to: PanelClient }
  | { takeBack: number }
  /** Asks for a picture of a tab. Unless it is the first, none comes for a tab that is at rest. */
  | { frameOf: number; isFirst: boolean }
  /** The side panel says whether it is out of sight, when it counts as closed. */
  | { hidden: boolean }
  | { start: true }
  | { review: true }
  | { goTo: number };

export interface UiMessage {
  id: number;
  request: UiRequest;
}

export type UiReply = Obeyed;

export interface UiUpdate {
  view?: View;
  reply?: UiReply;
}

export interface Summary {
  status: 'waiting' | 'away' | 'paused' | 'asking' | 'recording' | 'working' | 'idle';
  headline: string;
}

export function summarise(link: LinkState, panel: Panel | undefined): Summary {
  if (link.phase === 'stopped') return { status: 'away', headline: 'Not running' };
  if (link.phase === 'unreachable' || link.phase === 'refused') return { status: 'away', headline: 'Not connected' };
  if (!panel) return { status: 'waiting', headline: 'Connecting…' };
  if (panel.paused) return { status: 'paused', headline: 'Paused' };
  if (panel.approvals.length > 0) return { status: 'asking', headline: 'Needs you' };
  if (panel.recording && !panel.recording.result) return { status: 'recording', headline: 'Recording' };
  return panel.working ? { status: 'working', headline: 'Working' } : { status: 'idle', headline: 'Connected' };
}

export const PAUSED_BY_CANCEL =
  "You pressed Cancel on Chrome's debugging bar, which pauses every agent. Press Resume to let them work again.";

export function whoAsks({ client, kind }: Approval): string {
  return `${client} ${kind === AskHandover ? 'needs your help' : 'asks for approval'}`;
}

export function siteOf(url: string): string {
  return URL.parse(url)?.host || url;
}

export const APPROVAL_WINDOW = { width: 460, height: 720 };

/** The one message that the worker takes from a web page's tab: the user has pressed Done there. */
export const HANDOVER_DONE = 'handover done';
