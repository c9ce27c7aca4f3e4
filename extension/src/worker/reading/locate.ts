// Reads from a locator's elements, in whichever frame they are.
import type { LocatorAnswer, LocatorRequest } from '../../shared/protocol';
import { callPage } from '../frames/call-page';
import type { Frame } from '../frames/frame';
import { childFrames, frameOfLocator, toTop } from '../frames/frame-tree';
import type { CallContext } from '../tabs/call-context';

type Box = { x: number; y: number; width: number; height: number };
type FrameElement = { ref: string; name: string };

async function boxesInTab(ctx: CallContext, frame: Frame, boxes: (Box | null)[]): Promise<(Box | null)[]> {
  const cornersOf = ({ x, y, width, height }: Box) =>
    [x, x + width].flatMap((left) => [y, y + height].map((top) => ({ x: left, y: top })));
  const mapped = (
    await toTop(
      ctx,
      frame,
      boxes.flatMap((box) => (box ? cornersOf(box) : [])),
    )
  ).values();
  return boxes.map((box) => {
    if (!box) return null;
    const corners = [0, 1, 2, 3].flatMap(() => mapped.next().value ?? []);
    const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
    const [x, y] = [Math.min(...xs), Math.min(...ys)];
    return { x, y, width: Math.max(...xs) - x, height: Math.max(...ys) - y };
  });
}

/** Adds each frame's address. A frame that Pillion may not enter becomes null. */
async function withAddresses(ctx: CallContext, parent: Frame, elements: FrameElement[]): Promise<unknown[]> {
  const children = await childFrames(ctx, parent);
  return Promise.all(
    elements.map(async (element) => {
      const child = children.find(({ host }) => host === element.ref);
      const details = child && (await chrome.webNavigation.getFrame({ tabId: ctx.tab.tabId, frameId: child.id }));
      return details ? { ...element, url: details.url } : null;
    }),
  );
}

export async function locate(ctx: CallContext, request: LocatorRequest): Promise<LocatorAnswer> {
  const frame = await frameOfLocator(ctx, request.locator);
  if (!frame) return { count: 0 };
  const answer = await callPage(ctx, frame, 'readLocator', request);
  const { values } = answer;
  if (!values?.length) return answer;
  if (request.read === 'frame') answer.values = await withAddresses(ctx, frame, values as FrameElement[]);
  if (request.read === 'boundingBox' && frame.parent) answer.values = await boxesInTab(ctx, frame, values as Box[]);
  return answer;
}
