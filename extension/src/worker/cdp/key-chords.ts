// Parses keys and chords such as "Control+a", named as in Playwright, into key events for a US layout.

import type { Navigation } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';

const IS_MAC = /Mac/.test(navigator.userAgent);

const MODIFIERS: Record<string, number> = { Alt: 1, Control: 2, Meta: 4, Shift: 8 };
const CONTROL = 2;
const META = 4;
const SHIFT = 8;

const KEY_CODES: Record<string, number> = {
  Backspace: 8,
  Tab: 9,
  Enter: 13,
  Shift: 16,
  Control: 17,
  Alt: 18,
  CapsLock: 20,
  Escape: 27,
  PageUp: 33,
  PageDown: 34,
  End: 35,
  Home: 36,
  ArrowLeft: 37,
  ArrowUp: 38,
  ArrowRight: 39,
  ArrowDown: 40,
  Insert: 45,
  Delete: 46,
  Meta: 91,
  ContextMenu: 93,
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, 112 + index])),
};

const ALIASES: Record<string, string> = {
  return: 'Enter',
  numpadenter: 'Enter',
  esc: 'Escape',
  del: 'Delete',
  space: ' ',
  spacebar: ' ',
  up: 'ArrowUp',
  down: 'ArrowDown',
  left: 'ArrowLeft',
  right: 'ArrowRight',
  ctrl: 'Control',
  cmd: 'Meta',
  command: 'Meta',
  option: 'Alt',
  '\n': 'Enter',
  '\r': 'Enter',
  controlormeta: IS_MAC ? 'Meta' : 'Control',
};

/** Each key's code, key code, and the characters that it types without and with Shift. */
const PRINTABLE: [string, number, string][] = [
  ['Space', 32, '  '],
  ['Semicolon', 186, ';:'],
  ['Equal', 187, '=+'],
  ['Comma', 188, ',<'],
  ['Minus', 189, '-_'],
  ['Period', 190, '.>'],
  ['Slash', 191, '/?'],
  ['Backquote', 192, '`~'],
  ['BracketLeft', 219, '[{'],
  ['Backslash', 220, '\\|'],
  ['BracketRight', 221, ']}'],
  ['Quote', 222, `'"`],
  ...[...')!@#$%^&*('].map((shifted, digit): [string, number, string] => [
    `Digit${digit}`,
    48 + digit,
    digit + shifted,
  ]),
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter): [string, number, string] => [
    `Key${letter}`,
    letter.charCodeAt(0),
    letter.toLowerCase() + letter,
  ]),
];

/** On macOS these shortcuts belong to the menu bar, so the editing command has to be named. */
const MAC_MENU_COMMANDS: Record<string, string> = {
  a: 'selectAll',
  c: 'copy',
  x: 'cut',
  v: 'paste',
  z: 'undo',
  Z: 'redo',
};

/** The system itself binds these, with Meta. */
const MAC_CARET_MOVES: Record<string, string> = {
  ArrowLeft: 'moveToLeftEndOfLine',
  ArrowRight: 'moveToRightEndOfLine',
  ArrowUp: 'moveToBeginningOfDocument',
  ArrowDown: 'moveToEndOfDocument',
};

export interface Chord {
  key: string;
  code: string;
  keyCode: number;
  /** What the key types, if anything. */
  text?: string;
  modifiers: number;
  commands?: string[];
}

function canonical(name: string): string {
  const lower = name.toLowerCase();
  if (Object.hasOwn(ALIASES, lower)) return ALIASES[lower] ?? name;
  const named = Object.keys(KEY_CODES).find((key) => key.toLowerCase() === lower);
  return named ?? PRINTABLE.find(([code]) => code.toLowerCase() === lower)?.[2][0] ?? name;
}

export function characterKey(character: string): Chord {
  const [code = '', keyCode = 0] = PRINTABLE.find(([, , typed]) => typed.includes(character)) ?? [];
  return { key: character, code, keyCode, text: character, modifiers: 0 };
}

