// The globals of Node that scripts use in passing, and that the sandbox lacks.
import type { Native } from '../../sandbox/guest/host';

declare const native: Native;

const began = Date.now();

function structuredClone(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value;
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof Set) return new Set([...value].map(structuredClone));
  if (value instanceof Map) return new Map(structuredClone([...value]) as [unknown, unknown][]);
  if (Array.isArray(value)) return value.map(structuredClone);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, structuredClone(item)]));
}

Object.assign(globalThis, {
  structuredClone,
  performance: { now: () => Date.now() - began },
  queueMicrotask: (run: () => void) => void Promise.resolve().then(run),
  btoa: (text: string) => native.toBase64([...String(text)].map((character) => character.charCodeAt(0))),
  atob: (text: string) => Array.from(native.fromBase64(String(text)), (byte) => String.fromCharCode(byte)).join(''),
});
