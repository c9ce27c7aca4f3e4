import type { Action, Scroll } from '../../shared/protocol';
import { elementAt, selfAndAncestors } from '../dom/flat-tree';
import { canScroll } from '../dom/visibility';
import { openDialogs } from '../snapshot/snapshot';
import { scrollTo } from '../targets/hit-test';

/** Where to look for a pane, from the middle of the window outwards. */
const SAMPLE_POINTS = [0.5, 0.75, 0.25, 0.9, 0.1].flatMap((across) => [0.5, 0.2, 0.8].map((down) => [across, down]));

/** With no target: an open dialog, the page or, in an app that fills the window, the pane nearest the middle. */
function scrollerFor(target: Element | undefined, sideways: boolean): Element {
  const page = document.scrollingElement ?? document.documentElement;
  const around = (start: Element | null): Element | undefined =>
    start ? selfAndAncestors(start).find((e) => canScroll(e, sideways)) : undefined;
  if (target) return around(target) ?? page;
  if (openDialogs().length === 0 && canScroll(page, sideways)) return page;
  for (const [across = 0, down = 0] of SAMPLE_POINTS) {
    const pane = around(elementAt(innerWidth * across, innerHeight * down));
    if (pane) return pane;
  }
  return page;
}

export function scroll(target: Element | undefined, { direction, amount }: Action): Scroll {
  const sideways = direction === 'left' || direction === 'right';
  const scroller = scrollerFor(target, sideways);
  const before = [scroller.scrollLeft, scroller.scrollTop];
  if (target && !direction) {
    scrollTo(target, 'center');
  } else {
    const screen = (sideways ? scroller.clientWidth : scroller.clientHeight) * 0.85;
    const distance = direction === 'top' || direction === 'bottom' ? scroller.scrollHeight : amount || screen;
    const signed = /^(up|left|top)$/.test(direction ?? '') ? -distance : distance;
    scroller.scrollBy({ [sideways ? 'left' : 'top']: signed, behavior: 'instant' });
  }
  return {
    x: Math.round(scroller.scrollLeft),
    y: Math.round(scroller.scrollTop),
    maxX: Math.max(0, scroller.scrollWidth - scroller.clientWidth),
    maxY: Math.max(0, scroller.scrollHeight - scroller.clientHeight),
    moved: before[0] !== scroller.scrollLeft || before[1] !== scroller.scrollTop,
  };
}
