// Stops the screencast, the page scripts and the debugger in a tab that the agent has not used for a while.
import { stopPageScripts } from '../frames/call-page';
import { ignore } from '../signal';
import { leaveGroupIfAllIdle } from './resting';
import type { TabState } from './tab-state';

/** A background tab that draws at full rate costs CPU, so the screencast stops well before the debugger detaches. */
const FULL_RATE_MS = 15_000;

export function detachWhenIdle(tab: TabState, idleMs: number): void {
  tab.idleTimers.forEach(clearTimeout);
  const detach = (): void => {
    // After a detach, a dialog can no longer be answered, and the tab hangs. A held write would be lost.
    if (tab.dialog || tab.handover || tab.writes.waiting.size > 0) {
      detachWhenIdle(tab, idleMs);
      return;
    }
    stopPageScripts(tab);
    tab.watchedFrames.clear();
    void tab.writes
      .becameIdle()
      .then(() => (tab.runningCalls === 0 ? tab.debugger.detach() : undefined))
      .then(leaveGroupIfAllIdle)
      .catch(ignore);
  };
  tab.idleTimers = [
    setTimeout(() => tab.debugger.screencast.stop(), FULL_RATE_MS),
    setTimeout(detach, Math.max(idleMs, 100)),
  ];
}
