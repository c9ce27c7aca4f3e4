// Matches the downloads that a tab began with the items in chrome.downloads, which have the path and the progress.

import type { Download } from '../../shared/protocol';
import type { CallContext } from './call-context';
import type { TrackedDownload } from './tab-state';

/** A download with no file name after this long is waiting in a "Save as" box. */
const PROMPT_MS = 1500;
/** A new tab's URL that has not become a download after this long was a page. */
const GUESS_MS = 15_000;

/** The items that are matched already, so that two downloads of one URL get one each. */
const claimed = new Set<number>();

async function itemOf(tracked: TrackedDownload): Promise<chrome.downloads.DownloadItem | undefined> {
  if (tracked.id !== undefined) return (await chrome.downloads.search({ id: tracked.id }))[0];
  const recent = await chrome.downloads.search({
    startedAfter: new Date(tracked.noticedAt - 35_000).toISOString(),
    orderBy: ['-startTime'],
  });
  const isSame = (url: string): boolean => url.slice(0, 1000) === tracked.url.slice(0, 1000);
  const item = recent.find((each) => !claimed.has(each.id) && (isSame(each.finalUrl) || isSame(each.url)));
  if (!item) return undefined;
  tracked.id = item.id;
  claimed.add(item.id);
  if (claimed.size > 200) claimed.delete(claimed.values().next().value ?? 0);
  return item;
}

async function describe(tracked: TrackedDownload): Promise<Download | undefined> {
  const item = await itemOf(tracked);
  if (!item) return tracked.isGuess ? undefined : { name: tracked.name, size: 0, state: 'in_progress' };
  const isFlaggedUnsafe = item.danger !== 'safe' && item.danger !== 'accepted';
  const isWaiting =
    item.state === 'in_progress' && (isFlaggedUnsafe || (!item.filename && Date.now() - tracked.noticedAt > PROMPT_MS));
  return {
    name: item.filename.split(/[\\/]/).at(-1) || tracked.name,
    path: item.state === 'complete' ? item.filename : undefined,
    size: Math.max(item.fileSize, item.totalBytes, item.bytesReceived),
    mime: item.mime,
    state: isWaiting ? 'waiting_for_user' : item.state,
  };
}

/** True if the download, or any address on its way, is on a site that the rules refuse. */
async function isRefused(ctx: CallContext, tracked: TrackedDownload): Promise<boolean> {
  const item = await itemOf(tracked);
  if (!item && tracked.isGuess) return false;
  const addresses = [tracked.url, item?.url, item?.finalUrl, item?.referrer];
  return addresses.some((address) => address && /^(blob:)?http/.test(address) && !ctx.allows(address));
}

export const REFUSED_DOWNLOAD =
  "a download came from a site that the user's site rules do not allow, so it is not shown. Go elsewhere or tell them.";

let changes = 0;

export function noteDownloadChange(): void {
  changes++;
}

/** The downloads whose state has changed since the last report, after waiting up to ms for new ones to end. */
export async function takeDownloads(ctx: CallContext, ms: number): Promise<Download[]> {
  const { tab } = ctx;
  const deadline = performance.now() + Math.min(ms, ctx.timeLeft);
  const changed: Download[] = [];
  for (const tracked of [...tab.downloads]) {
    let seen = changes;
    let download = await describe(tracked);
    while (
      download?.state === 'in_progress' &&
      !tracked.reportedState &&
      performance.now() < deadline &&
      !tab.isBlocked &&
      ctx.timeLeft > 0
    ) {
      await ctx.until(() => changes !== seen, Math.min(PROMPT_MS / 2, deadline - performance.now()));
      seen = changes;
      download = await describe(tracked);
    }
    if (await isRefused(ctx, tracked)) {
      if (!ctx.warnings.includes(REFUSED_DOWNLOAD)) ctx.warnings.push(REFUSED_DOWNLOAD);
      tab.downloads = tab.downloads.filter((each) => each !== tracked);
      continue;
    }
    if (download && download.state !== tracked.reportedState) changed.push(download);
    tracked.reportedState = download?.state;
    const isOver = download ? /complete|interrupted/.test(download.state) : Date.now() - tracked.noticedAt > GUESS_MS;
    if (isOver) tab.downloads = tab.downloads.filter((each) => each !== tracked);
  }
  return changed;
}
