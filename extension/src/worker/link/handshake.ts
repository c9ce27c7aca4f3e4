// Opens the WebSocket. No request is served until the other end has proved that it is the daemon.

import {
  type Challenge,
  type Hello,
  KeyFromCode,
  type Message,
  NoticeChallenge,
  NoticeHello,
  NoticeProof,
  NoticeTwin,
  NoticeWelcome,
  type Ticket,
  Version,
  type Welcome,
} from '../../shared/protocol';
import { type Pairing, sign, storePairing } from './pairing';

export type Credentials = Ticket | Pairing;
export type Serve = (socket: WebSocket) => Promise<void>;

const HANDSHAKE_MS = 15_000;

/** Rejects if the daemon cannot be reached or trusted. Otherwise it resolves when `serve` does. */
export async function handshake(credentials: Credentials, build: string, serve: Serve): Promise<void> {
  const hello: Hello = { protocol: Version, proof: '', profileId: await profileId(), browser: browserName(), build };
  const socket = new WebSocket(`ws://127.0.0.1:${credentials.port}/bridge`);
  const timer = setTimeout(() => socket.close(), HANDSHAKE_MS);
  const exchange = (method: string, data: unknown) => {
    socket.send(JSON.stringify({ method, data }));
    return nextEvent(socket, 'onmessage').then(parseReply);
  };
  try {
    await nextEvent(socket, 'onopen');
    if ('key' in credentials) {
      await proveKey(credentials, hello, exchange);
    } else {
      const welcome = await exchange(NoticeHello, { ...hello, proof: credentials.extensionProof });
      if (requireWelcome(welcome).proof !== credentials.daemonProof) throw new Error('Another program holds the port.');
    }
  } catch (error) {
    socket.close();
    throw error;
  } finally {
    clearTimeout(timer);
  }
  // Only microtasks have run since the welcome, so no request has been missed.
  return serve(socket);
}

/** Each side proves that it has the pairing key. A one-time code is then replaced by a key derived from it. */
async function proveKey(
  pairing: Pairing,
  hello: Hello,
  exchange: (method: string, data: unknown) => Promise<Message>,
): Promise<void> {
  const nonce = crypto.randomUUID();
  const reply = await exchange(NoticeHello, { ...hello, key: pairing.fresh ? KeyFromCode : 'stored', nonce });
  const challenge = (reply.method === NoticeChallenge ? reply.data : {}) as Challenge;
  const proof = (purpose: string) =>
    sign(pairing.key, [purpose, pairing.port, hello.profileId, nonce, challenge.nonce].join('\n'));
  if (challenge.proof !== (await proof('daemon'))) {
    throw new Error('The code or key does not match. Run `pillion pair` for a new code.');
  }
  const key = await proof('key');
  requireWelcome(await exchange(NoticeProof, await proof('extension')));
  if (pairing.fresh) void storePairing({ port: pairing.port, key });
}

function nextEvent(socket: WebSocket, event: 'onopen' | 'onmessage'): Promise<unknown> {
  return new Promise((resolve, reject) => {
    socket[event] = resolve;
    socket.onclose = () => reject(new Error('Pillion did not answer. Run `pillion doctor`.'));
  });
}

async function parseReply(event: unknown): Promise<Message> {
  const message: Message = JSON.parse((event as MessageEvent).data);
  if (message.method === NoticeTwin) {
    await chrome.storage.local.remove('profileId');
    throw new Error('This profile is a copy of another, and gets a name of its own.');
  }
  const refusal = message.method === NoticeWelcome && (message.data as Welcome).error;
  if (refusal) throw new Error(refusal);
  return message;
}

function requireWelcome(message: Message): Welcome {
  const welcome = message.data as Welcome | undefined;
  if (message.method !== NoticeWelcome || welcome?.protocol !== Version) {
    throw new Error('The daemon speaks another protocol. Update Pillion, then run `pillion install`.');
  }
  return welcome;
}

async function profileId(): Promise<string> {
  const stored = await chrome.storage.local.get<{ profileId?: string }>('profileId');
  if (stored.profileId) return stored.profileId;
  const fresh = crypto.randomUUID();
  await chrome.storage.local.set({ profileId: fresh });
  return fresh;
}

function browserName(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const brands = userAgentData?.brands.map(({ brand }) => brand).join() ?? '';
  return ['Edge', 'Brave', 'Vivaldi', 'Opera', 'Chrome'].find((name) => brands.includes(name)) ?? 'Chromium';
}
