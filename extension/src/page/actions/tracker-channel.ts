// Talks to the tracker in the page's main world, which counts pending timers and promises.
import type { TrackerCommand, TrackerStatus } from '../../main-world/tracker';

/** The name of the DOM events that carry the messages. The worker sets it with each call. */
export const channel = { name: '' };

export const UNTRACKED: TrackerStatus = {
  waiting: 0,
  repeating: 0,
  finished: 0,
  printed: false,
  seesAll: false,
  watchesLayout: false,
  later: 0,
  deferred: 0,
  looping: 0,
  sockets: 0,
  idleMs: 0,
  passkeyPrompts: 0,
  permissionPrompts: 0,
};

/** Returns nothing if no tracker is installed. The answer is a hint that the page could forge. */
export function askTracker(command: TrackerCommand): TrackerStatus | undefined {
  let status: TrackerStatus | undefined;
  const read = (event: Event): void => {
    const answer = (event as CustomEvent).detail;
    const valid = Object.entries(UNTRACKED).map(([name, none]) => [
      name,
      typeof answer?.[name] === typeof none ? answer[name] : none,
    ]);
    status = Object.fromEntries(valid);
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
