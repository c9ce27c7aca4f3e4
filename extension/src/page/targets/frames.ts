// The parent's side of frames: which element holds which frame, and where its content is drawn.
import type { Point } from '../../shared/protocol';
import { elementAt, isFrame, queryAll, selfAndAncestors } from '../dom/flat-tree';
import { isRendered } from '../dom/visibility';
import { unreachableError } from './hit-test';
import { containerRef, nodeOf } from './refs';

const HANDSHAKE_MS = 400;

const windowsByToken = new Map<string, MessageEventSource | null>();
const waiting = new Map<string, () => void>();
let tokenPrefix = '';

/** A frame in a shadow root is not in window.frames, so it says who it is with a message. */
export function listenForFrameTokens(channel: string): void {
  if (tokenPrefix) return;
  tokenPrefix = `${channel}:frame:`;
  const note = (event: MessageEvent): void => {
    if (typeof event.data !== 'string' || !event.data.startsWith(tokenPrefix)) return;
    event.stopImmediatePropagation();
    const token = event.data.slice(tokenPrefix.length);
    if (event.isTrusted && !windowsByToken.has(token)) windowsByToken.set(token, event.source);
    waiting.get(token)?.();
  };
  addEventListener('message', note, true);
}

export function frameElements(): HTMLIFrameElement[] {
  return queryAll('iframe,frame').filter(isFrame);
}

/** The ref of the element that holds each frame, given by its index in window.frames or by its token. */
export async function frameElementRefs(frames: (number | string)[]): Promise<(string | null)[]> {
  for (const token of frames) {
    if (typeof token !== 'string' || windowsByToken.has(token)) continue;
    await new Promise<void>((resolve) => {
      waiting.set(token, resolve);
      setTimeout(resolve, HANDSHAKE_MS);
    });
    waiting.delete(token);
  }
  const needsShadows = frames.some((frame) => typeof frame === 'string');
  const elements = needsShadows ? frameElements() : [...document.querySelectorAll('iframe,frame')].filter(isFrame);
  return frames.map((frame) => {
    const content = typeof frame === 'string' ? windowsByToken.get(frame) : window[frame];
    if (typeof frame === 'string') windowsByToken.delete(frame);
    const host = content && elements.find((element) => element.contentWindow === content);
    return host ? containerRef(host) : null;
  });
}

/** True for a frame that is drawn, and is large enough to show something. */
export function isFrameShown(frame: Element): boolean {
  return isRendered(frame) && Math.min(frame.clientWidth, frame.clientHeight) > 10;
}

export function frameView(host: string): { isShown: boolean; isSameOrigin: boolean } {
  const frame = nodeOf(host) as HTMLIFrameElement;
  return { isShown: isFrameShown(frame), isSameOrigin: frame.contentDocument !== null };
}

function linearPart(element: Element): DOMMatrix {
  const style = getComputedStyle(element);
  const [scaleX = '1', scaleY = scaleX] = style.scale === 'none' ? [] : style.scale.split(' ');
  const angle = /^-?[\d.]+deg$/.test(style.rotate) ? Number.parseFloat(style.rotate) : 0;
  const zoom = Number(style.zoom) || 1;
  const { a, b, c, d } = new DOMMatrix(style.transform === 'none' ? undefined : style.transform);
  return new DOMMatrix()
    .scale(zoom)
    .rotate(angle)
    .scale(Number(scaleX), Number(scaleY))
    .multiply(new DOMMatrix([a, b, c, d, 0, 0]));
}

/** Maps the frame's viewport into this document's, through every transform around it. */
export function frameMatrix(frame: HTMLElement): DOMMatrix {
  const linear = selfAndAncestors(frame).reduce(
    (inner, element) => linearPart(element).multiply(inner),
    new DOMMatrix(),
  );
  const box = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  // Whatever the transform, the centre of the frame is the centre of its bounding box.
  const left = frame.clientLeft + Number.parseFloat(style.paddingLeft) - frame.offsetWidth / 2;
  const top = frame.clientTop + Number.parseFloat(style.paddingTop) - frame.offsetHeight / 2;
  return new DOMMatrix()
    .translate(box.x + box.width / 2, box.y + box.height / 2)
    .multiply(linear)
    .translate(left, top);
}

export function mapPoint(matrix: DOMMatrix, point: Point): Point {
  const { x, y } = matrix.transformPoint(point);
  return { x, y };
}

/** Maps a child frame's points into this frame. With check, the first must not be covered here. */
export function mapFromFrame({ host, points, check }: { host: string; points: Point[]; check: boolean }): Point[] {
  const frame = nodeOf(host) as HTMLElement;
  const matrix = frameMatrix(frame);
  const mapped = points.map((point) => mapPoint(matrix, point));
  const hit = check && mapped[0] ? elementAt(mapped[0].x, mapped[0].y) : frame;
  if (hit !== frame) throw unreachableError(frame, hit);
  return mapped;
}
