// The frames that a tab shows, as the browser knows them.
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

export type FrameDetails = Pick<
  chrome.webNavigation.GetAllFrameResultDetails,
  'frameId' | 'parentFrameId' | 'documentId' | 'url' | 'errorOccurred'
>;

const ASK_MS = 1000;

/** Runs in a frame. Its path is its index in each window on the way from the top, or -1 in a shadow root. */
function describeFrame(): { url: string; path: number[] } {
  const path: number[] = [];
  for (let own: Window = window; own !== top; own = own.parent) {
    let index = own.parent.length - 1;
    while (index >= 0 && own.parent[index] !== own) index--;
    path.unshift(index);
  }
  return { url: location.href, path };
}

async function askFrames(ctx: CallContext): Promise<FrameDetails[]> {
  const target = { tabId: ctx.tab.tabId, allFrames: true };
  const asking = chrome.scripting.executeScript({ target, injectImmediately: true, func: describeFrame });
  const answers = (await ctx.guard(asking, ASK_MS).catch(ignore)) ?? [];
  return answers.flatMap(({ frameId, documentId, result }) => {
    const parentPath = String(result?.path.slice(0, -1));
    const parent = answers.find((other) => other.result && String(other.result.path) === parentPath);
    if (!result || !parent || frameId === 0) return [];
    return { frameId, documentId, parentFrameId: parent.frameId, url: result.url, errorOccurred: false };
  });
}

export async function activeFrames(ctx: CallContext): Promise<FrameDetails[]> {
  const all = (await chrome.webNavigation.getAllFrames({ tabId: ctx.tab.tabId })) ?? [];
  const listed = all.filter((frame) => frame.documentLifecycle === 'active');
  if (!ctx.tab.mayBeRestored) return listed;
  // webNavigation forgets the child frames of a page that has been in the back-forward cache.
  const forgotten = (await askFrames(ctx)).filter(({ frameId }) => !listed.some((frame) => frame.frameId === frameId));
  return [...listed, ...forgotten];
}
