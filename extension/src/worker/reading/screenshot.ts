// Screenshots, with secrets covered, in a size that every client accepts.

import type { Point, Screenshot, ScreenshotRequest } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { capturePng } from '../cdp/page';
import { callPage, type PageResult } from '../frames/call-page';
import { type Frame, TOP } from '../frames/frame';
import { allFrames, FRAME_MS, frameOfRef, resolve, toTop } from '../frames/frame-tree';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { coverSecrets, uncoverSecrets } from './covers';

/** One larger image can make every later request of a conversation fail. */
const MAX_PIXELS = 2000;
/** Under 700 KB even as base64. */
const MAX_BYTES = 520_000;
/** A longer page would be scaled down until it is unreadable. */
const LONGEST_PAGE = { bounded: 8000, unbounded: 16_000 };

interface Area extends Point {
  width: number;
  height: number;
}

type Viewport = PageResult<'viewport'>;
type Label = PageResult<'screenshotLabels'>[number];

async function areaOf(ctx: CallContext, ref: string): Promise<Area> {
  const frame = await frameOfRef(ctx, ref);
  const corners = await callPage(ctx, frame, 'corners', ref);
  if (frame.parent) await callPage(ctx, TOP, 'awaitFrames', 3);
  const [a, b] = (await toTop(ctx, frame, corners)) as [Point, Point];
  return { x: Math.min(a.x, b.x), y: Math.min(a.y, b.y), width: Math.abs(a.x - b.x), height: Math.abs(a.y - b.y) };
}

async function labelsOf(ctx: CallContext, frames: Frame[], onlyInView: boolean): Promise<Label[]> {
  const all: Label[] = [];
  for (const frame of frames) {
    const own = (await callPage(ctx, frame, 'screenshotLabels', onlyInView, { ms: FRAME_MS }).catch(ignore)) ?? [];
    const corners =
      own.length > 0
        ? await toTop(
            ctx,
            frame,
            own.map(({ x, y }) => ({ x, y })),
          )
        : [];
    all.push(...own.map((label, index) => ({ ...label, ...corners[index] })));
  }
  return all;
}

/** Returns a picture, and the area that it shows, in viewport coordinates. */
async function capture(ctx: CallContext, area: Area, view: Viewport, scale: number): Promise<[ImageBitmap, Area]> {
  const isInView =
    area.x >= -1 && area.y >= -1 && area.x + area.width <= view.width + 1 && area.y + area.height <= view.height + 1;
  const zoom = isInView ? 1 : await chrome.tabs.getZoom(ctx.tab.tabId);
  const clip = {
    x: (area.x + view.x) * zoom,
    y: (area.y + view.y) * zoom,
    width: area.width * zoom,
    height: area.height * zoom,
    scale: scale / view.ratio,
  };
  const data = await ctx.guard(capturePng(ctx.cdp, isInView ? undefined : clip));
  const bitmap = await createImageBitmap(await (await fetch(`data:image/png;base64,${data}`)).blob());
  return [bitmap, isInView ? { x: 0, y: 0, width: view.width, height: view.height } : area];
}

function draw(bitmap: ImageBitmap, shown: Area, area: Area, scale: number, labels: Label[]): OffscreenCanvas {
  const canvas = new OffscreenCanvas(
    Math.max(1, Math.floor(area.width * scale)),
    Math.max(1, Math.floor(area.height * scale)),
  );
  const context2d = canvas.getContext('2d', {
    alpha: false,
    willReadFrequently: true,
  }) as OffscreenCanvasRenderingContext2D;
  context2d.imageSmoothingQuality = 'high';
  context2d.drawImage(
    bitmap,
    (shown.x - area.x) * scale,
    (shown.y - area.y) * scale,
    shown.width * scale,
    shown.height * scale,
  );
  context2d.font = 'bold 11px sans-serif';
  context2d.strokeStyle = '#c2004b';
  for (const label of labels) {
    const [x, y] = [(label.x - area.x) * scale, (label.y - area.y) * scale];
    const top = y >= 13 ? y - 13 : y;
    context2d.strokeRect(x, y, label.width * scale, label.height * scale);
    context2d.fillStyle = '#c2004b';
    context2d.fillRect(x, top, context2d.measureText(label.ref).width + 4, 13);
    context2d.fillStyle = '#fff';
    context2d.fillText(label.ref, x + 2, top + 10);
  }
  return canvas;
}

