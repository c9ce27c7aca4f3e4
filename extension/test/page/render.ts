import { observe } from '../../src/page/dom/mutations';
import { setRefRange } from '../../src/page/targets/refs';

setRefRange({ next: 1, end: 1_000_000 });

/** Replaces the test page's content, and returns the element with the id "it". */
export function render(html) {
  document.body.setHTMLUnsafe(html);
  observe(document);
  return document.getElementById('it');
}
