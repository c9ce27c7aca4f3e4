// The link to the daemon: carries requests to the handler, and their answers back.

import {
  MaxMessageBytes,
  type Message,
  NoticeAlive,
  NoticeCancel,
  type Scope,
  type Error as WireError,
} from '../../shared/protocol';
import { messageOf, Refusal } from '../../shared/refusal';
import { stayConnected } from './reconnect';

type Handler = (method: string, scope: Scope, data: unknown, signal: AbortSignal) => Promise<unknown>;

/** The daemon sends a message every 20 s, so this much silence means that it hangs. */
const STALL_MS = 60_000;
const listeners = new Map<string, ((data: unknown) => void)[]>();
const dropListeners: (() => void)[] = [];
let openSocket: WebSocket | undefined;

export function startLink(handler: Handler): void {
  onNotice(NoticeAlive, () => notify(NoticeAlive));
  stayConnected((socket) => serve(socket, handler));
}

/** Sends a notice. Returns false if the link is down. */
export function notify(method: string, data?: unknown): boolean {
  const frame = encode({ method, data });
  if (openSocket?.readyState !== WebSocket.OPEN || !isWithinLimit(frame)) return false;
  openSocket.send(frame);
  return true;
}

export function onLinkDrop(listener: () => void): void {
  dropListeners.push(listener);
}

export function onNotice(method: string, listener: (data: unknown) => void): void {
  listeners.set(method, [...(listeners.get(method) ?? []), listener]);
}

/** Resolves when the link has dropped. */
function serve(socket: WebSocket, handler: Handler): Promise<void> {
  const running = new Map<unknown, AbortController>();
  const { promise: dropped, resolve: drop } = Promise.withResolvers<void>();
  let lastMessageAt = Date.now();
  const watchdog = setInterval(() => Date.now() - lastMessageAt > STALL_MS && drop(), STALL_MS / 3);
  openSocket = socket;
  socket.onclose = () => drop();
  socket.onmessage = async (event) => {
    lastMessageAt = Date.now();
    const message: Message = JSON.parse(event.data);
    if (message.method === NoticeCancel) {
      running.get(message.data)?.abort(new Refusal('timeout', 'The call was cancelled.'));
    } else if (message.id) {
      const controller = new AbortController();
      running.set(message.id, controller);
      const frame = await answer(message, handler, controller.signal);
      running.delete(message.id);
      if (socket.readyState === WebSocket.OPEN) socket.send(frame);
    } else {
      for (const listener of listeners.get(message.method ?? '') ?? []) listener(message.data);
    }
  };
  return dropped.then(() => {
    clearInterval(watchdog);
    socket.close();
    openSocket = undefined;
    for (const listener of dropListeners) listener();
    for (const controller of running.values()) controller.abort(new Refusal('outcome_unknown', 'The link dropped.'));
  });
}

async function answer({ id, method, scope, data }: Message, handler: Handler, signal: AbortSignal): Promise<string> {
  let error: WireError;
  try {
    const frame = encode({ id, data: await handler(method ?? '', scope as Scope, data, signal) });
    if (isWithinLimit(frame)) return frame;
    const message = `The step ran, but its answer is over the limit of ${MaxMessageBytes >> 20} MiB. Ask for less at a time.`;
    error = { code: 'unreadable', message };
  } catch (thrown) {
    error = { code: thrown instanceof Refusal ? thrown.code : 'internal', message: messageOf(thrown).slice(0, 20_000) };
  }
  return encode({ id, error });
}

/**
 * Replaces unpaired surrogates, because one can make a model's API reject every later request of a conversation.
 * They are the only characters that JSON.stringify writes as \udXXX.
 */
function encode(message: Message): string {
  const frame = JSON.stringify(message);
  if (!frame.includes('\\ud')) return frame;
  return frame.replace(/\\(?:\\|ud[89a-f][0-9a-f]{2})/g, (found) => (found.length > 2 ? '\ufffd' : found));
}

function isWithinLimit(frame: string): boolean {
  return frame.length * 3 <= MaxMessageBytes || new Blob([frame]).size <= MaxMessageBytes;
}
