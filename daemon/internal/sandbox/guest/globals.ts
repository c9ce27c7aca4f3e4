// The few globals that scripts take for granted and the interpreter lacks.
import { askNow, describe, type Native } from './host';
import { SimpleSearchParams, SimpleURL } from './url';

declare const native: Native;

function writer(level: string): (...parts: unknown[]) => void {
  return (...parts: unknown[]) => askNow<void>('log', { level, message: parts.map(describe).join(' ') });
}

export const log = { debug: writer('debug'), info: writer('info'), warn: writer('warn'), error: writer('error') };

const timers = new Map<number, () => void>();
let lastTimer = 0;

function timer(repeats: boolean) {
  return (run: (...args: unknown[]) => unknown, milliseconds?: number, ...args: unknown[]): number => {
    const id = ++lastTimer;
    const delay = Math.min(Math.max(Number(milliseconds) || 0, 1), 2 ** 31);
    const schedule = () => timers.set(id, native.after(delay, fire));
    function fire() {
      if (!timers.delete(id)) return;
      if (repeats) schedule();
      try {
        run(...args);
      } catch (error) {
        askNow('fault', `a timer failed: ${describe(error)}`);
      }
    }
    schedule();
    return id;
  };
}

function clearTimer(id: number): void {
  timers.get(id)?.();
  timers.delete(id);
}

Object.assign(globalThis, {
  console: { ...log, log: log.info },
  setTimeout: timer(false),
  setInterval: timer(true),
  clearTimeout: clearTimer,
  clearInterval: clearTimer,
  URL: SimpleURL,
  URLSearchParams: SimpleSearchParams,
});
