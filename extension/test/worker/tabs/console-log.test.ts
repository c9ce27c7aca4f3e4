import { expect, test } from 'vitest';
import { ConsoleLog } from '../../../src/worker/tabs/console-log';

const call = (log, args, more = {}) => log.addCall({ type: 'log', args, timestamp: 1, ...more }, 'https://a.test');

test.each([
  ['values', [{ value: 'total' }, { value: 0 }, { value: null }], 'total 0 null'],
  ['undefined', [{ type: 'undefined' }], 'undefined'],
  ['an array', [{ preview: { subtype: 'array', properties: [{ value: '1' }, { value: '2' }] } }], '[1, 2]'],
  ['an object', [{ preview: { properties: [{ name: 'id', value: '7' }] } }], '{id: 7}'],
  ['an element', [{ description: 'div#app', preview: { subtype: 'node', properties: [] } }], 'div#app'],
  ['a long text, cut', [{ value: 'a'.repeat(3000) }], 'a'.repeat(2000)],
])('the console shows %s', (_, args, text) => {
  const log = new ConsoleLog();
  call(log, args);
  expect(log.entries[0].text).toBe(text);
});

test.each([
  ['assert', 'error'],
  ['warning', 'warning'],
  ['trace', 'debug'],
  ['table', 'info'],
])('console.%s has the level %s', (type, level) => {
  const log = new ConsoleLog();
  call(log, [], { type });
  expect(log.entries[0].level).toBe(level);
});

test('an uncaught exception has its message and line, without its stack', () => {
  const log = new ConsoleLog();
  const exception = { description: 'TypeError: no cart\n    at buy (app.js:5)' };
  log.addException({ timestamp: 1, exceptionDetails: { exception, url: 'app.js', lineNumber: 4 } }, '');
  expect(log.entries).toMatchObject([{ text: 'TypeError: no cart', source: 'app.js:5', isUncaught: true }]);
});

test('messages that a new attachment replays are logged once', () => {
  const log = new ConsoleLog();
  call(log, [{ value: 'old' }]);
  log.expectReplay();
  call(log, [{ value: 'old' }]);
  call(log, [{ value: 'new' }], { timestamp: 2 });
  expect(log.entries.map(({ text }) => text)).toEqual(['old', 'new']);
});
