// Reads from the page's numbered objects. A round trip for each property would be far too slow, so a miss fetches
// the same property of the next objects too, and of more of them each time.
import type { ViewAnswer, ViewRequest } from '../../../../../extension/src/shared/protocol';
import { refusal } from './refusals';

export interface ViewLink {
  ask(request: ViewRequest): Promise<ViewAnswer>;
  askNow(request: ViewRequest): ViewAnswer;
}

/** The first miss reads nothing ahead, so that a small function stays cheap on a huge page. */
const READ_AHEAD = [0, 32, 512, 5000];

export const WINDOW = 0;
const OWNERS = ['window.', 'document.'];

const ABSENT = Symbol('absent');
const REFUSED = Symbol('refused');

/** One read, for each object that it has been fetched for. */
interface Column {
  entries: Map<number, unknown>;
  misses: number;
}

/** Makes what the script holds in place of the page's objects. */
export interface Wrappers {
  object(reader: Reader, id: number): object;
  list(items: object[], read: string): object[];
}

export class Reader {
  private columns = new Map<string, Column>();
  private readonly objects: object[] = [];
  private isClosed = false;

  constructor(
    private readonly link: ViewLink,
    private readonly opened: ViewAnswer,
    private readonly wrappers: Wrappers,
  ) {}

  object(id: number): object {
    this.objects[id] ??= this.wrappers.object(this, id);
    return this.objects[id];
  }

  /** Reads a property, or calls a method. `key` must differ wherever the name or the arguments do. */
  read(id: number, name: string, args?: unknown[], key = name): unknown {
    let value = this.columns.get(key)?.entries.get(id);
    if (value === undefined) value = this.fetch(id, name, args, key);
    if (typeof value === 'function') return value(id);
    if (typeof value !== 'symbol') return value;
    // The argument of these two is the property that the script asked for.
    const asked = name === 'has' || name === 'style' ? args?.[0] : name;
    if (value === REFUSED) throw refusal(`${OWNERS[id] ?? ''}${asked}`);
    return undefined;
  }

  /** Drops what was read, because time has passed. */
  forget(): void {
    this.columns = new Map();
  }

  close(): void {
    this.isClosed = true;
    if (!this.opened.view) return;
    // If the page has gone, so has its table.
    this.link.ask({ view: this.opened.view, frame: this.opened.frame, close: true }).catch(() => {});
  }

  private fetch(id: number, name: string, args: unknown[] | undefined, key: string): unknown {
    if (this.isClosed) throw new Error(`${name} was read after evaluate had ended. Return plain data from evaluate.`);
    const column = this.columns.get(key) ?? { entries: new Map(), misses: 0 };
    const { entries } = column;
    this.columns.set(key, column);
    const step = entries.has(id + 1) && !entries.has(id - 1) ? -1 : 1;
    const ahead = step * (READ_AHEAD[Math.min(column.misses++, READ_AHEAD.length - 1)] ?? 0);
    const { view, frame } = this.opened;
    const answer = this.link.askNow({ view, frame, read: name, args, node: id, ahead });
    if (answer.thrown) throw Object.assign(new Error(answer.thrown[1]), { name: answer.thrown[0] });

    const { values, nodes, lists } = answer;
    const count = (values ?? nodes ?? lists ?? []).length;
    if (values) for (let at = 0; at < count; at++) entries.set(id + at * step, values[at]);
    else {
      // Most of what is read ahead is never used, so an entry stays a shared function until it is asked for.
      const unwrap = (of: number): unknown => {
        const at = (of - id) * step;
        const node = nodes?.[at] ?? -1;
        const value = lists ? this.list(lists[at] ?? [], name) : node < 0 ? null : this.object(node);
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

  private list(ids: number[], name: string): object[] {
    return this.wrappers.list(this.objectsOf(ids), name);
  }

  objectsOf(ids: number[]): object[] {
    const { objects, wrappers } = this;
    return ids.map((id) => (objects[id] ??= wrappers.object(this, id)));
  }
}
