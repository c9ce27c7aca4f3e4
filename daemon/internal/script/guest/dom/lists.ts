// NodeLists and HTMLCollections.
import type { Reader } from './reader';
import { isProbe, NO_WRITES } from './refusals';

const isNamed = (item: Element, name: string): boolean =>
  item.nodeType === 1 && (item.id === name || item.getAttribute('name') === name);

/** Several controls with one name are a list, whose value is that of the checked one. */
function itemsNamed(list: Element[], name: string): unknown {
  const found = list.filter((item) => isNamed(item, name)) as HTMLInputElement[];
  if (found.length < 2 || !found[0]?.form) return found[0];
  const chosen = found.find((item) => item.type === 'radio' && item.checked);
  return Object.assign(Object.setPrototypeOf(found, LIST), { value: chosen?.value ?? '' });
}

/** The prototype of the DOM's lists. */
export const LIST = Object.setPrototypeOf(
  {
    item(this: unknown[], at: number) {
      return this[at] ?? null;
    },
    namedItem(this: Element[], name: string) {
      return itemsNamed(this, name) ?? null;
    },
  },
  Array.prototype,
);

/** The traps that make an array of numbers a list of nodes. A script often uses one item, so each is made on demand. */
export function listTraps(reader: Reader): ProxyHandler<number[]> {
  return {
    ...NO_WRITES,
    get(ids, key, list) {
      if (key === 'length') return ids.length;
      if (key === Symbol.iterator) return () => reader.objectsOf(ids).values();
      const id = ids[key as never];
      if (typeof id === 'number') return reader.object(id);
      if (key in LIST || isProbe(key)) return LIST[key];
      if (key === 'selectedIndex') return list.findIndex((option: HTMLOptionElement) => option.selected);
      // A loop may end by reading past the last item.
      return Number.isNaN(Number(key)) ? itemsNamed(list, key as string) : undefined;
    },
  };
}
