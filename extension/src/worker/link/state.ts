// What the user is told about the link.

export interface LinkState {
  /** 'stopped': no daemon runs. 'unreachable': the browser cannot start the native host. */
  phase: 'connecting' | 'connected' | 'stopped' | 'unreachable' | 'refused';
  detail?: string;
  /** True for a profile that was paired by code, and so cannot start the daemon. */
  paired?: boolean;
}

let state: LinkState = { phase: 'connecting' };
const watchers: (() => void)[] = [];

export function linkState(): LinkState {
  return state;
}

export function setLinkState(next: LinkState): void {
  if (JSON.stringify(next) === JSON.stringify(state)) return;
  state = next;
  for (const watcher of watchers) watcher();
}

export function onLinkState(watcher: () => void): void {
  watchers.push(watcher);
}
