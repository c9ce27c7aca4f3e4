// The port from one of the extension's own pages to the worker. It reconnects when the worker restarts.

import type { UiMessage, UiReply, UiRequest, UiUpdate, View } from '../shared/ui-messages';

const waiting = new Map<number, (reply: UiReply) => void>();
const RESTARTED = 'The extension restarted. Try again.';
let port: chrome.runtime.Port | undefined;
let lastId = 0;

export function connectToWorker(name: string, show: (view: View) => void): void {
  port = chrome.runtime.connect({ name });
  port.onMessage.addListener(({ view, reply }: UiUpdate) => {
    if (view) show(view);
    if (reply) waiting.get(reply.id)?.(reply);
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    port = undefined;
    for (const [id, settle] of waiting) settle({ id, error: RESTARTED });
    show({ link: { phase: 'connecting' }, owners: [] });
    setTimeout(() => connectToWorker(name, show), 250);
  });
}

export async function ask(request: UiRequest): Promise<UiReply> {
  const id = ++lastId;
  const reply = await new Promise<UiReply>((resolve) => {
    waiting.set(id, resolve);
    if (port) port.postMessage({ id, request } satisfies UiMessage);
    else resolve({ id, error: RESTARTED });
  });
  waiting.delete(id);
  return reply;
}

/** Sends a request, and shows any error in the page's alert. Resolves to whether it worked. */
export async function askOrAlert(request: UiRequest): Promise<boolean> {
  const { error } = await ask(request);
  alertOf(error);
  return !error;
}

/** Shows an error in the page's alert or, with none, empties that. */
export function alertOf(error = ''): void {
  const alert = document.getElementById('alert');
  if (alert) alert.textContent = error.charAt(0).toUpperCase() + error.slice(1);
}
