// Talks to the tracker in the page's main world, which counts pending timers and promises.
import type { TrackerCommand, TrackerStatus } from '../../main-world/tracker';

/** The name of the DOM events that carry the messages. The worker sets it with each call. */
export const channel = { name: '' };

/** Returns nothing if no tracker is installed. The answer is a hint that the page could forge. */
export function askTracker(command: TrackerCommand): TrackerStatus | undefined {
  let status: TrackerStatus | undefined;
  const read = (event: Event): void => {
    const numbers = `${(event as CustomEvent).detail}`.split(',').map(Number);
    const [waiting = 0, repeating = 0, finished = 0, printed, seesAll, watchesLayout, later = 0] = numbers;
    const flags = { printed: printed === 1, seesAll: seesAll === 1, watchesLayout: watchesLayout === 1 };
    const [passkeyPrompts = 0, permissionPrompts = 0, deferred = 0, looping = 0, idleMs = 0] = numbers.slice(7);
    status = {
      waiting,
      repeating,
      finished,
      later,
      deferred,
      looping,
      idleMs,
      passkeyPrompts,
      permissionPrompts,
      ...flags,
    };
  };
  addEventListener(`${channel.name}:answer`, read);
  dispatchEvent(new CustomEvent(channel.name, { detail: command }));
  removeEventListener(`${channel.name}:answer`, read);
  return status;
}

/** The browser's own prompt that the page is waiting for, if an action brought it up. */
export function waitingPrompt(): 'passkey' | 'permission' | undefined {
  const status = askTracker('status');
  if (status?.passkeyPrompts) return 'passkey';
  return status?.permissionPrompts ? 'permission' : undefined;
}
