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

const drawn = new Map<string, string>();

/** Redraws a part only when its facts change, so that focus and a screen reader's place survive updates. */
export function draw(id: string, data: unknown, content: () => Child[]): void {
  const key = JSON.stringify(data);
  if (drawn.get(id) === key) return;
  drawn.set(id, key);
  const children = cleaned(content());
  byId(id).replaceChildren(...children);
  byId(id).hidden = children.length === 0;
}
