// The page's requests to the daemon. They take turns, so that an older answer never replaces a newer one.

import type { Settings, SettingsCommand } from '../../shared/protocol';
import type { UiReply } from '../../shared/ui-messages';
import { el, withCode } from '../dom';
import { alertOf, ask } from '../worker-port';

const listeners: ((settings: Settings) => void)[] = [];
const busyCards = new WeakSet<Element>();
let turn: Promise<unknown> = Promise.resolve();

export function onSettings(listener: (settings: Settings) => void): void {
  listeners.push(listener);
}

function send(command: SettingsCommand): Promise<UiReply> {
  const answered = turn.then(async () => {
    const reply = await ask({ command: { settings: command } });
    const settings = reply.settings?.settings;
    if (settings) for (const listener of listeners) listener(settings);
    return reply;
  });
  turn = answered.catch(reportError);
  return answered;
}

export async function refresh(): Promise<void> {
  alertOf((await send({})).error);
}

/** Makes a change, and says how it went in the card that `from` is in. Resolves to whether it worked. */
export async function change(from: Element, command: SettingsCommand): Promise<boolean> {
  const card = from.closest('.card');
  if (!card || busyCards.has(card)) return false;
  busyCards.add(card);
  for (const outcome of document.querySelectorAll('.outcome')) outcome.replaceChildren();
  const { error, settings } = await send(command).finally(() => busyCards.delete(card));
  const outcome = card.querySelector('.outcome');
  outcome?.classList.toggle('bad', Boolean(error));
  outcome?.replaceChildren(el('span', {}, ...withCode(error ?? settings?.done ?? '')));
  outcome?.scrollIntoView({ block: 'nearest' });
  return !error;
}
