// The tab says that a download begins; chrome.downloads knows where it went.
import type { Download } from '../../shared/protocol';
import type { CallContext } from './call-context';

/** A download with no file name after this long is waiting in a "Save as" box. */
const PROMPT_MS = 1500;
const GUESS_MS = 15_000;

export interface KnownDownload {
  url: string;
  name: string;
  noticedAt: number;
  /** Only the address of a new tab, which may well be a page. */
  isGuess?: boolean;
  id?: number;
  told?: string;
}

const claimed = new Set<number>();

async function itemOf(known: KnownDownload): Promise<chrome.downloads.DownloadItem | undefined> {
  if (known.id !== undefined) return (await chrome.downloads.search({ id: known.id }))[0];
  const recent = await chrome.downloads.search({
    startedAfter: new Date(known.noticedAt - 35_000).toISOString(),
    orderBy: ['-startTime'],
  });
  const isSame = (url: string): boolean => url.slice(0, 1000) === known.url.slice(0, 1000);
  const item = recent.find((each) => !claimed.has(each.id) && (isSame(each.finalUrl) || isSame(each.url)));
  if (!item) return undefined;
  known.id = item.id;
  claimed.add(item.id);
  if (claimed.size > 200) claimed.delete(claimed.values().next().value ?? 0);
  return item;
}

async function describe(known: KnownDownload): Promise<Download | undefined> {
  const item = await itemOf(known);
  if (!item) return known.isGuess ? undefined : { name: known.name, size: 0, state: 'in_progress' };
  const isHeld = item.danger !== 'safe' && item.danger !== 'accepted';
  const isWaiting =
    item.state === 'in_progress' && (isHeld || (!item.filename && Date.now() - known.noticedAt > PROMPT_MS));
  return {
    name: item.filename.split(/[\\/]/).at(-1) || known.name,
    path: item.state === 'complete' ? item.filename : undefined,
    size: Math.max(item.fileSize, item.totalBytes, item.bytesReceived),
    mime: item.mime,
    state: isWaiting ? 'waiting_for_user' : item.state,
  };
}

let changes = 0;

export function noteDownloadChange(): void {
  changes++;
}

/** The downloads whose state the caller has not heard, after waiting up to ms for new ones to end. */
export async function takeDownloads(ctx: CallContext, ms: number): Promise<Download[]> {
  const { tab } = ctx;
  const deadline = performance.now() + Math.min(ms, ctx.timeLeft);
  const news: Download[] = [];
  for (const known of [...tab.downloads]) {
    let seen = changes;
    let download = await describe(known);
    while (
      download?.state === 'in_progress' &&
      !known.told &&
      performance.now() < deadline &&
      !tab.isBlocked &&
      ctx.timeLeft > 0
    ) {
      await ctx.until(() => changes !== seen, Math.min(PROMPT_MS / 2, deadline - performance.now()));
      seen = changes;
      download = await describe(known);
    }
    if (download && download.state !== known.told) news.push(download);
    known.told = download?.state;
    const isOver = download ? /complete|interrupted/.test(download.state) : Date.now() - known.noticedAt > GUESS_MS;
    if (isOver) tab.downloads = tab.downloads.filter((each) => each !== known);
  }
  return news;
}
