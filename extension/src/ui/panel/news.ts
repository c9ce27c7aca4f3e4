// The panel's one live region. Steps and progress stay out of it, or a screen reader would never stop talking.

import { byId, el } from '../dom';

export function announce(text: string): void {
  byId('news').replaceChildren(el('span', {}, text));
}
