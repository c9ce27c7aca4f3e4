// Every test of whether an element can be seen. The basic ones come first, from the weakest to the strictest.
import { CONTROLS, labelsOf, parentOf, queryAll, shadowOf } from './flat-tree';

/** True when the element takes part in layout: neither it nor an ancestor has display: none. */
export function isLaidOut(element: Element): boolean {
  return element.checkVisibility();
}

/** True when the element is laid out and not hidden by the visibility property. It may be off screen, transparent or empty. */
export function isRendered(element: Element): boolean {
  if ((imageOf(element) ?? element).checkVisibility({ visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === 'contents' && isRendered(parent);
}

/** True when the element is rendered and has an area. It may be off screen or transparent. */
export function isVisible(element: Element): boolean {
  return isRendered(element) && boxesOf(element).length > 0;
}

export function queryVisible(selector: string, root?: Element): Element[] {
  return queryAll(selector, root).filter(isVisible);
}

/** True when a control or its label is visible. Styled checkboxes often show only the label. */
export function isControlVisible(control: Element): boolean {
  return isVisible(control) || labelsOf(control).some(isVisible);
}

/** True when the element is laid out, and neither it nor an ancestor is fully transparent. */
export function hasOpacity(element: Element): boolean {
  return element.checkVisibility({ opacityProperty: true });
}

/** True when a person could read the element's own text. */
export function isReadable(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
}

/** True when assistive technology is told of the element. */
export function isExposed(element: Element): boolean {
  return element.checkVisibility({ visibilityProperty: true }) && !element.closest('[aria-hidden=true]');
}

/** True for a field that is transparent, very narrow or outside the page, as in a closed drawer. */
export function isConcealed(field: Element): boolean {
  const box = field.getBoundingClientRect();
  const isBeside =
    box.right + scrollX <= 0 || box.bottom + scrollY <= 0 || box.left >= document.documentElement.scrollWidth;
  return isBeside || box.width < 12 || !field.checkVisibility({ opacityProperty: true });
}

/** A closed dialog, drawer or toast that is only made transparent, or moved out of the window. */
function isDismissedOverlay(element: Element, { position, opacity, pointerEvents }: CSSStyleDeclaration): boolean {
  if (!element.firstChild || element.matches(`${CONTROLS},label`)) return false;
  const isOutOfUse = (): boolean =>
    pointerEvents === 'none' || (position === 'fixed' && !element.querySelector(CONTROLS));
  if (opacity === '0' && isOutOfUse()) return true;
  if (position !== 'fixed' || (element as HTMLElement).offsetParent || viewportSide(element) === 0) return false;
  // Its handle may stick out.
  return !nearDescendants(element).some((inner) => viewportSide(inner) === 0 && isVisible(inner));
}

function nearDescendants(element: Element): IteratorObject<Element> {
  return Iterator.from(element.querySelectorAll(':scope > *, :scope > * > *')).take(20);
}

/** True for a rendered container that shows none of its content. */
export function isCollapsed(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.contentVisibility === 'hidden') return true;
  if (/^(fixed|absolute)$/.test(style.position) && element !== document.body && isDismissedOverlay(element, style))
    return true;
  if (style.overflowY === 'visible' || element === document.body || /^(inline|contents)$/.test(style.display))
    return false;
  if (element.clientHeight > 0 && element.clientWidth > 0) return false;
  return !nearDescendants(element).some((inner) => getComputedStyle(inner).position === 'fixed');
}

/** Below zero when the element is above the viewport, above zero when below or beside it. */
export function viewportSide(element: Element): number {
  const box = element.getBoundingClientRect();
  if (box.width === 0 || box.height === 0) return 0;
  if (box.bottom <= 0) return -1;
  return box.top >= innerHeight || box.left >= innerWidth || box.right <= 0 ? 1 : 0;
}

/** The image that draws an area of an image map. */
export function imageOf(element: Element): HTMLImageElement | undefined {
  const map = element instanceof HTMLAreaElement ? element.closest('map') : null;
  return map ? [...document.images].find((image) => image.useMap === `#${map.name || map.id}`) : undefined;
}

/** The box around an area's shape. */
function areaBox({ shape, coords }: HTMLAreaElement, image: DOMRect): DOMRect {
  const numbers = coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  if (/^default/i.test(shape) || numbers.length < 3) return image;
  const [x = 0, y = 0, radius = 0] = numbers;
  const points = /^circ/i.test(shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [points.filter((_, index) => index % 2 === 0), points.filter((_, index) => index % 2 === 1)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(image.x + left, image.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

/** The boxes that the element draws: its own or, if it has none, its content's. */
export function boxesOf(element: Element): DOMRect[] {
  const hasArea = (box: DOMRect): boolean => box.width > 0 && box.height > 0;
  const image = imageOf(element);
  if (image) return [areaBox(element as HTMLAreaElement, image.getBoundingClientRect())].filter(hasArea);
  const own = [...element.getClientRects()].filter(hasArea);
  if (own.length > 0) return own;
  const range = document.createRange();
  range.selectNodeContents(shadowOf(element) ?? element);
  return [...range.getClientRects()].filter(hasArea);
}

export function canScroll(element: Element, sideways: boolean): boolean {
  const hasRoom = sideways
    ? element.scrollWidth > element.clientWidth + 1
    : element.scrollHeight > element.clientHeight + 1;
  if (!hasRoom || element === document.scrollingElement) return hasRoom;
  return /auto|scroll/.test(getComputedStyle(element)[sideways ? 'overflowX' : 'overflowY']);
}
