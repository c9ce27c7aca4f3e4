// Secrets and models' keys. A value leaves its field once it is stored, and never comes back.

import type { Settings, SettingsSecret } from '../../shared/protocol';
import { byId, el } from '../dom';
import { change } from './daemon';
import { confirmed, note, onSubmit, rowsOf } from './parts';

const IS_FINAL = ['Its present value cannot be brought back.'];

function secretsForm(id: string, isModelKey: boolean): (all: SettingsSecret[]) => void {
  const form = byId<HTMLFormElement>(id);
  let names: string[] = [];
  onSubmit(form, async () => {
    const fields = new FormData(form);
    const [name = '', site, value = ''] = ['name', 'site', 'value'].map((field) => String(fields.get(field) ?? ''));
    if (names.includes(name.trim()) && !(await confirmed(`Replace ${name}?`, IS_FINAL, 'Yes, replace it'))) return;
    if (await change(form, { storeSecret: { name, site, value, isModelKey } })) form.reset();
  });

  async function remove(name: string): Promise<void> {
    if (await confirmed(`Delete ${name}?`, IS_FINAL, 'Yes, delete it'))
      await change(form, { deleteSecret: { name, isModelKey } });
  }

  const show = rowsOf<SettingsSecret & { id: string }>(byId(`${id}-list`), ({ name, use }) => ({
    name,
    text: [el('b', {}, name), note(isModelKey ? 'Stored in the keyring' : use.charAt(0).toUpperCase() + use.slice(1))],
    buttons: [{ text: 'Delete', press: () => remove(name) }],
  }));
  return (all) => {
    const own = all.filter((secret) => Boolean(secret.isModelKey) === isModelKey);
    names = own.map(({ name }) => name);
    show(own.map((secret) => ({ ...secret, id: secret.name })));
  };
}

const forms = [secretsForm('secret', false), secretsForm('key', true)];

export function drawSecrets({ secrets = [] }: Settings): void {
  for (const show of forms) show(secrets);
}
