import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { runInMainWorld } from '../../../src/worker/cdp/runtime';

function runAt(address, body) {
  const page = { location: new URL(address), ran: [] };
  const cdp = { send: async (_, { expression }) => runInNewContext(expression, page) };
  return runInMainWorld(cdp, body, {}, 1000).catch((thrown) => ({ thrown, ran: page.ran }));
}

test("a script runs in a web page, and not in one of the extension's own", async () => {
  expect(await runAt('https://shop.example/', 'return location.host')).toBe('shop.example');
  expect(await runAt('chrome-extension://abc/settings.html', 'ran.push(1)')).toEqual({
    thrown: 'The tab no longer shows a web page.',
    ran: [],
  });
});
