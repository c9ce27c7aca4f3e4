// The saved routines, with their code.

import type { Settings, SettingsRoutine } from '../../shared/protocol';
import { byId, el } from '../dom';
import { change } from './daemon';
import { confirmed, note, rowsOf } from './parts';

const list = byId('routine-list');
const show = rowsOf<SettingsRoutine & { id: string }>(list, ({ name, signature, sites, code, ...routine }) => ({
  name: `the routine ${name}`,
  text: [
    el('p', {}, el('b', {}, signature), sites && ` on ${sites.join(', ')}`),
    routine.description && note(routine.description),
    routine.problem && el('p', { className: 'bad' }, `It cannot run: ${routine.problem}`),
    el(
      'details',
      {},
      el('summary', { ariaLabel: `Code of ${name}` }, 'Code'),
      note(routine.path),
      el('pre', { tabIndex: 0 }, code),
    ),
  ],
  buttons: [{ text: 'Remove', press: () => remove(name) }],
}));

async function remove(name: string): Promise<void> {
  if (await confirmed(`Remove the routine ${name}?`, ['A copy of its file is kept.'], 'Yes, remove it'))
    await change(list, { removeRoutine: name });
}

export function drawRoutines({ routines = [] }: Settings): void {
  show(routines.map((routine) => ({ ...routine, id: routine.path })));
}
