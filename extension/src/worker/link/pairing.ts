// Pairing by code, for a browser that cannot start the native host.

export interface Pairing {
  port: number;
  key: string;
  /** True while the key is still the one-time code. */
  fresh?: boolean;
}

/** Takes a code as people type it: in any case, with any spacing, and with 0, 1 and 8 for O, I and B. */
export function parseCode(code: string): Pairing {
  const [, port, rest] = /^\s*(\d{1,5})[^\da-z]+(.*)$/is.exec(code) ?? [];
  const key = (rest ?? '')
    .toUpperCase()
    .replace(/[^\dA-Z]/g, '')
    .replace(/[018]/g, (digit) => ({ 0: 'O', 1: 'I' })[digit] ?? 'B');
  if (key.length !== 16 || Number(port) > 65535) {
    throw new Error('A code looks like 7417-ABCD-EFGH-JKLM-NPQR. Run `pillion pair` to get one.');
  }
  return { port: Number(port), key, fresh: true };
}

export async function sign(key: string, text: string): Promise<string> {
  const bytes = new TextEncoder();
  const hmac = await crypto.subtle.importKey('raw', bytes.encode(key), { name: 'HMAC', hash: 'SHA-256' }, false, [
    'sign',
  ]);
  const signature = new Uint8Array(await crypto.subtle.sign('HMAC', hmac, bytes.encode(text)));
  return Array.from(signature, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

// The key is in IndexedDB because scripts injected into pages can read chrome.storage.local.
async function inStore<T>(use: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const opening = indexedDB.open('pillion', 1);
  opening.onupgradeneeded = () => opening.result.createObjectStore('link');
  const database = await resultOf(opening);
  try {
    return await resultOf(use(database.transaction('link', 'readwrite').objectStore('link')));
  } finally {
    database.close();
  }
}

function resultOf<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export function storedPairing(): Promise<Pairing | undefined> {
  return inStore((store) => store.get('pairing'));
}

export async function storePairing(pairing: Pairing): Promise<void> {
  await inStore((store) => store.put(pairing, 'pairing'));
}
