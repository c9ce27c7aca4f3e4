// Lets go of a tab that is no longer worked in.
import { restPage } from '../frames/call-page';
import type { Session } from './tab-state';

/** A background tab that draws at full rate costs CPU, so that stops well before the debugger goes. */
const FULL_RATE_MS = 15_000;

export function restLater(session: Session, idleMs: number): void {
  session.idleTimers.forEach(clearTimeout);
  const rest = (): void => {
    // After a detach, a dialog can no longer be answered, and the tab hangs.
    if (session.dialog || session.isShown) {
      restLater(session, idleMs);
      return;
    }
    restPage(session);
    session.watched.clear();
    void session.debugger.detach();
  };
  session.idleTimers = [
    setTimeout(() => session.debugger.stopCasting(), FULL_RATE_MS),
    setTimeout(rest, Math.max(idleMs, 100)),
  ];
}
