// Runs in the page's own world through the debugger, whose console can see event listeners.

type GetListeners = (target: EventTarget) => Record<string, unknown[]>;

/** Fires an event at each element that has no role of its own and listens for clicks. It is sent as text. */
export function reportListeners(channel: string, getListeners: GetListeners): void {
  const CANDIDATES = 'div,span,li,td,tr,img,svg,p,i,h1,h2,h3,h4,article,section,a:not([href])';
  const MOST_MS = 12;
  const deadline = performance.now() + MOST_MS;
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(), count = 0; node; node = walker.nextNode()) {
      if (++count % 50 === 0 && performance.now() > deadline) return;
      const element = node as HTMLIFrameElement;
      const inner = element.shadowRoot ?? element.contentDocument;
      if (inner?.nodeType) roots.push(inner);
      if (!element.matches(CANDIDATES) && !String(element.localName).includes('-')) continue;
      const { click, mousedown, pointerdown, mouseup, dblclick } = getListeners(element);
      if (click ?? mousedown ?? pointerdown ?? mouseup ?? dblclick) {
        element.dispatchEvent(new Event(`${channel}:listener`, { composed: true }));
      }
    }
  }
}