function toBase64(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(',')[1] ?? '');
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });
}

async function encode(
  request: ScreenshotRequest,
  first: number,
  paint: (scale: number) => OffscreenCanvas,
): Promise<Omit<Screenshot, 'ratio'>> {
  let type = `image/${request.type ?? 'png'}`;
  for (let scale = first; ; ) {
    const canvas = paint(scale);
    const blob = await canvas.convertToBlob({ type, quality: 0.8 });
    if (request.unbounded || blob.size <= MAX_BYTES)
      return { bytes: await toBase64(blob), mime: type, width: canvas.width, height: canvas.height, scale };
    if (!request.type && type === 'image/png') type = 'image/jpeg';
    else scale *= Math.sqrt(MAX_BYTES / blob.size) * 0.95;
  }
}

async function takePicture(ctx: CallContext, request: ScreenshotRequest): Promise<Screenshot> {
  const ref = request.target && (await resolve(ctx, { target: request.target })).ref;
  if (request.outline) await areaOf(ctx, request.outline).catch(ignore);
  const target = ref ? await areaOf(ctx, ref) : undefined;
  if (target && (target.width < 1 || target.height < 1))
    throw new Refusal('hidden', 'The target is hidden or has no size, so there is nothing to picture.');
  const [view, frames] = await Promise.all([callPage(ctx, TOP, 'viewport', null), allFrames(ctx)]);
  const page = {
    x: -view.x,
    y: -view.y,
    width: Math.max(view.scrollWidth, 1),
    height: Math.max(view.scrollHeight, view.height),
  };
  const whole = target ?? (request.fullPage ? page : { x: 0, y: 0, width: view.width, height: view.height });
  const longest = LONGEST_PAGE[request.unbounded ? 'unbounded' : 'bounded'];
  const area = { ...whole, width: Math.min(whole.width, longest), height: Math.min(whole.height, longest) };
  const limit = request.unbounded ? longest : MAX_PIXELS;
  const scale = Math.min(request.device ? view.ratio : 1, limit / Math.max(area.width, area.height));
  const labels = request.labels ? await labelsOf(ctx, frames, !request.fullPage) : [];
  try {
    await coverSecrets(ctx, frames, { outline: request.outline });
    // A cross-site frame renders in its own process, so wait until it has painted the covers over its secrets.
    await Promise.allSettled(frames.slice(1).map((frame) => callPage(ctx, frame, 'awaitFrames', 2, { ms: FRAME_MS })));
    const [bitmap, shown] = await capture(ctx, area, view, scale);
    const picture = await encode(request, scale, (tried) => draw(bitmap, shown, area, tried, labels));
    bitmap.close();
    return { ...picture, ratio: view.ratio, cut: area.height < whole.height };
  } finally {
    await uncoverSecrets(ctx, frames);
  }
}

/** Many applications scroll an inner pane and not the page. Such a pane grows with the window, so that is made taller. */
async function pictureWithPane(ctx: CallContext, request: ScreenshotRequest, hidden: number): Promise<Screenshot> {
  const { width, height } = await callPage(ctx, TOP, 'viewport', null);
  const longest = LONGEST_PAGE[request.unbounded ? 'unbounded' : 'bounded'];
  const resize = async (size?: { width: number; height: number }): Promise<void> => {
    await ctx.guard(ctx.cdp.overrideViewport(size));
    await callPage(ctx, TOP, 'awaitFrames', 3);
  };
  try {
    await resize({ width, height: Math.max(height, Math.min(height + hidden, longest)) });
    const left = await callPage(ctx, TOP, 'mainPane', null);
    // A pane of a fixed height gains nothing from it.
    if (left >= hidden) await resize();
    return { ...(await takePicture(ctx, request)), paneCut: left > 4 };
  } finally {
    await resize().catch(ignore);
    await callPage(ctx, TOP, 'restorePane', null).catch(ignore);
  }
}

export async function screenshot(ctx: CallContext, request: ScreenshotRequest): Promise<Screenshot> {
  ctx.check();
  await ctx.requireDebugger('A screenshot');
  const hidden = request.fullPage ? await callPage(ctx, TOP, 'mainPane', null) : 0;
  return hidden > 0 ? pictureWithPane(ctx, request, hidden) : takePicture(ctx, request);
}
