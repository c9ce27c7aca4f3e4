// The state of the link to the daemon, as the popup and the badge show it.
import type { LinkState } from '../../shared/ui-messages';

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
