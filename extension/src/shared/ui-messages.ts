// The messages between the worker and the extension's own pages.

import type { Command, Panel, PanelClient } from './protocol';

export interface LinkState {
  /** 'stopped': no daemon runs. 'unreachable': the browser cannot start the native host. */
  phase: 'connecting' | 'connected' | 'stopped' | 'unreachable' | 'refused';
  detail?: string;
  /** True for a profile that was paired by code, and so cannot start the daemon. */
  paired?: boolean;
}

export interface CallerTabs {
  caller: string;
  /** The tabs that the caller opened or was given, oldest first. */
  tabs: number[];
}

/** Everything that a page shows. The worker sends it whole after each change. */
export interface View {
  link: LinkState;
  /** Absent while there is no link. */
  panel?: Panel;
  owners: CallerTabs[];
}

export type UiRequest =
  { command: Command } | { pair: string } | { give: number; to: PanelClient } | { start: true } | { review: true };

export interface UiMessage {
  id: number;
  request: UiRequest;
}

export interface UiReply {
  id: number;
  error?: string;
  picture?: string;
}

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

export function siteOf(url: string): string {
  return URL.parse(url)?.host || url;
}
