// One run of one handler, and the calls that it makes.
import type { Call, Context, Result, Values } from '../../../../plugins/pillion';
import { ask, askNow, CallError } from '../../../sandbox/guest/host';

export class Invocation {
  readonly #started: Promise<unknown>[] = [];
  /** The failures of calls that were still open when the handler returned. */
  readonly #missed: unknown[] = [];
  #returned = false;
  readonly context: Context;

  constructor(
    readonly id: number,
    client: string,
  ) {
    this.context = {
      client,
      call: (tool, args) => this.#track(this.#call(tool, args)),
      evaluate: <T>(script: unknown, target?: string) =>
        this.#track(
          this.#call('browser_evaluate', { function: String(script), target }).then(
            ({ outcome }) => outcome?.data as T,
          ),
        ),
      tools: () => askNow('tools', { within: id }),
    };
  }

  async #call(tool: string, args: Values = {}): Promise<Result> {
    const result = await ask<Result>('call', { within: this.id, tool, arguments: args });
    if (result.isError) throw new CallError(result.text, result.outcome?.code ?? 'script', result);
    return result;
  }

  next(call: Call): Promise<Result> {
    return this.#track(ask('next', { within: this.id, tool: call.tool, arguments: call.arguments }));
  }

  #track<T>(promise: Promise<T>): Promise<T> {
    this.#started.push(promise.catch((error) => this.#returned && this.#missed.push(error)));
    return promise;
  }

  /** Waits for the calls that the handler forgot to await, so that a failed one is not told as a success. */
  async finish(): Promise<void> {
    this.#returned = true;
    for (const promise of this.#started) await promise;
    if (this.#missed.length) throw this.#missed[0];
  }
}
