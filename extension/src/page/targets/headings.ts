import { isLargerThan, selfAndAncestors } from '../dom/flat-tree';
import { contentOf } from '../dom/names';
import { isVisible } from '../dom/visibility';

/** The text of the nearest heading above an element. */
export function headingBefore(element: Element): string {
  const HEADINGS = 'h1,h2,h3,h4,legend,[role=heading]';
  for (const around of selfAndAncestors(element).take(12)) {
    let sibling = around.previousElementSibling;
    for (let steps = 0; sibling && steps < 12; steps++, sibling = sibling.previousElementSibling) {
      const isSmall = !isLargerThan(sibling, 60);
      const heading = sibling.matches(HEADINGS) ? sibling : isSmall && sibling.querySelector(HEADINGS);
      if (heading && isVisible(heading)) return contentOf(heading);
    }
  }
  return '';
}
