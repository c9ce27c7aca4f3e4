// What an action may change with no trace in the DOM. It is reported only when the diff is empty.
import type { Change, Uncompared } from '../../shared/protocol';
import { closest, isEditable, isElement, selfAndAncestors } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { observedRoots, queryObserved, takeScrolledPanes } from '../dom/mutations';
import { isVisible, viewportSide } from '../dom/visibility';
import { type Item, textItem } from '../snapshot/describe';
import { toTreeNode } from '../snapshot/snapshot';
import { about } from './restyled';

const MAX_CANVASES = 8;
const SAMPLE_PIXELS = 256;

/** A checksum of a canvas, scaled down. It is 0 for one that is blank or cannot be read, as WebGL's often cannot. */
function checksum(canvas: HTMLCanvasElement): number {
  const [width, height] = [Math.min(canvas.width, SAMPLE_PIXELS), Math.min(canvas.height, SAMPLE_PIXELS)];
  try {
    const pen = new OffscreenCanvas(width, height).getContext('2d') as OffscreenCanvasRenderingContext2D;
    pen.imageSmoothingQuality = 'medium';
    pen.drawImage(canvas, 0, 0, width, height);
    let sum = 0;
    for (const pixel of new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer))
      sum = (Math.imul(sum, 31) + pixel + (pixel >>> 24)) | 0;
    return sum;
  } catch {
    return 0; // It is empty, or shows another site's picture.
  }
}

function visibleCanvases(): HTMLCanvasElement[] {
  const all = queryObserved('canvas').filter(isVisible) as HTMLCanvasElement[];
  return all.sort((a, b) => Math.abs(viewportSide(a)) - Math.abs(viewportSide(b)));
}

function styleSheets(): string {
  const describe = (sheet: CSSStyleSheet): string =>
    [sheet.disabled, sheet.media, sheet.href ?? sheet.cssRules.length, sheet.ownerNode?.textContent?.length].join();
  return [...document.styleSheets, ...document.adoptedStyleSheets].map(describe).join();
}

/** Animations that scripts start, and that stay or keep running. Transitions follow from other changes. */
function lastingAnimations(): Animation[] {
  return observedRoots()
    .slice(0, 50)
    .flatMap((root) => root.getAnimations())
    .filter((animation) => !(animation instanceof CSSTransition || animation instanceof CSSAnimation));
}

const scrollPosition = (pane: Element): string => `x=${Math.round(pane.scrollLeft)}, y=${Math.round(pane.scrollTop)}`;

export class Appearance {
  private readonly title = document.title;
  private readonly position = { x: scrollX, y: scrollY };
  private readonly sheets = styleSheets();
  private readonly animations = new Set(lastingAnimations());
  private readonly canvases = new Map(
    visibleCanvases()
      .slice(0, MAX_CANVASES)
      .map((canvas) => [canvas, checksum(canvas)]),
  );

  /** The event for the scroll that brought the target into view is still to come. */
  private readonly panes: Map<Element, string>;

  constructor(target?: Element) {
    this.panes = new Map(target && selfAndAncestors(target).map((each) => [each, scrollPosition(each)]));
    takeScrolledPanes();
  }

  private pageChanges(): Item[] {
    const phrases = [
      document.title !== this.title && `has the title ${document.title}`,
      Math.abs(scrollY - this.position.y) >= 1 && `scrolled to y=${Math.round(scrollY)}`,
      Math.abs(scrollX - this.position.x) >= 1 && `scrolled to x=${Math.round(scrollX)}`,
      styleSheets() !== this.sheets && 'has other style sheets',
    ].filter(Boolean);
    return phrases.length > 0 ? [textItem(document, safeLine(phrases.join(', ')), 'page')] : [];
  }

  /** Also says whether there is a canvas whose picture could not be compared. */
  compare(): { changes: Change[]; uncompared: Uncompared[] } {
    const items = this.pageChanges();
    let hasUnreadCanvas = false;
    for (const canvas of visibleCanvases()) {
      const was = this.canvases.get(canvas);
      const is = was === undefined ? undefined : checksum(canvas);
      if (is !== was) items.push({ ...about(canvas, 'shows another picture'), role: 'canvas' });
      else hasUnreadCanvas ||= !is;
    }
    for (const pane of takeScrolledPanes().filter((each) => each.isConnected && !isEditable(each))) {
      const position = scrollPosition(pane);
      if (position !== this.panes.get(pane)) items.push(about(pane, `scrolled to ${position}`));
    }
    for (const { effect } of lastingAnimations().filter((animation) => !this.animations.has(animation))) {
      const target = effect instanceof KeyframeEffect ? effect.target : null;
      if (isElement(target) && isVisible(target) && !closest(target, '[class*=ripple i]'))
        items.push(about(target, 'was animated'));
    }
    const changes = items.slice(0, 5).map((item) => ({ added: true, node: toTreeNode(item) }));
    return { changes, uncompared: hasUnreadCanvas ? ['canvas'] : [] };
  }
}
