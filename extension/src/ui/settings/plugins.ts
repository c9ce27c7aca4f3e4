// The installed plugins. As in a terminal, one gets a permission only after the user has read it.

import type { Settings, SettingsPlugin } from '../../shared/protocol';
import { byId, el, withCode } from '../dom';
import { change } from './daemon';
import { confirmed, note, type RowButton, rowsOf } from './parts';

const STATES: Record<string, string> = { running: 'On', restarting: 'Restarting', disabled: 'Off', failed: 'Failed' };
const list = byId('plugin-list');
const show = rowsOf<SettingsPlugin & { id: string }>(list, (plugin) => {
  const { name, version, state, description, permissions, sites, problem } = plugin;
  const status = problem && state !== 'failed' ? 'On, in its last good version' : (STATES[state] ?? state);
  return {
    name: `the plugin ${name}`,
    text: [
      el('p', {}, el('b', {}, name), ` ${version} · ${status}`),
      description && note(description),
      permissions && note(`Permissions: ${permissions.join(', ')}`, sites && `, on ${sites.join(', ')}`),
      problem && el('p', { className: 'bad' }, ...withCode(problem)),
    ],
    buttons: buttonsOf(plugin),
  };
});

function buttonsOf({ name, state, asks }: SettingsPlugin): RowButton[] {
  const enable = async () => {
    if (!asks || (await confirmed(`Give the plugin ${name} these permissions?`, asks, 'Yes, grant them')))
      await change(list, { enablePlugin: { name, asks } });
  };
  const remove = async () => {
    const effects = ['Its permissions and its data are deleted.', 'A copy of its code is kept.'];
    if (await confirmed(`Remove the plugin ${name}?`, effects, 'Yes, remove it'))
      await change(list, { removePlugin: name });
  };
  const isOff = state === 'disabled';
  return [
    isOff
      ? { text: 'Switch on', press: enable }
      : { text: 'Switch off', press: () => change(list, { disablePlugin: name }) },
    { text: 'Remove', press: remove },
    ...(asks && !isOff ? [{ text: 'Review permissions', press: enable }] : []),
  ];
}

export function drawPlugins({ plugins = [] }: Settings): void {
  show(plugins.map((plugin) => ({ ...plugin, id: plugin.name })));
}
