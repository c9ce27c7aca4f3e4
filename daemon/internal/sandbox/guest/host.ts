// Requests to the daemon, and the errors that come back.

export interface Native {
  ask(method: string, data: string): string;
  askLater(method: string, data: string, callback: (answer: string) => void): void;
  after(milliseconds: number, callback: () => void): () => void;
  toBase64(bytes: number[]): string;
  fromBase64(text: string): number[];
  parseURL(
    address: string,
    base: string,
  ): Record<'scheme' | 'host' | 'port' | 'pathname' | 'query' | 'fragment', string>;
}

declare const native: Native;

export class CallError extends Error {
  override name = 'CallError';
  constructor(
    message: string,
    readonly code: string,
    readonly result?: unknown,
  ) {
    super(message);
  }
}

function unwrap<T>(frame: string): T {
  const { data, error } = JSON.parse(frame);
  if (error) throw new CallError(error.message, error.code);
  return data ?? undefined;
}

/** Blocks the script, so it is for what the daemon answers from memory. */
export function askNow<T>(method: string, data: unknown): T {
  return unwrap(native.ask(method, JSON.stringify(data)));
}

export async function ask<T>(method: string, data: unknown): Promise<T> {
  return unwrap(await new Promise<string>((resolve) => native.askLater(method, JSON.stringify(data), resolve)));
}

/** Words an error with the first line of the script's own code in its stack. */
export function describe(error: unknown): string {
  if (!(error instanceof Error)) return typeof error === 'string' ? error : (JSON.stringify(error) ?? 'undefined');
  const message = error.name === 'Error' || error instanceof CallError ? error.message : String(error);
  for (const line of String(error.stack).split('\n')) {
    const place = /^\tat (?:.*? \()?([^<(]+:\d+):\d+\(\d+\)/.exec(line)?.[1];
    if (place) return `${message} (${place})`;
  }
  return message;
}
