// A page's line to the worker.

import type { Ask, Reply, Update, View, Wish } from '../shared/ui-messages';

const waiting = new Map<number, (reply: Reply) => void>();
let port: chrome.runtime.Port;
let lastId = 0;

export function follow(name: 'popup' | 'approval', show: (view: View) => void): void {
  port = chrome.runtime.connect({ name });
  port.onMessage.addListener(({ view, reply }: Update) => {
    if (view) show(view);
    if (reply) waiting.get(reply.id)?.(reply);
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    for (const [id, settle] of waiting) settle({ id, error: 'The extension restarted. Try again.' });
    show({ link: { phase: 'connecting' }, owners: [] });
    setTimeout(() => follow(name, show), 250);
  });
}

export async function ask(wish: Wish): Promise<Reply> {
  const id = ++lastId;
  const reply = await new Promise<Reply>((resolve) => {
    waiting.set(id, resolve);
    port.postMessage({ id, wish } satisfies Ask);
  });
  waiting.delete(id);
  return reply;
}

/** Asks, and shows a refusal in the page's alert. Resolves to whether it worked. */
export async function attempt(wish: Wish): Promise<boolean> {
  const { error = '' } = await ask(wish);
  const alert = document.getElementById('alert');
  if (alert) alert.textContent = error.charAt(0).toUpperCase() + error.slice(1);
  return !error;
}
