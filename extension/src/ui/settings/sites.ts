// The three lists of sites.

import type { Settings } from '../../shared/protocol';
import { byId, el } from '../dom';
import { change } from './daemon';
import { confirmed, note, onSubmit, rowsOf } from './parts';

const LISTS = [
  { key: 'policy.deny', title: 'Blocked sites', add: 'Block a site', about: 'Agents can neither read nor use these.' },
  {
    key: 'policy.read_only',
    title: 'Read-only sites',
    add: 'Make a site read-only',
    about: 'Agents can read and search these, but Pillion stops the writes that they would send.',
  },
  {
    key: 'policy.allow',
    title: 'The only sites allowed',
    add: 'Allow a site',
    about: 'As soon as this list has a site, agents are refused everywhere else.',
  },
];

function siteList({ key, title, add, about }: (typeof LISTS)[number]): (sites: Settings['sites']) => void {
  const list = el('ul', { className: 'rows', ariaLabel: title });
  const input = el('input', { required: true, placeholder: 'example.com', autocomplete: 'off', spellcheck: false });
  const button = el('button', { ariaLabel: `Add to ${title.toLowerCase()}` }, 'Add');
  const form = el(
    'form',
    { className: 'card', ariaLabel: title, tabIndex: -1 },
    el('div', {}, el('h3', {}, title), note(about)),
    el(
      'fieldset',
      { className: 'changes' },
      list,
      el('div', { className: 'fields' }, el('label', {}, add, input), button),
    ),
    el('p', { className: 'outcome', role: 'status' }),
  );
  byId('sites').append(form);
  onSubmit(form, async () => {
    const { value } = input;
    const isAdded = await change(form, { edits: [{ key, value }] });
    input.ariaInvalid = String(!isAdded);
    if (isAdded && input.value === value) input.value = '';
  });

  async function remove(value: string): Promise<void> {
    // Every other removal from this list allows less.
    const opensAll = key === 'policy.allow' && list.children.length === 1;
    const effect = ['With this list empty, agents can use every site that is not blocked.'];
    if (opensAll && !(await confirmed('Remove the last allowed site?', effect, 'Yes, allow every site'))) return;
    await change(form, { edits: [{ key, value, remove: true }] });
  }

  const show = rowsOf(list, ({ id }) => ({
    name: `${id} from ${title.toLowerCase()}`,
    text: [id],
    buttons: [{ text: 'Remove', press: () => remove(id) }],
  }));
  return (sites) => show([...new Set(sites[key])].map((id) => ({ id })));
}

const lists = LISTS.map(siteList);

export function drawSites({ sites }: Settings): void {
  for (const show of lists) show(sites);
}
