// Turns what a function returned into plain data, by Playwright's rules.
import { type Handle, handleOf, interfacesOf } from './handle';

const LOCATION_PARTS = ['href', 'origin', 'protocol', 'host', 'hostname', 'port', 'pathname', 'search', 'hash'];

function describe(handle: Handle): unknown {
  const interfaces = interfacesOf(handle);
  const kind = ['Window', 'Document', 'Node'].find((name) => interfaces.includes(name));
  if (kind) return `ref: <${kind}>`;
  const parts = interfaces.includes('Location') ? LOCATION_PARTS : [];
  return Object.fromEntries(parts.map((part) => [part, handle.reader.read(handle.id, part)]));
}

export function serialize(result: unknown): unknown {
  const copies = new Map<object, unknown>();
  const copy = (value: unknown): unknown => {
    if (typeof value !== 'object') return typeof value === 'function' || typeof value === 'symbol' ? undefined : value;
    if (value === null) return null;
    const known = copies.get(value);
    if (known) return known;
    if (Array.isArray(value)) {
      const items: unknown[] = [];
      copies.set(value, items);
      for (let at = 0; at < value.length; at++) {
        const item = value[at];
        items.push(typeof item === 'string' ? item : copy(item));
      }
      return items;
    }
    const handle = handleOf(value);
    if (handle) return describe(handle);
    if (Object.getPrototypeOf(value) !== Object.prototype) {
      const isKept = [Date, RegExp, Error, URL].some((kind) => value instanceof kind) || ArrayBuffer.isView(value);
      if (isKept) return value;
    }
    const record: Record<string, unknown> = {};
    copies.set(value, record);
    for (const key of Object.keys(value)) {
      const item = (value as typeof record)[key];
      if (key !== '__proto__') record[key] = typeof item === 'string' ? item : copy(item);
    }
    return record;
  };
  return copy(result);
}
