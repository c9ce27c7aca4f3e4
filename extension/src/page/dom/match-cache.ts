// Keeps the elements that match a selector until a mutation affects them, so that a small change in a large
// document does not cost a search of all of it.
import { isElement } from './flat-tree';

/** After more changes than this, a new search is quicker than checking each. */
const MAX_CHANGES = 100;

interface Entry {
  found: Element[];
  /** What has been added, and what has had an attribute changed, since the search. */
  added: Element[];
  edited: Element[];
}

function holds({ found, added, edited }: Entry, selector: string): boolean {
  return (
    found.every((element) => element.isConnected) &&
    edited.every((element) => element.matches(selector) === found.includes(element)) &&
    !added.some((element) => element.matches(selector) || element.querySelector(selector))
  );
}

export class MatchCache {
  private readonly entries = new Map<string, Entry>();

  get(selector: string, search: () => Element[]): Element[] {
    const entry = this.entries.get(selector);
    const found = entry && holds(entry, selector) ? entry.found : search();
    this.entries.set(selector, { found, added: [], edited: [] });
    return found;
  }

  note(records: MutationRecord[]): void {
    if (records.length > MAX_CHANGES) this.clear();
    if (this.entries.size === 0 || records.length === 0) return;
    const added = records.flatMap((record) => [...record.addedNodes].filter(isElement));
    const edited = records.flatMap(({ type, target }) => (type === 'attributes' ? [target as Element] : []));
    for (const [selector, entry] of this.entries) {
      entry.added = entry.added.concat(added);
      entry.edited = entry.edited.concat(edited);
      if (entry.added.length + entry.edited.length > MAX_CHANGES) this.entries.delete(selector);
    }
  }

  clear(): void {
    this.entries.clear();
  }
}
