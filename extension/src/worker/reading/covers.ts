// Keeps secrets, and the frames that the site rules refuse, out of screenshots and PDFs.
import { callPage } from '../frames/call-page';
import type { Frame } from '../frames/frame';
import { FRAME_MS, frameOfRef } from '../frames/frame-tree';
import { secretsFor } from '../masking';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

async function hasRefusedFrame(ctx: CallContext): Promise<boolean> {
  const all = (await chrome.webNavigation.getAllFrames({ tabId: ctx.tab.tabId })) ?? [];
  return all.some(({ url }) => /^(blob:)?http/.test(url) && !ctx.allows(url));
}

/** Children first, so that a parent knows which of its frames have covered their own secrets. */
export async function coverSecrets(
  ctx: CallContext,
  frames: Frame[],
  { outline, forPrint }: { outline?: string; forPrint?: boolean },
): Promise<void> {
  const outlined = outline ? await frameOfRef(ctx, outline) : undefined;
  const rules = { sites: ctx.scope.sites, hasRefusedFrame: await hasRefusedFrame(ctx) };
  if (forPrint && rules.hasRefusedFrame)
    ctx.warnings.push("the PDF leaves out the frames that the user's site rules do not allow.");
  const clean: Frame[] = [];
  for (const frame of frames.toReversed()) {
    const cleanFrames = clean.filter((child) => child.parent?.id === frame.id).map((child) => child.host ?? '');
    const request = {
      ...rules,
      cleanFrames,
      secrets: secretsFor(ctx.tab.address),
      outline: outlined?.id === frame.id ? outline : undefined,
      forPrint,
    };
    if (!frame.parent) await callPage(ctx, frame, 'coverSecrets', request);
    else await callPage(ctx, frame, 'coverSecrets', request, { ms: FRAME_MS }).then(() => clean.push(frame), ignore);
  }
}

export async function uncoverSecrets(ctx: CallContext, frames: Frame[]): Promise<void> {
  await Promise.allSettled(frames.map((frame) => callPage(ctx, frame, 'uncoverSecrets', null, { ms: FRAME_MS })));
}
