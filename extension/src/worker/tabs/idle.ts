// Lets go of a tab that is no longer worked in.
import { stopPageScripts } from '../frames/call-page';
import type { TabState } from './tab-state';

/** A background tab that draws at full rate costs CPU, so that stops well before the debugger goes. */
const FULL_RATE_MS = 15_000;

export function detachWhenIdle(tab: TabState, idleMs: number): void {
  tab.idleTimers.forEach(clearTimeout);
  const rest = (): void => {
    // After a detach, a dialog can no longer be answered, and the tab hangs.
    if (tab.dialog || tab.isShown) {
      detachWhenIdle(tab, idleMs);
      return;
    }
    stopPageScripts(tab);
    tab.watchedFrames.clear();
    void tab.debugger.detach();
  };
  tab.idleTimers = [
    setTimeout(() => tab.debugger.stopScreencast(), FULL_RATE_MS),
    setTimeout(rest, Math.max(idleMs, 100)),
  ];
}
