// A page's events. An action returns only when what it caused is over, so they come from its outcome, after the fact.
import { lineIn, type StepError } from './errors';
import { actions } from './tab';

type Listener = (value: never) => unknown;

interface Entry {
  type: string;
  value: unknown;
  /** When it happened, as Date.now() gives it. */
  at: number;
  isTaken?: boolean;
}

const KEPT = 500;

export class Emitter {
  private readonly listeners = new Map<string, { listener: Listener; isOnce: boolean }[]>();
  private readonly waits = new Map<string, number>();
  private entries: Entry[] = [];

  add(type: string, listener: Listener, isOnce = false): void {
    this.listeners.set(type, [...(this.listeners.get(type) ?? []), { listener, isOnce }]);
  }

  remove(type: string | undefined, listener?: Listener): void {
    if (type === undefined) this.listeners.clear();
    else
      this.listeners.set(
        type,
        this.listeners.get(type)?.filter((each) => listener && each.listener !== listener) ?? [],
      );
  }

  isHeard(type: string): boolean {
    return (this.listeners.get(type)?.length ?? 0) + (this.waits.get(type) ?? 0) > 0;
  }

  /** Resolves when the listeners have finished. */
  async emit(type: string, value: unknown, at = Date.now()): Promise<void> {
    this.entries.push({ type, value, at });
    if (this.entries.length > 2 * KEPT) this.entries = this.entries.slice(-KEPT);
    const called = this.listeners.get(type) ?? [];
    this.listeners.set(
      type,
      called.filter(({ isOnce }) => !isOnce),
    );
    await Promise.all(called.map(({ listener }) => listener(value as never)));
  }

  /**
   * Waits for an event. A script may ask before its action, or after it, when in Playwright the event would be still
   * to come and here it is over. So if no action follows the asking, the last action's events count too.
   * That is known only when the script awaits the result, and so the waiting starts then.
   */
  waitFor<Value, Result>(
    type: string,
    accepts: (value: Value) => unknown,
    poll: (take: () => Promise<{ value: Value } | undefined>, since: number) => Promise<Result>,
  ): Promise<Result> {
    const [line, asked, count] = [lineIn(new Error()), Date.now(), actions.count];
    const earlier = new Set(this.entries);
    this.waits.set(type, (this.waits.get(type) ?? 0) + 1);
    const wait = async (): Promise<Result> => {
      await undefined;
      const looksBack = count === actions.count && !/^(|browser_navigate.*|browser_reload)$/.test(actions.lastTool);
      const since = looksBack ? actions.lastStartedAt : asked;
      const take = async (): Promise<{ value: Value } | undefined> => {
        for (const entry of this.entries) {
          const isNew = entry.at >= since && (!earlier.has(entry) || (looksBack && !entry.isTaken));
          if (entry.type !== type || !isNew || !(await accepts(entry.value as Value))) continue;
          entry.isTaken = true;
          return { value: entry.value as Value };
        }
        return undefined;
      };
      try {
        return await poll(take, since);
      } catch (error) {
        if (error instanceof Error) (error as StepError).line ??= line;
        throw error;
      } finally {
        this.waits.set(type, (this.waits.get(type) ?? 1) - 1);
      }
    };
    let waiting: Promise<Result> | undefined;
    const start = (): Promise<Result> => {
      waiting ??= wait();
      return waiting;
    };
    return {
      // biome-ignore lint/suspicious/noThenProperty: this is a promise that starts when it is first used.
      then: (resolved, rejected) => start().then(resolved, rejected),
      catch: (rejected) => start().catch(rejected),
      finally: (done) => start().finally(done),
      [Symbol.toStringTag]: 'Promise',
    };
  }
}
