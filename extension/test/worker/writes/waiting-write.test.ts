import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Debugger } from '../../../src/worker/cdp/debugger';
import type { PausedRequest } from '../../../src/worker/cdp/paused-requests';
import { WaitingWrite } from '../../../src/worker/writes/waiting-write';

const request = { url: 'https://a.example/items/7', method: 'DELETE', headers: {} };
const paused = { requestId: 'first', networkId: 'n', resourceType: 'XHR', request } as unknown as PausedRequest;

function start(canPark = true) {
  const commands: string[] = [];
  const send = async (method: string, { url }: { url?: string }) => void commands.push(url ? 'park' : method);
  return { commands, write: new WaitingWrite({ send } as unknown as Debugger, paused, 'input', canPark, () => {}) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('a write whose verdict is late is parked, and sent once when it comes', () => {
  const { commands, write } = start();
  vi.advanceTimersByTime(600);
  write.decide('send');
  expect(commands).toEqual(['park']);
  expect(write.accept(paused, true)).toBe(true);
  const again = { ...paused, requestId: 'second' };
  expect([write.accept(again, false), write.accept(again, false)]).toEqual([true, false]);
  expect(commands).toEqual(['park', 'Fetch.fulfillRequest', 'Fetch.continueRequest']);
});

test('an approval does not pass another request', () => {
  const { write } = start();
  write.decide('hold');
  write.accept(paused, true);
  write.decide('send');
  const other = { ...paused, request: { ...paused.request, url: 'https://a.example/items/8' } };
  expect(write.accept(other, false)).toBe(false);
  vi.runAllTimers();
  expect(write.stage).toBe('dropped');
});

test('a write that cannot be parked is dropped rather than left paused', () => {
  for (const isAnswered of [true, false]) {
    const { commands, write } = start(false);
    if (isAnswered) write.decide('hold');
    vi.runAllTimers();
    write.decide('send');
    expect(commands).toEqual(['Fetch.failRequest']);
  }
});
