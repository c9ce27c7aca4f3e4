// Ref numbers. Pages borrow them from here, so no two elements ever share one, across tabs and restarts.
import type { Lease } from '../../page/targets/refs';

const LANE = 10_000;
/** More than the refs of the largest reply. */
const LOAN = 3000;
/** No conversation is still holding refs after this long, so numbering starts again and refs stay short. */
const FORGET_MS = 3 * 24 * 3600 * 1000;

interface Stored {
  version: 1;
  next: number;
  at: number;
}

const free: Lease[] = [];
let numbering: Promise<Stored> | undefined;

async function load(): Promise<Stored> {
  const [{ refs }, { hasLent }] = await Promise.all([
    chrome.storage.local.get<{ refs?: Stored }>('refs'),
    chrome.storage.session.get<{ hasLent?: boolean }>('hasLent'),
  ]);
  await chrome.storage.session.set({ hasLent: true });
  return refs && (hasLent || Date.now() - refs.at < FORGET_MS) ? refs : { version: 1, next: 0, at: 0 };
}

async function openLane(): Promise<Lease> {
  numbering ??= load();
  const stored = await numbering;
  const lane = { next: stored.next + 1, end: stored.next + LANE };
  Object.assign(stored, { next: lane.end, at: Date.now() });
  await chrome.storage.local.set({ refs: stored });
  return lane;
}

/** Lends numbers to one page call, which reports the first that it left unused. */
export async function withRefRange<Answer extends { next?: number }>(
  use: (lease: Lease) => Promise<Answer>,
): Promise<Answer> {
  const lane = free.shift() ?? (await openLane());
  let next = lane.next + LOAN;
  try {
    const answer = await use({ next: lane.next, end: next });
    next = answer.next ?? next;
    return answer;
  } finally {
    if (next + LOAN <= lane.end) free.push({ next, end: lane.end });
    free.sort((a, b) => a.next - b.next);
  }
}