export function modifierBits(names: string[] = []): number {
  return names.reduce((bits, name) => {
    const bit = Object.hasOwn(MODIFIERS, canonical(name)) ? MODIFIERS[canonical(name)] : undefined;
    if (!bit)
      throw new Refusal(
        'bad_argument',
        `${JSON.stringify(name)} is no modifier. Use Alt, Control, Meta, Shift or ControlOrMeta.`,
      );
    return bits | bit;
  }, 0);
}

/** The command runs only if the page leaves the key alone, so a terminal still gets its Control+c. */
function macCommands(key: string, modifiers: number): string[] | undefined {
  const held = modifiers & ~SHIFT;
  let command: string | undefined;
  // A model does not know which system it is on, and means "select all" by Control+a.
  if (held === META || held === CONTROL) command = MAC_MENU_COMMANDS[key];
  if (held === META && key in MAC_CARET_MOVES)
    command = MAC_CARET_MOVES[key] + (modifiers & SHIFT ? 'AndModifySelection' : '');
  if (modifiers === META && key === 'Backspace') command = 'deleteToBeginningOfLine';
  return IS_MAC && command ? [command] : undefined;
}

export function parseChord(chord: string): Chord {
  const parts = chord.split(/\+(?=.)/s).map((part) => part.trim() || part);
  let key = canonical(parts.pop() ?? '');
  const modifiers = modifierBits(parts);
  if (Object.hasOwn(KEY_CODES, key)) {
    const text = key === 'Enter' && (modifiers & ~SHIFT) === 0 ? '\r' : undefined;
    const code = key in MODIFIERS ? `${key}Left` : key;
    return { key, code, keyCode: KEY_CODES[key] ?? 0, text, modifiers, commands: macCommands(key, modifiers) };
  }
  if ([...key].length !== 1) {
    throw new Refusal(
      'bad_argument',
      `${JSON.stringify(chord)} is no key. Give one key or chord, such as Enter, ArrowDown, a or ControlOrMeta+a; for text use browser_type.`,
    );
  }
  if (modifiers & SHIFT) key = PRINTABLE.find(([, , typed]) => typed[0] === key)?.[2][1] ?? key;
  else if (modifiers) key = key.toLowerCase();
  return {
    ...characterKey(key),
    text: modifiers & ~SHIFT ? undefined : key,
    modifiers,
    commands: macCommands(key, modifiers),
  };
}

/** The modifier keys of a chord, in the order in which they go down. */
export function modifierKeys({ key, modifiers }: Chord): { pressed: Chord; released: Chord }[] {
  const names = ['Control', 'Meta', 'Alt', 'Shift'].filter((name) => name !== key && modifiers & modifierBits([name]));
  return names.map((name, index) => ({
    pressed: { ...parseChord(name), modifiers: modifierBits(names.slice(0, index + 1)) },
    released: { ...parseChord(name), modifiers: modifierBits(names.slice(0, index)) },
  }));
}

const SHORTCUTS: [Navigation, string][] = [
  [{ reload: true }, 'F5 Control+r Meta+r'],
  [{ reload: true, ignoreCache: true }, 'Control+F5 Shift+F5 Control+Shift+r Meta+Shift+r'],
  // On macOS, Alt with an arrow moves the caret by a word.
  [{ back: true }, IS_MAC ? 'Meta+[' : 'Alt+ArrowLeft'],
  [{ forward: true }, IS_MAC ? 'Meta+]' : 'Alt+ArrowRight'],
];

/** What the browser does for a key that the page leaves alone. Keys that the debugger sends never get that far. */
export function shortcutOf(chord: string): Navigation | undefined {
  const { code, modifiers } = parseChord(chord);
  const isSame = (other: Chord): boolean => other.code === code && other.modifiers === modifiers;
  return SHORTCUTS.find(([, chords]) => chords.split(' ').map(parseChord).some(isSame))?.[0];
}
