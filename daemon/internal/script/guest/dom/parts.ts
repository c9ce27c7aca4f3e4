// The objects that hang from an element: its dataset, classes, attributes, styles and boxes.
import { call, type Handle } from './handle';
import { LIST } from './lists';
import { isProbe, NO_WRITES, refusal, strict } from './refusals';

const attribute = (element: Handle, name: string) =>
  element.reader.call(element.id, 'getAttribute', [name]) as string | null | undefined;
const attributeNames = (element: Handle) => call<string[] | undefined>(element, 'getAttributeNames');

/** The traps of a read-only record whose entries are fetched when they are needed. */
function recordTraps<Target extends object>(
  keysOf: (target: Target) => string[],
  valueAt: (target: Target, key: string) => unknown,
): ProxyHandler<Target> {
  return {
    ...NO_WRITES,
    get: (target, key) => (typeof key === 'symbol' ? undefined : (valueAt(target, key) ?? Reflect.get({}, key))),
    has: (target, key) => typeof key === 'string' && valueAt(target, key) !== undefined,
    ownKeys: keysOf,
    getOwnPropertyDescriptor(target, key) {
      const value = typeof key === 'string' ? valueAt(target, key) : undefined;
      return value === undefined ? undefined : { value, enumerable: true, configurable: true };
    },
  };
}

const dataNames = new Map<string, string>();

function dataName(key: string): string {
  let name = dataNames.get(key);
  if (!name) {
    name = `data-${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
    dataNames.set(key, name);
  }
  return name;
}

const DATASET = recordTraps<Handle>(
  (element) =>
    (attributeNames(element) ?? [])
      .filter((name) => name.startsWith('data-'))
      .map((name) => name.slice(5).replace(/-([a-z])/g, (_, letter) => letter.toUpperCase())),
  (element, key) => attribute(element, dataName(key)) ?? undefined,
);

export function datasetOf(element: Handle): object {
  return new Proxy(element, DATASET);
}

/** The inline style if `pseudo` is null, and otherwise the computed one. */
export function styleOf(element: Handle, pseudo: string | null): object {
  const read = (key: string) => call<string | undefined>(element, 'view.style', key, pseudo);
  const names = () => Array.from({ length: Number(read('length')) }, (_, at) => read(String(at)));
  const methods = {
    getPropertyValue: (name: string) => read(name) ?? '',
    item: (at: number) => read(String(at)) ?? '',
    [Symbol.iterator]: () => names().values(),
  };
  let whole: Map<string, string> | undefined;
  const traps = recordTraps<typeof methods>(
    () => {
      whole = new Map(call<[string, string][]>(element, 'view.styleEntries', pseudo));
      return [...whole.keys()];
    },
    (_, key) => whole?.get(key) ?? read(key),
  );
  traps.get = (target, key) =>
    key in target || isProbe(key) ? Reflect.get(target, key) : (whole?.get(key as string) ?? read(key as string));
  return new Proxy(methods, traps);
}

const refuser = (name: string) => () => {
  throw refusal(name);
};

const TOKEN_LIST = Object.setPrototypeOf(
  {
    contains: Array.prototype.includes,
    get value() {
      return String(this);
    },
    toString(this: string[]) {
      return this.join(' ');
    },
    add: refuser('classList.add'),
    remove: refuser('classList.remove'),
    toggle: refuser('classList.toggle'),
    replace: refuser('classList.replace'),
  },
  LIST,
);

export function classListOf(element: Handle): string[] {
  const classes = attribute(element, 'class')?.match(/[^ \t\n\f\r]+/g) ?? [];
  return Object.setPrototypeOf([...new Set(classes)], TOKEN_LIST);
}

export function attributesOf(element: Handle): object | undefined {
  const list = attributeNames(element)?.map((name) => {
    const value = attribute(element, name);
    return strict('Attr', { name, value, localName: name, nodeName: name, nodeValue: value, textContent: value });
  });
  if (!list) return undefined;
  const named = (name: string) => list.find((item) => item.name === name);
  const getNamedItem = (name: string) => named(name.toLowerCase()) ?? null;
  return new Proxy(Object.setPrototypeOf(list, Object.setPrototypeOf({ getNamedItem }, LIST)), {
    ...NO_WRITES,
    get: (target, key) => (key in target || isProbe(key) ? Reflect.get(target, key) : named(key as string)),
  });
}

export type Box = [x: number, y: number, width: number, height: number];

const RECT = {
  toJSON() {
    return { ...this };
  },
};

export function rectOf([x, y, width, height]: Box): object {
  return { __proto__: RECT, x, y, width, height, top: y, right: x + width, bottom: y + height, left: x };
}
