// The user takes a tab back from an agent. This needs no daemon.
import { NoticeWritesGone, type WritesGone } from '../../shared/protocol';
import { notify } from '../link/link';
import { ignore } from '../signal';
import { putBack } from './given-tabs';
import { detachWhenIdle } from './idle';
import { ownerOfTab, takeTabFrom } from './owners';
import { tabStates } from './tab-state';

/** tellDaemon ends the caller's questions about the tab. */
export async function takeBack(tabId: number, tellDaemon: (caller: string) => Promise<unknown>): Promise<void> {
  const owner = await ownerOfTab(tabId);
  if (!owner) return;
  const place = owner.given?.[tabId];
  const state = tabStates.get(tabId);
  if (state) {
    state.takenFrom = owner.caller;
    state.writes.dropUnsent();
    state.writes.leaveToUser();
    state.changed.fire();
    if (state.runningCalls === 0) detachWhenIdle(state, 0);
  } else {
    // An attachment outlives the worker that made it.
    chrome.debugger.detach({ tabId }).catch(ignore);
  }
  await Promise.all([takeTabFrom(owner, tabId), tellDaemon(owner.caller), putBack(tabId, place).catch(ignore)]);
  // Only now, or the daemon would first hear that the page was left.
  notify(NoticeWritesGone, { tab: tabId, isClosed: true } satisfies WritesGone);
  chrome.tabs.update(tabId, { autoDiscardable: true }).catch(ignore);
}
