// Reads from the page's numbered objects. A round trip for each property would be far too slow, so a miss fetches
// the same property of the next objects too, and of more of them each time.
import type { ViewAnswer, ViewRequest } from '../../../../../extension/src/shared/protocol';
import { refusal } from './refusals';

export interface ViewLink {
  ask(request: ViewRequest): Promise<ViewAnswer>;
  askNow(request: ViewRequest): ViewAnswer;
}

/** The first miss reads nothing ahead, so that a small function stays cheap on a huge page. */
const READ_AHEAD = [0, 32, 512];
const MOST_AHEAD = 8192;
/** A function that makes more different reads than this probably has another selector for each element. */
const EAGER_COLUMNS = 24;

export const WINDOW = 0;
export const DOCUMENT = 1;
const OWNERS = ['window.', 'document.'];

const ABSENT = Symbol('absent');
const REFUSED = Symbol('refused');

/** One read, by the number of each object that it has been fetched for. */
type Column = Map<number, unknown>;

/** Makes what the script holds in place of the page's objects. */
export interface Wrappers {
  object(reader: Reader, id: number): object;
  listTraps(reader: Reader): ProxyHandler<number[]>;
}

export class Reader {
  /** The columns of properties, by name. */
  properties: Record<string | symbol, Column | undefined> = Object.create(null);
  /** The columns of methods, by name and then by arguments. */
  private methods: Record<string, Record<string, Column>> = Object.create(null);
  private readonly misses = new Map<Column, number>();
  private readonly objects: object[] = [];
  private readonly matches: number;
  private readonly listTraps: ProxyHandler<number[]>;
  /** The length of the longest list so far, which a loop is likely to go through. */
  private longest = 0;
  private isClosed = false;

  constructor(
    private readonly link: ViewLink,
    private readonly opened: ViewAnswer,
    private readonly wrappers: Wrappers,
  ) {
    this.matches = opened.lists?.[0]?.length ?? 0;
    this.listTraps = wrappers.listTraps(this);
  }

  object(id: number): object {
    this.objects[id] ??= this.wrappers.object(this, id);
    return this.objects[id];
  }

  /** Whether this is one of the elements that the locator matched. */
  isMatch(id: number): boolean {
    return id > DOCUMENT && id <= DOCUMENT + this.matches;
  }

  read(id: number, name: string): unknown {
    this.properties[name] ??= new Map();
    return this.entry(this.properties[name], id, name);
  }

  call(id: number, name: string, args: unknown[]): unknown {
    const key = args.length === 1 && typeof args[0] === 'string' ? args[0] : `\0${JSON.stringify(args)}`;
    this.methods[name] ??= Object.create(null);
    const columns = this.methods[name] as Record<string, Column>;
    columns[key] ??= new Map();
    return this.entry(columns[key], id, name, args);
  }

  /** Drops what was read, because time has passed. */
  forget(): void {
    this.properties = Object.create(null);
    this.methods = Object.create(null);
    this.misses.clear();
  }

  close(): void {
    this.isClosed = true;
    if (!this.opened.view) return;
    // If the page has gone, so has its table.
    this.link.ask({ view: this.opened.view, frame: this.opened.frame, close: true }).catch(() => {});
  }

  private entry(column: Column, id: number, name: string, args?: unknown[]): unknown {
    let value = column.get(id);
    if (value === undefined) value = this.fetch(column, id, name, args);
    if (typeof value === 'function') return value(id);
    if (typeof value !== 'symbol') return value;
    if (value === ABSENT) return undefined;
    // The view's own reads take the property that the script asked for as their argument.
    throw refusal(`${OWNERS[id] ?? ''}${name.startsWith('view.') ? args?.[0] : name}`);
  }

  private aheadOf(column: Column, id: number): number {
    const misses = this.misses.get(column) ?? 0;
    this.misses.set(column, misses + 1);
    // The function of evaluateAll is expected to read from every match.
    const matches = id > DOCUMENT && this.misses.size <= EAGER_COLUMNS ? this.matches : 0;
    const expected = Math.max(matches - 1, misses > 0 ? this.longest - 1 : 0);
    return Math.min(Math.max(READ_AHEAD[misses] ?? MOST_AHEAD, expected), MOST_AHEAD);
  }

  private fetch(entries: Column, id: number, name: string, args?: unknown[]): unknown {
    if (this.isClosed) throw new Error(`${name} was read after evaluate had ended. Return plain data from evaluate.`);
    const step = entries.has(id + 1) && !entries.has(id - 1) ? -1 : 1;
    const ahead = step * this.aheadOf(entries, id);
    const { view, frame } = this.opened;
    const answer = this.link.askNow({ view, frame, read: name, args, node: id, ahead });
    if (answer.thrown) throw Object.assign(new Error(answer.thrown[1]), { name: answer.thrown[0] });

    const { values, nodes, lists } = answer;
    this.longest = Math.max(this.longest, lists?.[0]?.length ?? 0);
    const count = (values ?? nodes ?? lists ?? []).length;
    if (values) for (let at = 0; at < count; at++) entries.set(id + at * step, values[at]);
    else {
      // Most of what is read ahead is never used, so an entry stays a shared function until it is asked for.
      const unwrap = (of: number): unknown => {
        const at = (of - id) * step;
        const node = nodes?.[at] ?? -1;
        const value = lists ? new Proxy(lists[at] ?? [], this.listTraps) : node < 0 ? null : this.object(node);
        entries.set(of, value);
        return value;
      };
      for (let at = 0; at < count; at++) entries.set(id + at * step, unwrap);
    }
    for (const at of answer.numbers ?? []) entries.set(id + at * step, Number(values?.[at]));
    for (const at of answer.absent ?? []) entries.set(id + at * step, ABSENT);
    for (const at of answer.refused ?? []) entries.set(id + at * step, REFUSED);
    return entries.get(id);
  }

  objectsOf(ids: number[]): object[] {
    const { objects, wrappers } = this;
    return ids.map((id) => (objects[id] ??= wrappers.object(this, id)));
  }
}
