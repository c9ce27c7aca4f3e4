// Finds the controls that a key sets off, other than the one that has the focus.
import type { Keystroke } from '../../shared/protocol';
import { BUTTONS, CONTROLS, closest, DIALOGS, isDisabled, isEditable, referenced } from '../dom/flat-tree';
import { queryVisible } from '../dom/visibility';
import { radioGroupOf } from './changed-fields';

const MAX_CONTROLS = 8;
const DECLARED = ['aria-keyshortcuts', 'data-hotkey'];
/** A tooltip often ends with its shortcut, as in "Delete (Ctrl+D)". */
const MENTIONED = ['title', 'aria-label', 'data-tooltip'];
const HAS_SHORTCUT = [
  '[accesskey]',
  ...DECLARED.map((name) => `[${name}]`),
  ...MENTIONED.map((name) => `:is(${CONTROLS})[${name}*="("]`),
].join();
const KEY_NAMES: Record<string, string> = {
  del: 'delete',
  return: 'enter',
  esc: 'escape',
  '⌫': 'backspace',
  '↵': 'enter',
};

function isSameKey(written: string, pressed: Keystroke): boolean {
  const parts = written
    .toLowerCase()
    .replace(/[⌘⌃⌥⇧]/g, '$&+')
    .split(/[+-](?=.)/)
    .map((part) => part.trim());
  const key = parts.pop() ?? '';
  const has = (modifier: RegExp): boolean => parts.some((part) => modifier.test(part));
  return (
    (KEY_NAMES[key] ?? key) === pressed.key &&
    has(/^(control|ctrl|strg|meta|cmd|command|mod|⌘|⌃)$/) === Boolean(pressed.command) &&
    has(/^(alt|option|⌥)$/) === Boolean(pressed.alt) &&
    // A single character may need Shift, or be written as a capital.
    (key.length === 1 || has(/^(shift|⇧)$/) === Boolean(pressed.shift))
  );
}

function shortcutsOf(control: Element): string[] {
  const read = (name: string): string => (control.getAttribute(name) ?? '').replace(/\p{Cf}/gu, '');
  return [
    ...DECLARED.flatMap((name) => read(name).split(/[ ,]+/)),
    ...MENTIONED.map((name) => /\(([^()]+)\)\s*$/.exec(read(name))?.[1] ?? ''),
    ...(read('accesskey') ? [`alt+${read('accesskey')}`] : []),
  ].filter(Boolean);
}

function byShortcut(focused: Element, keys: Keystroke[]): Element[] {
  // In a field, a key without a modifier only edits.
  const shortcuts = keys.filter(({ command, alt, key }) => command || alt || /^f\d/.test(key) || !isEditable(focused));
  if (shortcuts.length === 0) return [];
  const roots = new Set([document, focused.getRootNode() as ParentNode]);
  return [...roots]
    .flatMap((root) => [...root.querySelectorAll(HAS_SHORTCUT)])
    .filter((control) => shortcutsOf(control).some((written) => shortcuts.some((key) => isSameKey(written, key))));
}

function nextRadio(focused: Element, { key }: Keystroke): Element[] {
  if (!key.startsWith('arrow')) return [];
  const group = radioGroupOf(focused).filter((radio) => radio === focused || !isDisabled(radio));
  const backwards = getComputedStyle(focused).direction === 'rtl' ? 'arrowright' : 'arrowleft';
  const step = key === 'arrowup' || key === backwards ? -1 : 1;
  return group.length > 1 ? [group.at((group.indexOf(focused) + step) % group.length) as Element] : [];
}

/** Enter goes to a list's active option. Where no control has the focus, a dialog takes it for one of its buttons. */
function byEnter(focused: Element, { key }: Keystroke): Element[] {
  if (key !== 'enter' && (key !== 'space' || isEditable(focused))) return [];
  const active = referenced(focused, 'aria-activedescendant');
  if (active.length > 0 || key === 'space' || focused.matches(CONTROLS)) return active;
  const dialog = closest(focused, DIALOGS) ?? queryVisible(DIALOGS).at(-1);
  return dialog ? queryVisible(BUTTONS, dialog).slice(-MAX_CONTROLS) : [];
}

export function controlsSetOff(focused: Element, keys: Keystroke[]): Element[] {
  const found = [
    ...byShortcut(focused, keys),
    ...keys.flatMap((key) => [...nextRadio(focused, key), ...byEnter(focused, key)]),
  ];
  return [...new Set(found)].filter((control) => !isDisabled(control)).slice(0, MAX_CONTROLS);
}
