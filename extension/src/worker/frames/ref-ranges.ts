// Gives each page call a range of ref numbers, so that no two elements share a ref, across frames, tabs and restarts.
import type { PageCall } from '../../page/main';

export type RefRange = NonNullable<PageCall['refRange']>;

/** Numbers are reserved in storage a block at a time. Calls that run at once take their ranges from different blocks. */
const BLOCK_SIZE = 10_000;
/** More than the refs of the largest reply. */
const RANGE_SIZE = 3000;
/** No conversation still uses its refs after this long, so numbering starts again and refs stay short. */
const FORGET_MS = 3 * 24 * 3600 * 1000;

interface Stored {
  version: 1;
  next: number;
  at: number;
}

/** The unused parts of the blocks, lowest first. */
const free: RefRange[] = [];
let numbering: Promise<Stored> | undefined;

/** hasLent is set once refs have been given out in this run of the browser, when open pages may still have them. */
async function load(): Promise<Stored> {
  const [{ refs }, { hasLent }] = await Promise.all([
    chrome.storage.local.get<{ refs?: Stored }>('refs'),
    chrome.storage.session.get<{ hasLent?: boolean }>('hasLent'),
  ]);
  await chrome.storage.session.set({ hasLent: true });
  return refs && (hasLent || Date.now() - refs.at < FORGET_MS) ? refs : { version: 1, next: 0, at: 0 };
}

async function reserveBlock(): Promise<RefRange> {
  numbering ??= load();
  const stored = await numbering;
  const block = { next: stored.next + 1, end: stored.next + BLOCK_SIZE };
  Object.assign(stored, { next: block.end, at: Date.now() });
  await chrome.storage.local.set({ refs: stored });
  return block;
}

/** The call answers with the first number that it left unused. If it fails, its whole range counts as used. */
export async function withRefRange<Answer extends { next?: number }>(
  call: (range: RefRange) => Promise<Answer>,
): Promise<Answer> {
  const block = free.shift() ?? (await reserveBlock());
  let next = block.next + RANGE_SIZE;
  try {
    const answer = await call({ next: block.next, end: next });
    next = answer.next ?? next;
    return answer;
  } finally {
    if (next + RANGE_SIZE <= block.end) free.push({ next, end: block.end });
    free.sort((a, b) => a.next - b.next);
  }
}
