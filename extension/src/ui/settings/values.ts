// The forms whose fields are named after keys of config.toml: the approvals and the model.

import type { SettingEdit, Settings } from '../../shared/protocol';
import { byId, draw, el, withCode } from '../dom';
import { change } from './daemon';
import { note, onSubmit } from './parts';

const forms = ['policy', 'tasks'].map((id) => byId<HTMLFormElement>(id));
let saved: Settings['values'] = {};

const inputsOf = (form: HTMLFormElement) => [...form.querySelectorAll('input')];

/** Only what the user changed is saved, so that a change made in an editor meanwhile stays. */
function editsOf(form: HTMLFormElement): SettingEdit[] {
  return inputsOf(form)
    .filter(({ type, checked }) => type !== 'radio' || checked)
    .map(({ name, type, checked, value }) => ({ key: name, value: type === 'checkbox' ? String(checked) : value }))
    .filter(({ key, value }) => key in saved && value !== saved[key]);
}

function fill(form: HTMLFormElement, except: SettingEdit[]): void {
  for (const input of inputsOf(form)) {
    const value = saved[input.name] ?? '';
    if (except.some(({ key }) => key === input.name)) continue;
    if (input.type === 'text') input.value = value;
    else input.checked = value === (input.type === 'radio' ? input.value : 'true');
  }
  markUnsaved(form);
}

function markUnsaved(form: HTMLFormElement): void {
  const isSaved = editsOf(form).length === 0;
  form.querySelector('.unsaved')?.toggleAttribute('hidden', isSaved);
  if (!isSaved) form.querySelector('.outcome:not(.bad)')?.replaceChildren();
}

export function drawValues({ values, modelInUse, noModel = '', overrides = [] }: Settings): void {
  const unsaved = forms.flatMap(editsOf);
  saved = values;
  for (const form of forms) fill(form, unsaved);
  draw('in-use', [modelInUse, noModel, overrides], () => [
    modelInUse
      ? el('p', {}, 'Tasks use ', el('b', {}, modelInUse), '.')
      : el('p', {}, el('b', {}, 'No model is ready. '), 'Store an API key below, or name a local model.'),
    !modelInUse && values['tasks.model'] && note(...withCode(noModel)),
    overrides.length > 0 && note(`Set in Pillion’s environment, which comes first: ${overrides.join(', ')}.`),
  ]);
}

for (const form of forms) {
  form.oninput = () => markUnsaved(form);
  // The arrow keys pass through every mode, so none applies before Save.
  onSubmit(form, async () => {
    const edits = editsOf(form);
    if (edits.length === 0 || !(await change(form, { edits }))) return;
    const isAsSent = ({ key, value }: SettingEdit) => edits.some((sent) => sent.key === key && sent.value === value);
    fill(
      form,
      editsOf(form).filter((edit) => !isAsSent(edit)),
    );
  });
}
