// What a script holds in place of a node, the window or the like: a proxy that reads from the page.
import { call, HANDLE, type Handle, handleOf, interfacesOf } from './handle';
import { LIST, listTraps } from './lists';
import { attributesOf, type Box, classListOf, datasetOf, rectOf, styleOf } from './parts';
import { DOCUMENT, WINDOW, type Wrappers } from './reader';
import { isProbe, NO_WRITES, refusal, strict } from './refusals';
import {
  comparePosition,
  contains,
  createTreeWalker,
  elementSibling,
  NODE_CONSTANTS,
  NODE_FILTER,
  sibling,
} from './traversal';

type Member = (handle: Handle, self: Node) => unknown;

/** The methods that the page runs as they are. */
const PAGE_METHODS = `querySelector querySelectorAll closest matches getElementById getElementsByTagName
  getElementsByClassName getElementsByName getAttribute getAttributeNames hasAttribute hasAttributes hasChildNodes
  getRootNode checkVisibility elementFromPoint elementsFromPoint assignedNodes assignedElements hasFocus getSelection
  toString`.split(/\s+/);

function required(value: unknown, method: string): Handle {
  const handle = handleOf(value);
  if (!handle) throw new TypeError(`${method} needs an element.`);
  return handle;
}

const METHODS: Record<string, (this: Node, ...args: never[]) => unknown> = {
  contains(other: Node | null) {
    return contains(this, other);
  },
  compareDocumentPosition(other: Node) {
    return comparePosition(this, other);
  },
  isSameNode(other: Node) {
    return this === other;
  },
  getBoundingClientRect() {
    const box = call<Box | undefined>(required(this, 'getBoundingClientRect'), 'getBoundingClientRect');
    if (!box) throw new TypeError('getBoundingClientRect needs an element.');
    return rectOf(box);
  },
  getClientRects() {
    return Object.setPrototypeOf(call<Box[]>(required(this, 'getClientRects'), 'getClientRects').map(rectOf), LIST);
  },
  createTreeWalker,
  valueOf() {
    return this;
  },
};

const WINDOW_METHODS: Record<string, unknown> = {
  getComputedStyle: (element: unknown, pseudo?: string) => styleOf(required(element, 'getComputedStyle'), pseudo ?? ''),
  requestAnimationFrame: (run: (time: number) => void) => setTimeout(() => run(Date.now()), 16),
  NodeFilter: NODE_FILTER,
};

const isElement = ({ reader, id }: Handle): boolean => reader.isMatch(id) || reader.read(id, 'nodeType') === 1;

/** These are cut from the whole address, in which the daemon knows a credential when it sees one. */
function addressPart(name: string, part: RegExp): Member {
  return ({ reader, id }) => {
    const href = reader.read(id, 'href');
    return typeof href === 'string' ? (part.exec(href)?.[1] ?? '') : reader.read(id, name);
  };
}

/** The members that are worked out here. Any other name is a property that the page reads or refuses. */
const MEMBERS = new Map<string | symbol, Member>([
  ['then', () => undefined],
  ['toJSON', () => undefined],
  ['constructor', (handle) => classNamed(interfacesOf(handle)[0] ?? '')],
  ['nextSibling', (_, self) => sibling(self, 1)],
  ['previousSibling', (_, self) => sibling(self, -1)],
  ['nextElementSibling', (_, self) => elementSibling(self, 1)],
  ['previousElementSibling', (_, self) => elementSibling(self, -1)],
  ['search', addressPart('search', /^[^#?]*(\?[^#]+)/)],
  ['hash', addressPart('hash', /(#.+)/)],
  ['attributes', attributesOf],
  ['dataset', (handle) => (isElement(handle) ? datasetOf(handle) : undefined)],
  ['classList', (handle) => (isElement(handle) ? classListOf(handle) : undefined)],
  ['style', (handle) => (isElement(handle) ? styleOf(handle, null) : undefined)],
]);

for (const name of PAGE_METHODS)
  METHODS[name] = function (...args) {
    const { reader, id } = handleOf(this) ?? required(this, name);
    return reader.call(id, name, args);
  };
for (const [name, value] of Object.entries({ ...METHODS, ...NODE_CONSTANTS })) MEMBERS.set(name, () => value);

const CLASS_NAME =
  /^((HTML|SVG|MathML)\w*Element|Element|Node|Text|Comment|(HTML)?Document|DocumentFragment|ShadowRoot)$/;
const classes = new Map<string, object>();

/** A DOM class, which serves for instanceof. */
function classNamed(name: string): object {
  if (!classes.has(name)) {
    // biome-ignore lint/complexity/useArrowFunction: `new` must reach the refusal, and an arrow is no constructor.
    const made = function () {
      throw refusal(`new ${name}`);
    };
    const isInstance = (value: unknown): boolean => {
      const handle = handleOf(value);
      return handle !== undefined && interfacesOf(handle).includes(name);
    };
    Object.defineProperties(made, { name: { value: name }, [Symbol.hasInstance]: { value: isInstance } });
    classes.set(name, Object.assign(made, NODE_CONSTANTS));
  }
  return classes.get(name) as object;
}

const TRAPS: ProxyHandler<Handle> = {
  ...NO_WRITES,
  get(handle, name, self) {
    // Most reads are of text that is here already, and each call that they skip counts in this interpreter.
    const known = handle.reader.properties[name]?.get(handle.id);
    if (typeof known === 'string') return known;
    if (name === HANDLE) return handle;
    const member = MEMBERS.get(name);
    if (member) return member(handle, self);
    return typeof name === 'string' ? handle.reader.read(handle.id, name) : undefined;
  },
  has: (handle, name) => typeof name === 'string' && call<boolean>(handle, 'view.has', name),
  ownKeys: () => [],
  getOwnPropertyDescriptor: () => undefined,
};

const WINDOW_TRAPS: ProxyHandler<Handle> = {
  ...TRAPS,
  get(handle, name, self) {
    if (typeof name === 'string') {
      if (name === 'window') return self;
      if (name === 'document') return handle.reader.object(DOCUMENT);
      if (Object.hasOwn(WINDOW_METHODS, name)) return WINDOW_METHODS[name];
      // These are also called bare, with no window in front.
      if (name === 'getSelection') return () => call(handle, name);
      if (name === 'matchMedia')
        return (media: string) =>
          strict('MediaQueryList', { media, matches: call(handle, 'view.matchesMedia', media) });
      if (CLASS_NAME.test(name)) return classNamed(name);
      if (Object.hasOwn(globalThis, name)) return Reflect.get(globalThis, name);
      // A node's members, such as dataset, may be the names of the page's globals here.
      if (!isProbe(name) && !(name in Object.prototype)) return handle.reader.read(WINDOW, name);
    }
    return TRAPS.get?.(handle, name, self);
  },
  ownKeys() {
    throw refusal("The list of the page's globals");
  },
};

export const wrappers: Wrappers = {
  object: (reader, id) => new Proxy({ reader, id }, id === WINDOW ? WINDOW_TRAPS : TRAPS),
  listTraps,
};
