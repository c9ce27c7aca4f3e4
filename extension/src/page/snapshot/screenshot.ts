// Readies a document for a screenshot or a PDF. Most covers are animations, which follow the layout and change no DOM.
import { Mask, type Point, type SiteRules } from '../../shared/protocol';
import { isAllowed } from '../../shared/sites';
import {
  elementAt,
  isEditable,
  isElement,
  isField,
  isPdf,
  pageRoot,
  queryAll,
  rootsUnder,
  selfAndAncestors,
  textNodesIn,
} from '../dom/flat-tree';
import { cardNumbersIn } from '../dom/masking/card-numbers';
import { mask, secrets, sensitivityOf } from '../dom/masking/secrets';
import { frameElements } from '../targets/frames';
import { hitTest, scrollTo } from '../targets/hit-test';
import { elementOf, nodeOf, refOf } from '../targets/refs';
import type { Item } from './describe';
import { TreeBuilder } from './tree-builder';

const COVER: Keyframe = { backgroundColor: '#888', filter: 'contrast(0)' };
/** Text under a cover would still be in a PDF. */
const LEAVE_OUT: Keyframe = { visibility: 'hidden' };
const OUTLINE: Keyframe = { outline: '4px solid #e8005a', outlineOffset: '2px' };
/** Covers end by themselves if the worker never comes back. */
const LONGEST_MS = 20_000;

let effects: Animation[] = [];
let restorers: (() => void)[] = [];

function apply(element: Element, style: Keyframe): void {
  effects.push(element.animate([style, style], LONGEST_MS));
}

function withoutSecrets(text: string, place: Node | string): string {
  return cardNumbersIn(text, place).reduce((rest, number) => rest.replace(number, Mask), mask(text));
}

/** Masks a text node until the covers end. The page may have put its own text there by then. */
function rewrite(text: Text, masked: string): void {
  const original = text.data;
  text.data = masked;
  restoreLater(() => {
    if (text.data === masked) text.data = original;
  });
}

function restoreLater(restore: () => void): void {
  const timer = document.documentElement.animate([], LONGEST_MS);
  timer.onfinish = restore;
  effects.push(timer);
  restorers.push(restore);
}

/** A page's important rules outrank an animation, but not an important inline style. */
function forceHidden(element: HTMLElement): void {
  const before = element.getAttribute('style');
  element.style.setProperty('transition', 'none', 'important');
  element.style.setProperty('visibility', 'hidden', 'important');
  restoreLater(() => {
    element.style.cssText = before ?? '';
    if (before === null) element.removeAttribute('style');
  });
}

/** An object or an embed does not say where a redirect has taken it, so one refused frame in the tab puts them all in doubt. */
function refusedEmbeds({ sites, hasRefusedFrame }: CoverRequest): HTMLElement[] {
  return queryAll<HTMLObjectElement | HTMLEmbedElement>('object,embed').filter((element) => {
    const address = 'data' in element ? element.data : element.src;
    return hasRefusedFrame || (address.startsWith('http') && !isAllowed(sites, address));
  });
}

export interface CoverRequest {
  /** The refs of the frames that cover their own secrets. All others are covered whole. */
  cleanFrames: string[];
  secrets: string[];
  outline?: string;
  forPrint?: boolean;
  sites: SiteRules;
  hasRefusedFrame: boolean;
}

export function coverSecrets(request: CoverRequest): void {
  uncoverSecrets();
  if (isPdf()) return; // Its one frame is the browser's viewer.
  for (const secret of request.secrets) secrets.add(secret);
  const fields = queryAll('input,textarea,[contenteditable]');
  const sensitive = fields.filter((field) => sensitivityOf(field) && (!isField(field) || field.value));
  const echoes = fields.filter((field) => isField(field) && withoutSecrets(field.value, field) !== field.value);
  for (const text of rootsUnder().values().flatMap(textNodesIn)) {
    const [parent, masked] = [text.parentElement, withoutSecrets(text.data, text)];
    if (!parent || masked === text.data || parent.matches('script,style')) continue;
    // A PDF should keep the words around a secret. An editor would take new text for an edit.
    if (request.forPrint && !isEditable(parent)) rewrite(text, masked);
    else echoes.push(parent);
  }
  const clean = new Set(request.cleanFrames.map(nodeOf));
  const frames = [...frameElements().filter((frame) => !clean.has(frame)), ...refusedEmbeds(request)];
  for (const element of new Set([...sensitive, ...echoes, ...frames]))
    apply(element, request.forPrint ? LEAVE_OUT : COVER);
  // Print styles cannot be checked from here, so a PDF never relies on the animation.
  for (const frame of frames)
    if (request.forPrint || getComputedStyle(frame).filter !== COVER.filter) forceHidden(frame);
  if (request.outline) apply(elementOf(request.outline), OUTLINE);
}

export function uncoverSecrets(): void {
  for (const effect of effects) effect.cancel();
  for (const restore of restorers) restore();
  effects = [];
  restorers = [];
}

export interface Label extends Point {
  ref: string;
  width: number;
  height: number;
}

/** The controls to label, with their boxes in this frame's viewport. */
export function screenshotLabels(onlyInView: boolean): Label[] {
  const builder = new TreeBuilder(pageRoot(), { chars: 30_000, nodes: 20_000 });
  builder.add(builder.root, 1, onlyInView);
  const all = (items: Item[]): Item[] => items.flatMap((item) => [item, ...all(item.children)]);
  return all(builder.items(false)).flatMap(({ ref, source }) => {
    if (ref !== 'control' || !isElement(source) || (onlyInView && !hitTest(source).point)) return [];
    const { x, y, width, height } = source.getBoundingClientRect();
    return width > 0 ? [{ ref: refOf(source), x, y, width, height }] : [];
  });
}

/** Brings an element into view, and returns two opposite corners. */
export function corners(ref: string): Point[] {
  const element = elementOf(ref);
  if (!hitTest(element).point) scrollTo(element, 'center');
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return [
    { x: left, y: top },
    { x: right, y: bottom },
  ];
}

export function viewport() {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
  const size = { width: innerWidth, height: innerHeight, scrollWidth, scrollHeight };
  return { x: scrollX, y: scrollY, ...size, ratio: devicePixelRatio };
}

const hiddenHeight = (pane: Element): number => pane.scrollHeight - pane.clientHeight;
let measuredPane: { element: Element; top: number } | undefined;

/** How much is scrolled out of sight in the largest pane that scrolls by itself, if that fills much of the window. */
export function mainPane(): number {
  if (measuredPane?.element.isConnected) return hiddenHeight(measuredPane.element);
  const points = [0.25, 0.5, 0.75].flatMap((x) => [0.3, 0.7].map((y) => elementAt(innerWidth * x, innerHeight * y)));
  const area = (pane: Element): number => pane.clientWidth * pane.clientHeight;
  const [pane] = [...new Set(points.flatMap((point) => (point ? [...selfAndAncestors(point)] : [])))]
    .filter((each) => each !== document.scrollingElement && hiddenHeight(each) > 4)
    .filter(
      (each) => /auto|scroll/.test(getComputedStyle(each).overflowY) && area(each) > (innerWidth * innerHeight) / 4,
    )
    .sort((a, b) => area(b) - area(a));
  if (pane) measuredPane = { element: pane, top: pane.scrollTop };
  return pane ? hiddenHeight(pane) : 0;
}

/** A pane that was made taller has lost its scroll position. */
export function restorePane(): void {
  measuredPane?.element.scrollTo({ top: measuredPane.top, behavior: 'instant' });
  measuredPane = undefined;
}
