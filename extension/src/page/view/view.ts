// The page's side of a script's evaluate: numbers the objects that the script reaches, and reads from runs of them.
import type { ViewAnswer, ViewRequest } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { ambiguous, locateAll } from '../targets/locate';
import { METHODS, type Read } from './methods';
import { isOffered, REFUSED, readProperty } from './properties';

/** A script that is killed closes nothing, so the oldest view makes way. */
const MAX_VIEWS = 128;
const MAX_CHARACTERS = 8_000_000;
/** Reading ahead is a guess, so it stops at either of these. */
const AHEAD_MS = 100;
const AHEAD_CHARACTERS = 1_000_000;

type Kind = 'values' | 'nodes' | 'lists';

/** Lists of objects that can be empty. An empty array of anything else is a value. */
const LIST_CLASSES = [NodeList, HTMLCollection, FileList];
const LIST_READS = /^(querySelectorAll|view\.descendants|elementsFromPoint|assigned(Nodes|Elements))$/;

/** How a value travels, or nothing if it may not leave the page. */
function kindOf(value: unknown, read: string): Kind | undefined {
  if (typeof value !== 'object') return typeof value === 'function' || value === REFUSED ? undefined : 'values';
  if (Array.isArray(value)) return LIST_READS.test(read) ? 'lists' : value.some(isOffered) ? undefined : 'values';
  if (LIST_CLASSES.some((kind) => value instanceof kind)) return 'lists';
  return isOffered(value) ? 'nodes' : undefined;
}

/** JSON has no NaN or Infinity, and a lone surrogate cannot cross the wire. */
function encodeValues(entries: unknown[]): ViewAnswer {
  const numbers: number[] = [];
  const values = entries.map((value, at) => {
    if (typeof value === 'string') return value.toWellFormed();
    if (typeof value !== 'number' || Number.isFinite(value)) return value;
    numbers.push(at);
    return String(value);
  });
  return { values, numbers };
}

class View {
  private readonly objects: object[] = [];
  private readonly numbers = new Map<object, number>();

  constructor() {
    this.numberOf(window);
    this.numberOf(document);
  }

  /**
   * Numbers all the first items, then all the second ones, and so on. A script that reads one cell of each row
   * then reads a run of numbers.
   */
  numberLists(lists: object[][]): number[][] {
    const numbered = lists.map((): number[] => []);
    let unfinished = [...lists.keys()];
    for (let at = 0; unfinished.length > 0; at++) {
      unfinished = unfinished.filter((list) => {
        const item = lists[list]?.[at];
        return item && numbered[list]?.push(this.numberOf(item));
      });
    }
    return numbered;
  }

  read({ read: name = '', args, node = 0, ahead = 0 }: ViewRequest): ViewAnswer {
    const read: Read = METHODS.get(name)?.(...(args ?? [])) ?? ((target) => readProperty(target, name));
    const run = { entries: [] as unknown[], absent: [] as number[], refused: [] as number[] };
    const deadline = performance.now() + AHEAD_MS;
    let kind: Kind | undefined;
    let hasNull = false;
    let size = 0;
    for (let at = 0; at <= Math.abs(ahead) && size < AHEAD_CHARACTERS; at++) {
      const target = this.objects[node + at * Math.sign(ahead)];
      if (!target || (at > 0 && performance.now() > deadline)) break;
      let value = read(target);
      const own = value === null || value === undefined ? undefined : kindOf(value, name);
      // An answer has one kind of entry, and null is no list.
      if ((own && kind && own !== kind) || (own === 'lists' && hasNull) || (value === null && kind === 'lists')) break;
      if (own === 'lists') value = Array.prototype.slice.call(value);
      size += typeof value === 'string' ? value.length : Array.isArray(value) ? value.length * 8 : 8;
      if (size > MAX_CHARACTERS) {
        if (at > 0) break;
        throw new Refusal('bad_argument', `This ${name} is over ${MAX_CHARACTERS} characters. Read a smaller part.`);
      }
      kind ??= own;
      hasNull ||= value === null;
      if (!own && value !== null) run[value === undefined ? 'absent' : 'refused'].push(at);
      run.entries.push(own ? value : null);
    }
    if (run.entries.length === 0) throw new Refusal('bad_argument', `The view has no object ${node}.`);
    return { ...this.encode(kind, run.entries), absent: run.absent, refused: run.refused };
  }

  private encode(kind: Kind | undefined, entries: unknown[]): ViewAnswer {
    if (kind === 'lists') return { lists: this.numberLists(entries.map((list) => (list ?? []) as object[])) };
    if (kind === 'nodes') return { nodes: entries.map((node) => (node ? this.numberOf(node) : -1)) };
    return encodeValues(entries);
  }

  private numberOf(object: object): number {
    let number = this.numbers.get(object);
    if (number === undefined) {
      number = this.objects.push(object) - 1;
      this.numbers.set(object, number);
    }
    return number;
  }
}

const views = new Map<number, View>();
/** It starts anywhere, so that a new document does not answer for a view of the one before. */
let lastView = Math.floor(Math.random() * 2 ** 30);

function open(locator: string, all?: boolean): ViewAnswer {
  const found = locateAll(locator);
  if (found.length > 1 && !all) throw ambiguous(locator, found);
  if (found.length === 0 && !all) return {};
  const view = new View();
  views.set(++lastView, view);
  views.delete(lastView - MAX_VIEWS);
  return { view: lastView, lists: view.numberLists([found]) };
}

export function answerView(request: ViewRequest): ViewAnswer {
  const { locator, all, view: id = 0, close } = request;
  if (locator) return open(locator, all);
  if (close) {
    views.delete(id);
    return {};
  }
  const view = views.get(id);
  if (!view) throw new Refusal('gone', 'The page was replaced while evaluate was reading it. Evaluate again.');
  try {
    return view.read(request);
  } catch (error) {
    if (error instanceof DOMException || error instanceof TypeError) return { thrown: [error.name, error.message] };
    throw error;
  }
}

export function closeViews(): void {
  views.clear();
}
