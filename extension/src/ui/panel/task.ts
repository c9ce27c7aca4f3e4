// The box that gives a task to the user's own model.

import type { Panel } from '../../shared/protocol';
import { frontTab } from '../clients';
import { byId, draw, el, withCode } from '../dom';
import { alertOf, ask } from '../worker-port';
import { drawResult } from './jobs';

const form = byId<HTMLFormElement>('task');
const goal = byId<HTMLTextAreaElement>('goal');
let isStarting = false;

export function drawTask(panel: Panel | undefined): void {
  drawResult(panel, 'task', 'goal');
}

async function start(): Promise<void> {
  const startsHere = byId<HTMLInputElement>('start-here').checked;
  const url = startsHere ? (await frontTab())?.url : undefined;
  if (startsHere && !url) return alertOf('The tab in front shows no web page, so the task cannot start there.');
  const sent = goal.value;
  const { error, needsModel } = await ask({ command: { startTask: { goal: sent, url } } });
  alertOf(needsModel ? '' : error);
  draw('no-model', needsModel && error, () => (needsModel ? adviceOnModel(error ?? '') : []));
  if (!error && goal.value === sent) goal.value = '';
}

function adviceOnModel(cause: string): HTMLElement[] {
  return [
    el('strong', {}, 'No model is set up'),
    el('p', {}, 'A task needs an API key for Claude or OpenAI, or a local model. Choose one, and press Start again.'),
    el('details', {}, el('summary', {}, 'Details'), el('p', { className: 'muted' }, ...withCode(cause))),
    el('button', { onclick: () => chrome.runtime.openOptionsPage() }, 'Choose a model in Settings'),
  ];
}

form.onsubmit = async (event) => {
  event.preventDefault();
  if (isStarting) return;
  isStarting = true;
  await start().finally(() => {
    isStarting = false;
  });
};
goal.onkeydown = (event) => {
  if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  form.requestSubmit();
};
