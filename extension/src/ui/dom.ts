// Builds elements. Text is only ever set as text.

export type Child = Node | string | false | undefined;

export function el<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...present(children));
  return element;
}

/** Marks that reorder text are dropped, so that a page cannot disguise what is asked. */
function present(children: Child[]): (Node | string)[] {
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

const drawn = new Map<string, string>();

/** Redraws a part only when its facts change, so that focus and a screen reader's place survive updates. */
export function draw(id: string, facts: unknown, content: () => Child[]): void {
  const key = JSON.stringify(facts);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  const children = present(content());
  byId(id).replaceChildren(...children);
  byId(id).hidden = children.length === 0;
}
