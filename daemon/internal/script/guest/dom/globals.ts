// Gives a function the page's globals while it runs.
import { type Reader, WINDOW } from './reader';
import { NO_WRITES } from './refusals';

type Timer = (run: (...args: unknown[]) => unknown, ...rest: unknown[]) => unknown;

/** The views whose functions have not ended. The globals are those of the last. */
let running: Reader[] = [];
let restore = (): void => {};

function bringForward(reader: Reader): void {
  running = [...running.filter((other) => other !== reader), reader];
}

/** A function that waits must see the page as it is afterwards, and its own frame's globals. */
function resuming(timer: Timer): Timer {
  return (run, ...rest) => {
    const reader = running.at(-1);
    const resume = (...args: unknown[]): unknown => {
      if (reader && running.includes(reader)) {
        reader.forget();
        bringForward(reader);
      }
      return run(...args);
    };
    return timer(resume, ...rest);
  };
}

/**
 * Every name that the sandbox lacks is looked up on the window. So a page's own global is refused by name,
 * even under typeof, where it would otherwise seem not to exist.
 */
function install(): void {
  const inherited = Object.getPrototypeOf(globalThis);
  const timers = { setTimeout, setInterval };
  const fallback = new Proxy(inherited, {
    ...NO_WRITES,
    has: () => true,
    get: (target, name) => Reflect.get(name in target ? target : (running.at(-1)?.object(WINDOW) ?? target), name),
  });
  Object.setPrototypeOf(globalThis, fallback);
  // An assignment to a bare name does not reach the fallback.
  Object.defineProperty(globalThis, 'location', {
    configurable: true,
    get: () => running.at(-1)?.read(WINDOW, 'location'),
    set: () => NO_WRITES.set(globalThis, 'location'),
  });
  Object.assign(globalThis, { setTimeout: resuming(setTimeout as Timer), setInterval: resuming(setInterval as Timer) });
  restore = () => {
    Object.setPrototypeOf(globalThis, inherited);
    Reflect.deleteProperty(globalThis, 'location');
    Object.assign(globalThis, timers);
  };
}

export function enter(reader: Reader): void {
  if (running.length === 0) install();
  bringForward(reader);
}

export function leave(reader: Reader): void {
  running = running.filter((other) => other !== reader);
  if (running.length === 0) restore();
}
