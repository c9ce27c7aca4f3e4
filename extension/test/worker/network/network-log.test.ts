import { beforeEach, expect, test } from 'vitest';
import { NetworkLog } from '../../../src/worker/network/network-log';
import { respond, start } from './requests';

let log: NetworkLog;
beforeEach(() => {
  log = new NetworkLog();
});
const hasEnded = (entry) => entry.endedAt !== undefined;

test.each([
  ['an error status', { status: 500 }, 0, true],
  ['no content', { status: 204 }, 0, true],
  ['all of its stated length', { headers: { 'Content-Length': '10' } }, 10, true],
  ['part of its stated length', { headers: { 'Content-Length': '10' } }, 9, false],
  ['a compressed body', { headers: { 'Content-Length': '10', 'Content-Encoding': 'gzip' } }, 10, false],
  ['a body of unknown length', {}, 10, false],
])('whether a response with %s has ended is known without its last event', (_, response, dataLength, ended) => {
  const entry = start(log, '/a');
  respond(log, entry, response);
  log.received({ requestId: entry.requestId, dataLength });
  expect(hasEnded(entry)).toBe(ended);
});

test('credentials in headers are masked', () => {
  const entry = start(log, '/a', { headers: { Authorization: 'Bearer x', 'X-Api-Key': 'k', Accept: '*/*' } });
  respond(log, entry, { headers: { 'set-cookie': 'id=1' } });
  expect(entry.requestHeaders).toEqual({ Authorization: '••••', 'X-Api-Key': '••••', Accept: '*/*' });
  expect(entry.responseHeaders).toEqual({ 'set-cookie': '••••' });
});

test('a redirect ends one entry and starts another', () => {
  const { requestId } = start(log, '/old');
  start(log, '/new', { requestId, redirectResponse: { status: 302 } });
  expect(log.entries.map((entry) => [entry.status, hasEnded(entry)])).toEqual([
    [302, true],
    [undefined, false],
  ]);
});

test("a data URL is not logged, and a worker's script is never left open", () => {
  expect(start(log, 'data:text/plain,a')).toBeUndefined();
  expect(hasEnded(start(log, '/worker.js', { loaderId: '' }))).toBe(true);
});

test("a new document ends the old one's requests", () => {
  const old = start(log, '/poll');
  const document = start(log, '/next', { type: 'Document' });
  respond(log, document, { status: 201 });
  log.committed(document.requestId);
  expect([old, document].map(hasEnded)).toEqual([true, false]);
  expect(log).toMatchObject({ documentStartIndex: document.index, documentStatus: 201 });
});

test("a removed frame ends only its own session's requests", () => {
  const entries = [start(log, '/top'), start(log, '/frame', { sessionId: 'child' })];
  log.endAll('child');
  expect(entries.map(hasEnded)).toEqual([false, true]);
});

test('a full log drops its oldest entries, and keeps their numbering', () => {
  for (let count = 0; count < 1005; count++) start(log, '/a');
  expect(log.since(0)).toHaveLength(1000);
  expect(log.since(1004).map(({ index }) => index)).toEqual([1004, 1005]);
});
