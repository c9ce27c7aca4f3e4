// What a locator must know of its element before some actions. These functions run on the view of the DOM.
import type { Point } from '../../../../extension/src/shared/protocol';

interface Node {
  clientLeft: number;
  clientTop: number;
  control?: Node;
  options?: Offered[];
  parentNode: Node | null;
  host?: Node;
  assignedSlot?: Node | null;
  getBoundingClientRect(): Point & { width: number; height: number };
  getRootNode(): { elementFromPoint(x: number, y: number): Node | null };
}

/** Where the pointer goes, from the element's corner, or null if something else lies there. */
export function offsetIn(element: Node, { position, force }: { position?: Point; force?: boolean }): Point | null {
  const { x, y, width, height } = element.getBoundingClientRect();
  const offset = position
    ? { x: element.clientLeft + position.x, y: element.clientTop + position.y }
    : { x: width / 2, y: height / 2 };
  if (force) return offset;
  let hit = element.getRootNode().elementFromPoint(x + offset.x, y + offset.y);
  while (hit && hit !== element) hit = hit.assignedSlot ?? hit.parentNode ?? hit.host ?? null;
  return hit ? offset : null;
}

export interface Offered {
  value: string;
  label: string;
}
export type Option = string | (Partial<Offered> & { index?: number });

export const indexOfOption = ({ index }: { index: number }): Option => ({ index });

export function optionsOf(element: Node): Offered[] {
  return [...((element.control ?? element).options ?? [])].map(({ value, label }) => ({ value, label }));
}

/**
 * The word by which browser_select_option, which tries labels before values, finds the option that Playwright would.
 * An option that is not there yet keeps the script's own word.
 */
export function wordFor(option: Option, offered: Offered[]): string {
  const wanted = typeof option === 'object' ? option : { value: String(option), label: String(option) };
  const found = offered.find(
    ({ value, label }, index) => value === wanted.value || label === wanted.label || index === wanted.index,
  );
  if (!found) return wanted.value ?? wanted.label ?? `number ${wanted.index}`;
  if (found.label && offered.find(({ label }) => label === found.label) === found) return found.label;
  const first =
    offered.find(({ label }) => label === found.value) ?? offered.find(({ value }) => value === found.value);
  if (first?.value === found.value) return found.value;
  throw new Error(
    `The option ${JSON.stringify(found.label)} shares its label and its value with others. Choose it with the arrow keys.`,
  );
}
