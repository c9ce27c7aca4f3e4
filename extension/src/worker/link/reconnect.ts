// Finds the daemon, and finds it again whenever the link drops.

import { type HostRequest, NativeHost, type Ticket } from '../../shared/protocol';
import { messageOf } from '../../shared/refusal';
import { type Credentials, handshake, type Serve } from './handshake';
import { type Pairing, parseCode, storedPairing } from './pairing';
import { setLinkState } from './state';

declare const PILLION_BUILD: string;

let host: chrome.runtime.Port | undefined;
/** Ends the current wait between attempts. */
let wake = () => {};
let typedCode: { pairing: Pairing; outcome: PromiseWithResolvers<void> } | undefined;

export function stayConnected(serve: Serve): void {
  // The browser stops a worker that has no link and no native host. These events start it again.
  chrome.runtime.onStartup.addListener(retryNow);
  chrome.alarms.onAlarm.addListener(retryNow);
  void chrome.alarms.create('link', { periodInMinutes: 0.5 });
  void connectForever(serve);
}

export function retryNow(): void {
  wake();
}

/** Asks the native host to start the daemon. */
export function startDaemon(): void {
  if (!host) throw new Error('Run `pillion service start` in a terminal.');
  host.postMessage({ start: true } satisfies HostRequest);
}

/** Resolves once the daemon has accepted the code. */
export function pairWithCode(code: string): Promise<void> {
  typedCode = { pairing: parseCode(code), outcome: Promise.withResolvers() };
  wake();
  return typedCode.outcome.promise;
}

async function connectForever(serve: Serve): Promise<never> {
  for (let failures = 0; ; failures++) {
    const began = Date.now();
    const connected = await connect(serve);
    // A link that drops at once is retried a little later, or it would be a busy loop.
    if (connected) failures = Date.now() - began > 1000 ? 0 : Math.min(failures, 4);
    if (typedCode) continue;
    await new Promise<void>((resolve) => {
      wake = resolve;
      setTimeout(resolve, Math.min(25 * 2 ** failures, 30_000));
    });
  }
}

async function connect(serve: Serve): Promise<boolean> {
  const typed = typedCode;
  typedCode = undefined;
  try {
    const credentials = typed?.pairing ?? (await findDaemon());
    if (!credentials) return false;
    await reloadIfReplaced();
    await handshake(credentials, PILLION_BUILD, (socket) => {
      const dropped = serve(socket);
      setLinkState({ phase: 'connected' });
      typed?.outcome.resolve();
      return dropped;
    });
    setLinkState({ phase: 'connecting' });
    return true;
  } catch (error) {
    if (typed) typed.outcome.reject(error);
    else setLinkState({ phase: 'refused', detail: messageOf(error) });
    return false;
  }
}

async function findDaemon(): Promise<Credentials | undefined> {
  const { daemon } = await readStamp();
  if (daemon) return daemon;
  const ticket = await askHost();
  if (ticket.port) return ticket;
  const pairing = await storedPairing();
  if (!pairing) {
    setLinkState({ phase: 'unreachable', detail: ticket.error });
    return undefined;
  }
  // The browser delays WebSockets that keep failing, so poll with a plain HTTP request.
  while (!(await isListening(pairing.port))) {
    setLinkState({ phase: 'stopped', paired: true });
    await new Promise((resolve) => setTimeout(resolve, 1500));
    await chrome.runtime.getPlatformInfo(); // Any API call keeps the worker awake.
    if (typedCode) return undefined;
  }
  return pairing;
}

function isListening(port: number): Promise<boolean> {
  return fetch(`http://127.0.0.1:${port}/healthz`, { signal: AbortSignal.timeout(2000) }).then(
    () => true,
    () => false,
  );
}

/** Asks the native host for a ticket. The host answers once the daemon runs, so the worker does not have to poll. */
function askHost(): Promise<Ticket> {
  const port = chrome.runtime.connectNative(NativeHost);
  host = port;
  return new Promise<Ticket>((resolve) => {
    wake = () => typedCode && resolve({});
    port.onDisconnect.addListener(() => resolve({ error: chrome.runtime.lastError?.message }));
    port.onMessage.addListener((ticket: Ticket) => {
      if (ticket.port) resolve(ticket);
      else setLinkState({ phase: 'stopped', detail: ticket.error });
    });
  }).finally(() => {
    port.disconnect();
    host = undefined;
  });
}

/** What the extension's folder says now. Only a throwaway browser's copy is bound to a daemon. */
function readStamp(): Promise<{ build: string; daemon?: Pairing }> {
  return fetch('build.json', { cache: 'no-store' })
    .then((response) => response.json())
    .catch(() => ({ build: PILLION_BUILD }));
}

/** An upgraded daemon rewrites the extension's folder before it listens. Reloads at most once for each build. */
async function reloadIfReplaced(): Promise<void> {
  const { build } = await readStamp();
  if (build === PILLION_BUILD) return;
  const attempt = `${PILLION_BUILD} ${build}`;
  if ((await chrome.storage.local.get('reloaded')).reloaded === attempt) return;
  await chrome.storage.local.set({ reloaded: attempt });
  chrome.runtime.reload();
}
