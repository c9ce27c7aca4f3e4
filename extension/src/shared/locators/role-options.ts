// Checks the options of getByRole and of role= selectors.
import type { Scanner } from './scanner';
import type { RoleStep } from './steps';

/** The roles that ARIA gives each state. */
const ROLES_WITH: Record<string, string> = {
  checked: 'checkbox menuitemcheckbox menuitemradio option radio switch treeitem',
  pressed: 'button',
  selected: 'columnheader gridcell option row rowheader tab treeitem',
  level: 'heading listitem row treeitem',
  expanded:
    'application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox menuitemradio ' +
    'row rowheader switch tab treeitem',
};

function isValid(key: string, value: unknown): boolean {
  if (key === 'name') return typeof value === 'object';
  if (key === 'level') return Number.isInteger(value);
  return typeof value === 'boolean' || (value === 'mixed' && (key === 'checked' || key === 'pressed'));
}

const OPTIONS = ['name', 'disabled', 'includeHidden', ...Object.keys(ROLES_WITH)];

/** The name among the options is a TextMatch already. */
export function roleStep(written: string, options: Map<string, unknown>, scanner: Scanner): RoleStep {
  const role = written.trim().toLowerCase();
  if (!/^[\w-]+$/.test(role)) scanner.fail('a role is one word, such as button');
  for (const [key, value] of options) {
    if (!OPTIONS.includes(key)) scanner.fail(`a role has no option ${key.slice(0, 40)}. It has ${OPTIONS.join(', ')}`);
    if (!isValid(key, value)) scanner.fail(`${key} has the wrong kind of value`);
    const roles = ROLES_WITH[key]?.split(' ');
    if (roles && !roles.includes(role)) scanner.fail(`${key} applies only to ${roles.join(', ')}`);
  }
  return { kind: 'role', role, ...Object.fromEntries(options) };
}
