// Builds elements. Strings become text nodes, and are never parsed as HTML.

export type Child = Node | string | false | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...cleaned(children));
  return element;
}

/** Drops empty children, and bidirectional control characters, with which a web page could disguise what is asked. */
function cleaned(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (!child) return [];
    return [typeof child === 'string' ? child.replace(/\p{Bidi_Control}/gu, '') : child];
  });
}

export function byId<T extends HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Shows `commands` in a message as code. */
export function withCode(message: string): Child[] {
  return message.split('`').map((part, index) => (index % 2 ? el('code', {}, part) : part));
}

export const timeOfDay = (time: string): string => new Date(time).toLocaleTimeString([], { timeStyle: 'short' });

const drawn = new WeakMap<HTMLElement, string>();

/** Redraws a part only when its facts change, so that focus and a screen reader's place survive updates. */
export function draw(part: string | HTMLElement, data: unknown, content: () => Child[]): void {
  const element = typeof part === 'string' ? byId(part) : part;
  const key = JSON.stringify(data) ?? '';
  if (drawn.get(element) === key) return;
  drawn.set(element, key);
  const children = cleaned(content());
  element.replaceChildren(...children);
  element.hidden = children.length === 0;
}

export function setText(part: string | HTMLElement, text: string): void {
  draw(part, text, () => [text]);
}

/** One row of a list. It is made once, and then only updated. */
export interface Row<Item> {
  element: HTMLElement;
  update?(item: Item): void;
}

/** Returns a function that makes a list show these items. Rows that stay keep their focus and their state. */
export function listOf<Item extends { id: string | number }>(
  list: HTMLElement,
  makeRow: (item: Item) => Row<Item>,
): (items: Item[]) => void {
  const rows = new Map<Item['id'], Row<Item>>();
  return (items) => {
    for (const [id, { element }] of rows) {
      if (items.some((item) => item.id === id)) continue;
      // Otherwise the keyboard's user would start again from the top of the page.
      if (element.contains(document.activeElement))
        list.closest<HTMLElement>('[tabindex="-1"]')?.focus({ preventScroll: true });
      element.remove();
      rows.delete(id);
    }
    items.forEach((item, index) => {
      const row = rows.get(item.id) ?? makeRow(item);
      rows.set(item.id, row);
      row.update?.(item);
      if (list.children[index] !== row.element) list.insertBefore(row.element, list.children[index] ?? null);
    });
    list.hidden = items.length === 0;
  };
}

/** For a button that turns into its opposite, which the second half of a double click would press. */
export const onSingleClick =
  (press: () => unknown) =>
  (event: MouseEvent): void => {
    if (event.detail <= 1) press();
  };
