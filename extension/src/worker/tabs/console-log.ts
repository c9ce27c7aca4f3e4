// A tab's console messages and uncaught exceptions.

import type { Protocol } from 'devtools-protocol';
import type { ConsoleMessage } from '../../shared/protocol';

const MAX_MESSAGES = 500;
const MAX_CHARS = 2000;
const LEVELS: Record<string, string> = {
  error: 'error',
  assert: 'error',
  warning: 'warning',
  debug: 'debug',
  trace: 'debug',
};

export interface LoggedMessage extends ConsoleMessage {
  origin: string;
  /** Milliseconds since 1970. Attaching replays old messages, which this tells apart. */
  at: number;
  isUncaught: boolean;
  /** Which of the tab's documents logged it, counting from 0. */
  document: number;
}

function describeValue(object: Protocol.Runtime.RemoteObject): string {
  if (object.value !== undefined) return String(object.value);
  const { preview } = object;
  if (!preview || preview.subtype === 'error' || preview.subtype === 'node') return object.description ?? object.type;
  if (preview.subtype === 'array') return `[${preview.properties.map(({ value }) => value).join(', ')}]`;
  return `{${preview.properties.map(({ name, value }) => `${name}: ${value}`).join(', ')}}`;
}

export function describeException({ exception, text }: Protocol.Runtime.ExceptionDetails): string {
  return exception ? (describeValue(exception).split('\n    at ')[0] ?? text) : text;
}

export class ConsoleLog {
  readonly entries: LoggedMessage[] = [];
  document = 0;
  private replayedUpTo = 0;

  /** Call before attaching: the browser then replays old messages, and those that are logged already must be skipped. */
  expectReplay(): void {
    this.replayedUpTo = this.entries.at(-1)?.at ?? 0;
  }

  addCall(event: Protocol.Runtime.ConsoleAPICalledEvent, origin: string): void {
    const [frame] = event.stackTrace?.callFrames ?? [];
    const source = frame?.url ? `${frame.url}:${frame.lineNumber + 1}` : undefined;
    this.add({
      level: LEVELS[event.type] ?? 'info',
      text: event.args.map(describeValue).join(' '),
      source,
      origin,
      at: event.timestamp,
      isUncaught: false,
    });
  }

  addException({ exceptionDetails, timestamp }: Protocol.Runtime.ExceptionThrownEvent, origin: string): void {
    const source = exceptionDetails.url ? `${exceptionDetails.url}:${exceptionDetails.lineNumber + 1}` : undefined;
    this.add({
      level: 'error',
      text: describeException(exceptionDetails),
      source,
      origin,
      at: timestamp,
      isUncaught: true,
    });
  }

  private add(message: Omit<LoggedMessage, 'document'>): void {
    if (message.at <= this.replayedUpTo) return;
    this.entries.push({ ...message, text: message.text.slice(0, MAX_CHARS), document: this.document });
    if (this.entries.length > MAX_MESSAGES) this.entries.shift();
  }
}
