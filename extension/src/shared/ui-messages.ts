// What the worker and the extension's pages say to each other.

import type { LinkState } from '../worker/link/state';
import type { Owner } from '../worker/tabs/owners';
import type { Command, Panel, PanelClient } from './protocol';

export interface View {
  link: LinkState;
  /** Absent while there is no link. */
  panel?: Panel;
  owners: Owner[];
}

export type Wish =
  { command: Command } | { pair: string } | { give: number; to: PanelClient } | { start: true } | { review: true };

export interface Ask {
  id: number;
  wish: Wish;
}

export interface Reply {
  id: number;
  error?: string;
  picture?: string;
}

export interface Update {
  view?: View;
  reply?: Reply;
}

export interface Summary {
  mood: 'waiting' | 'away' | 'paused' | 'asking' | 'working' | 'idle';
  headline: string;
}

export function summarise(link: LinkState, panel: Panel | undefined): Summary {
  if (link.phase === 'stopped') return { mood: 'away', headline: 'Not running' };
  if (link.phase === 'unreachable' || link.phase === 'refused') return { mood: 'away', headline: 'Not connected' };
  if (!panel) return { mood: 'waiting', headline: 'Connecting…' };
  if (panel.paused) return { mood: 'paused', headline: 'Paused' };
  if (panel.approvals.length > 0) return { mood: 'asking', headline: 'Needs you' };
  return panel.working ? { mood: 'working', headline: 'Working' } : { mood: 'idle', headline: 'Connected' };
}

export function siteOf(url: string): string {
  return URL.parse(url)?.host || url;
}
