import type { Action, Point, Scroll } from '../../shared/protocol';
import { catcherAround, surfaceOf } from '../dom/drawn-editors';
import { elementAt, selfAndAncestors } from '../dom/flat-tree';
import { canScroll } from '../dom/visibility';
import { openDialogs } from '../snapshot/snapshot';
import { bringIntoReach, hitTest, requireVisible, scrollTo } from '../targets/hit-test';
import { splitTarget } from './input-point';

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

/** True for what answers the wheel by itself: a map, a chart, an editor or a pane that scrolls by script. */
function takesWheel(element: Element): boolean {
  if (element.matches('html,body')) return false;
  const { cursor, overflowY } = getComputedStyle(element);
  if (element.clientHeight < 60 || element.clientWidth < 60) return false;
  if (element.matches('canvas,svg,[role=application]') || /grab|move|all-scroll/.test(cursor)) return true;
  const clips = /hidden|clip/.test(overflowY) && element.scrollHeight > element.clientHeight + 40;
  return clips || (element.querySelector('textarea,[role=textbox]') !== null && catcherAround(element) !== undefined);
}

export class Scrolling {
  private readonly sideways: boolean;
  private readonly scroller: Element;
  private before: number[] = [];
  private usesWheel = false;

  constructor(
    private readonly target: Element | undefined,
    private readonly action: Action,
  ) {
    this.sideways = action.direction === 'left' || action.direction === 'right';
    this.scroller = scrollerFor(target, this.sideways);
  }

  /** Where to turn a real wheel, if something there would get it before the scroller does. */
  async wheelPoint(): Promise<{ point?: Point; scrolled: boolean }> {
    const { target, scroller, action } = this;
    if (target) requireVisible(target);
    const isUnder = (hit: Element | null | undefined): boolean => {
      const path = hit ? selfAndAncestors(hit).toArray() : [];
      const end = path.findIndex((each) => each !== document.scrollingElement && canScroll(each, this.sideways));
      const inner = end < 0 ? path : path.slice(0, end);
      // A map in the middle of a long article is not what a scroll of that article means.
      const fills = (each: Element): boolean => !target || each.clientHeight > target.clientHeight * 0.7;
      return inner.some((each) => takesWheel(each) && fills(each));
    };
    let found: { point?: Point; scrolled: boolean } = { scrolled: false };
    const middle = { x: innerWidth / 2, y: innerHeight / 2 };
    if (!/^(up|down|left|right)$/.test(action.direction ?? '')) return found;
    if (!target) {
      if (!canScroll(scroller, this.sideways) && isUnder(elementAt(middle.x, middle.y))) found.point = middle;
    } else if (target !== scroller) {
      // The middle of a wrapper may lie beside its map.
      const { place } = splitTarget(action.target ?? '');
      const inner = [...target.querySelectorAll('canvas,svg,[role=application]')].slice(0, 20);
      const over = [target, ...inner].find((each) => isUnder(hitTest(each).hit ?? surfaceOf(each) ?? each));
      if (over) found = await bringIntoReach(over).then(({ point, scrolled }) => ({ point, scrolled }));
      if (over && place) found.point = place;
    }
    this.usesWheel = found.point !== undefined;
    this.before = [scroller.scrollLeft, scroller.scrollTop];
    return found;
  }

  scroll(): void {
    const { target, scroller, sideways } = this;
    const { direction, amount } = this.action;
    this.before = [scroller.scrollLeft, scroller.scrollTop];
    if (target && !direction) {
      scrollTo(target, 'center');
      return;
    }
    const screen = (sideways ? scroller.clientWidth : scroller.clientHeight) * 0.85;
    const distance = direction === 'top' || direction === 'bottom' ? scroller.scrollHeight : amount || screen;
    const signed = /^(up|left|top)$/.test(direction ?? '') ? -distance : distance;
    scroller.scrollBy({ [sideways ? 'left' : 'top']: signed, behavior: 'instant' });
  }

  /** Undefined when the page kept the wheel for itself, so that no position says anything. */
  result(): Scroll | undefined {
    const { scroller, before } = this;
    const moved = before[0] !== scroller.scrollLeft || before[1] !== scroller.scrollTop;
    if (this.usesWheel && !moved) return undefined;
    return {
      x: Math.round(scroller.scrollLeft),
      y: Math.round(scroller.scrollTop),
      maxX: Math.max(0, scroller.scrollWidth - scroller.clientWidth),
      maxY: Math.max(0, scroller.scrollHeight - scroller.clientHeight),
      moved,
    };
  }
}
