import { expect, test, vi } from 'vitest';

async function loadOn(userAgent) {
  vi.stubGlobal('navigator', { userAgent });
  vi.resetModules();
  return import('../../../src/worker/cdp/key-chords');
}

const { parseChord, characterKey } = await loadOn('X11; Linux');
const mac = await loadOn('Macintosh');

test.each([
  ['Enter', { key: 'Enter', code: 'Enter', keyCode: 13, text: '\r', modifiers: 0 }],
  ['return', { key: 'Enter', text: '\r' }],
  ['Shift+Enter', { key: 'Enter', text: '\r', modifiers: 8 }],
  ['Control+Enter', { key: 'Enter', text: undefined, modifiers: 2 }],
  ['a', { key: 'a', code: 'KeyA', keyCode: 65, text: 'a' }],
  ['Shift+a', { key: 'A', text: 'A', modifiers: 8 }],
  ['Shift+1', { key: '!', code: 'Digit1', text: '!' }],
  ['ctrl + A', { key: 'a', text: undefined, modifiers: 2 }],
  ['ControlOrMeta+a', { modifiers: 2, commands: undefined }],
  ['+', { key: '+', code: 'Equal', modifiers: 0 }],
  ['Control++', { key: '+', modifiers: 2 }],
  ['Space', { key: ' ', code: 'Space', text: ' ' }],
  ['KeyQ', { key: 'q', code: 'KeyQ' }],
  ['f12', { key: 'F12', keyCode: 123 }],
  ['Shift', { key: 'Shift', code: 'ShiftLeft' }],
  ['é', { key: 'é', code: '', keyCode: 0, text: 'é' }],
])('%s is parsed', (chord, parsed) => {
  expect(parseChord(chord)).toMatchObject(parsed);
});

test.each([
  ['ControlOrMeta+a', ['selectAll']],
  ['Cmd+Shift+z', ['redo']],
  ['Control+a', ['selectAll']],
  ['Control+Alt+a', undefined],
  ['Meta+ArrowLeft', ['moveToLeftEndOfLine']],
  ['Meta+Shift+ArrowDown', ['moveToEndOfDocumentAndModifySelection']],
  ['Meta+Backspace', ['deleteToBeginningOfLine']],
  ['Control+ArrowLeft', undefined],
  ['Backspace', undefined],
])('on macOS, %s names the editing command %j', (chord, commands) => {
  expect(mac.parseChord(chord).commands).toEqual(commands);
});

test.each([
  ['', 'is no key'],
  ['hello', 'is no key'],
  ['Control+', 'is no key'],
  ['constructor', 'is no key'],
  ['Hyper+a', 'is no modifier'],
  ['toString+a', 'is no modifier'],
])('%j is refused', (chord, message) => {
  expect(() => parseChord(chord)).toThrow(message);
});

test('every printable ASCII character has a key', () => {
  for (let code = 32; code < 127; code++) expect(characterKey(String.fromCharCode(code)).keyCode).toBeGreaterThan(0);
});

/** Returns a function that picks from a list, the same way on every run. */
function picker(seed) {
  let state = seed;
  return (list) => {
    state = (state * 48271) % 2147483647;
    return list[state % list.length];
  };
}

test("the modifiers' order, case, aliases and spacing do not change a chord", () => {
  const pick = picker(1);
  const aliases = { Alt: 'option', Control: 'CTRL', Meta: 'cmd', Shift: 'shift' };
  for (let round = 0; round < 500; round++) {
    const held = Object.keys(aliases).filter(() => pick([true, false]));
    const key = pick(['a', 'Z', '7', '/', 'Enter', 'ArrowUp', 'F5', 'ß']);
    const plain = parseChord([...held, key].join('+'));
    const varied = [...held.map((name) => pick([name, aliases[name]])).reverse(), key].join(pick(['+', ' + ']));
    expect(parseChord(varied), varied).toEqual(plain);
    expect(plain.modifiers.toString(2).replaceAll('0', ''), varied).toHaveLength(held.length);
    if (held.some((name) => name !== 'Shift')) expect(plain.text, varied).toBeUndefined();
  }
});

test('any text gives a key or a bad_argument refusal', () => {
  const pick = picker(2);
  const pieces = ['+', '+', ' ', '\n', 'a', 'Shift', 'ctrl', 'Tab', '__proto__', '😀', '\ud83d', ''];
  for (let round = 0; round < 2000; round++) {
    const chord = Array.from({ length: pick([1, 2, 3, 4, 5]) }, () => pick(pieces)).join('');
    let outcome = '';
    try {
      outcome = parseChord(chord).key ? 'key' : 'empty key';
    } catch (error) {
      outcome = error.code;
    }
    expect(['key', 'bad_argument'], JSON.stringify(chord)).toContain(outcome);
  }
});
