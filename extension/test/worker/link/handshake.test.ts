import { createHmac } from 'node:crypto';
import { beforeEach, expect, test, vi } from 'vitest';
import { Version } from '../../../src/shared/protocol';
import { handshake } from '../../../src/worker/link/handshake';
import { storePairing } from '../../../src/worker/link/pairing';

vi.mock('../../../src/worker/link/pairing', async (original) => ({ ...(await original()), storePairing: vi.fn() }));

const ticket = { port: 7417, extensionProof: 'from-extension', daemonProof: 'from-daemon' };
const serve = vi.fn();
const welcome = (data) => ({ method: 'welcome', data: { protocol: Version, ...data } });

beforeEach(() => {
  vi.clearAllMocks();
  vi.stubGlobal('chrome', { storage: { local: { get: async () => ({ profileId: 'profile' }) } } });
});

/** Replaces WebSocket with a peer that answers each message. Returns the messages that it has received. */
function stubDaemon(answer) {
  const received = [];
  vi.stubGlobal(
    'WebSocket',
    class {
      constructor() {
        setTimeout(() => this.onopen());
      }
      send(text) {
        received.push(JSON.parse(text));
        setTimeout(() => this.onmessage({ data: JSON.stringify(answer(received.at(-1))) }));
      }
      close() {}
    },
  );
  return received;
}

function proof(key, purpose, nonce, port = 7417) {
  return createHmac('sha256', key).update([purpose, port, 'profile', nonce, 'theirs'].join('\n')).digest('hex');
}

function stubPairedDaemon(key, port) {
  return stubDaemon(({ method, data }) =>
    method === 'hello'
      ? { method: 'challenge', data: { nonce: 'theirs', proof: proof(key, 'daemon', data.nonce, port) } }
      : welcome(),
  );
}

test("a daemon that shows the ticket's proof is served", async () => {
  const received = stubDaemon(() => welcome({ proof: 'from-daemon' }));
  await handshake(ticket, 'build', serve);
  expect(received).toMatchObject([{ method: 'hello', data: { proof: 'from-extension', profileId: 'profile' } }]);
  expect(serve).toHaveBeenCalledOnce();
});

test.each([
  ['echoes our own proof', welcome({ proof: 'from-extension' }), 'Another program holds the port'],
  ['has another version', welcome({ proof: 'from-daemon', protocol: Version + 1 }), 'another protocol'],
  ['sends a request first', { id: 1, method: 'tabs' }, 'another protocol'],
  ['refuses', welcome({ error: 'The ticket has expired.' }), 'The ticket has expired.'],
])('a peer that %s is not served', async (_, reply, message) => {
  stubDaemon(() => reply);
  await expect(handshake(ticket, 'build', serve)).rejects.toThrow(message);
  expect(serve).not.toHaveBeenCalled();
});

test('a one-time code is proved without being sent, and replaced by a derived key', async () => {
  const received = stubPairedDaemon('ONETIMECODE');
  await handshake({ port: 7417, key: 'ONETIMECODE', fresh: true }, 'build', serve);
  const { nonce } = received[0].data;
  expect(received[1]).toEqual({ method: 'proof', data: proof('ONETIMECODE', 'extension', nonce) });
  expect(JSON.stringify(received)).not.toContain('ONETIMECODE');
  expect(storePairing).toHaveBeenCalledWith({ port: 7417, key: proof('ONETIMECODE', 'key', nonce) });
});

test.each([
  ['another key', 'other', 7417],
  ['another port', 'key', 7418],
])('a challenge signed for %s gets no proof', async (_, key, port) => {
  const received = stubPairedDaemon(key, port);
  await expect(handshake({ port: 7417, key: 'key' }, 'build', serve)).rejects.toThrow('does not match');
  expect(received).toHaveLength(1);
  expect(serve).not.toHaveBeenCalled();
});
