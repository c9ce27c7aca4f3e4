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
    status = { waiting, repeating, finished, later, ...flags };
  };
  addEventListener(`${channel.name}:answer`, read);
  dispatchEvent(new CustomEvent(channel.name, { detail: command }));
  removeEventListener(`${channel.name}:answer`, read);
  return status;
}
