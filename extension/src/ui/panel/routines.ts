// The part of the side panel that runs a routine.

import type { Panel, PanelRoutine } from '../../shared/protocol';
import { byId, draw, el, setText } from '../dom';
import { ask, askOrAlert } from '../worker-port';
import { drawResult, ownJobs } from './jobs';
import { type Field, fieldFor } from './parameter-fields';

const chooser = byId<HTMLSelectElement>('routine');
let routines: PanelRoutine[] = [];
let fields: Field[] = [];
let isRunning = false;

export function drawRoutines(panel: Panel | undefined, before: Panel | undefined): void {
  if (panel && (!before || panel.recording?.result !== before.recording?.result))
    void loadRoutines(panel.recording?.result ? panel.recording.name : undefined);
  isRunning = ownJobs(panel, 'routine').some(({ ended }) => !ended);
  setText('run-routine', isRunning ? 'Running…' : 'Run');
  byId('run-routine').ariaDisabled = String(isRunning);
  drawResult(panel, 'routine', 'routine');
}

async function loadRoutines(toChoose?: string): Promise<void> {
  const reply = await ask({ command: { listRoutines: true } });
  if (reply.error) return;
  routines = reply.routines ?? [];
  const [names, chosen] = [routines.map(({ name }) => name), toChoose ?? chooser.value];
  draw(chooser, names, () => names.map((name) => el('option', { value: name }, name)));
  if (names.includes(chosen)) chooser.value = chosen;
  byId('run').hidden = names.length === 0;
  drawForm();
}

function drawForm(): void {
  const routine = routines.find(({ name }) => name === chooser.value);
  draw('parameters', routine, () => {
    fields = Object.entries(routine?.parameters ?? {}).map(([name, schema]) => fieldFor(name, schema));
    if (routine?.problem)
      return [el('p', { className: 'problem' }, el('strong', {}, 'It cannot run: '), routine.problem)];
    return [
      routine?.description && el('p', { className: 'muted' }, routine.description),
      ...fields.map(({ element }) => element),
    ];
  });
}

chooser.onchange = drawForm;
// A routine is a file, which anything may have changed while the user was elsewhere.
addEventListener('focus', () => void loadRoutines());
byId('run').onsubmit = (event) => {
  event.preventDefault();
  if (isRunning) return;
  isRunning = true;
  const values = Object.fromEntries(fields.map(({ name, read }) => [name, read()]));
  void askOrAlert({ command: { runRoutine: { name: chooser.value, arguments: values } } }).then(() => {
    isRunning = false;
  });
};
