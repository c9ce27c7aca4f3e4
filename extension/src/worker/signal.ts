/** Lets code wait for a condition without polling: whoever changes the state calls fire. */
export class Signal {
  private readonly listeners = new Set<() => void>();

  fire(): void {
    for (const listener of [...this.listeners]) listener();
  }

  /** Resolves with true once test passes, or with false after ms. */
  until(test: () => unknown, ms: number): Promise<boolean> {
    if (test()) return Promise.resolve(true);
    return new Promise((resolve) => {
      const end = (passed: boolean): void => {
        clearTimeout(timer);
        this.listeners.delete(listener);
        resolve(passed);
      };
      const listener = (): void => {
        if (test()) end(true);
      };
      const timer = setTimeout(end, Math.max(0, ms), false);
      this.listeners.add(listener);
    });
  }
}

/** For a promise's catch, where a failure needs no handling. */
export function ignore(): undefined {
  return undefined;
}
