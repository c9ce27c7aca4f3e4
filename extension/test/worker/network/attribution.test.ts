import { beforeEach, expect, test } from 'vitest';
import { RequestAttribution } from '../../../src/worker/network/attribution';
import { NetworkLog } from '../../../src/worker/network/network-log';
import { respond, start } from './requests';

let log: NetworkLog;
beforeEach(() => {
  log = new NetworkLog();
});
const startAction = (isNewPage = false) => new RequestAttribution(log, () => isNewPage);
const paths = (entries) => entries.map(({ url }) => new URL(url).pathname);

test.each([
  ['is new', [], true],
  ['the page made once by itself', [['/cart']], true],
  ['the page made twice by itself, with any query', [['/cart?t=1'], ['/cart?t=2']], false],
  [
    'the page made twice with another method',
    [
      ['/cart', { method: 'POST' }],
      ['/cart', { method: 'POST' }],
    ],
    true,
  ],
  [
    'earlier actions caused twice',
    [
      ['/cart', { actionId: 1 }],
      ['/cart', { actionId: 2 }],
    ],
    true,
  ],
])('whether the action caused a request that %s', (_, earlier, isCaused) => {
  for (const [path, details] of earlier) start(log, path, details);
  const action = startAction();
  const entry = start(log, '/cart', { actionId: 3 });
  expect(action.caused()).toEqual(isCaused ? [entry] : []);
});

test('images and beacons are not waited for', () => {
  const action = startAction();
  for (const type of ['Image', 'Ping', 'Script', 'XHR']) start(log, `/${type}`, { type });
  expect(paths(action.caused())).toEqual(['/Script', '/XHR']);
});

test('a new page does not wait for streams or repeats, and its repeats count as polls afterwards', () => {
  const navigation = startAction(true);
  respond(log, start(log, '/events', { actionId: 1 }), { mimeType: 'text/event-stream' });
  for (const path of ['/poll', '/poll', '/data']) start(log, path, { actionId: 1 });
  expect(paths(navigation.caused())).toEqual(['/poll', '/data']);
  const click = startAction();
  for (const path of ['/poll', '/data']) start(log, path, { actionId: 2 });
  expect(paths(click.caused())).toEqual(['/data']);
});

test('an open poll is reported only while the page is waiting', () => {
  start(log, '/poll');
  start(log, '/poll');
  const action = startAction();
  start(log, '/poll', { actionId: 1 });
  expect(action.open({}, false)).toHaveLength(0);
  expect(action.open({}, true)).toHaveLength(1);
});

test.each([
  ['a server error', {}, '/save', {}, 1],
  ['a failed image', {}, '/logo', { type: 'Image' }, 0],
  ['a request that was failing before', {}, '/broken', {}, 0],
  ['a request to another origin', {}, 'https://ads.test/a', {}, 1],
  ['a request to another origin from a new page', { isNewPage: true }, 'https://ads.test/a', {}, 0],
  ['a request to a denied site', {}, 'https://bank.test/a', {}, 0],
  ["a denied site's request", {}, '/save', { documentURL: 'https://bank.test/' }, 0],
])('whether %s is reported as a failure', (_, { isNewPage }, path, details, count) => {
  respond(log, start(log, '/broken'), { status: 500 });
  const action = startAction(isNewPage);
  respond(log, start(log, path, details), { status: 500 });
  expect(action.failures({ deny: ['bank.test'] })).toHaveLength(count);
});

test('a request that an ad blocker stopped is no failure', () => {
  const action = startAction();
  log.ended(start(log, '/ad').requestId, 'net::ERR_BLOCKED_BY_CLIENT');
  log.ended(start(log, '/save').requestId, 'net::ERR_CONNECTION_RESET');
  expect(paths(action.failures({}))).toEqual(['/save']);
});
