// Navigation, dialogs, pictures and response bodies.
import type { Protocol } from 'devtools-protocol';
import type { Debugger } from './debugger';

/** Resolves to how the load began. The answer waits for any leave-page prompt. */
export async function loadUrl(cdp: Debugger, url: string): Promise<'new document' | 'same document' | 'aborted'> {
  const { loaderId, errorText } = await cdp.send('Page.navigate', { url });
  if (errorText === 'net::ERR_ABORTED') return 'aborted';
  return loaderId ? 'new document' : 'same document';
}

export function stopLoading(cdp: Debugger): void {
  cdp.post('Page.stopLoading');
}

/** The entry before the current one, for -1, or after it, for 1. */
export async function historyEntry(cdp: Debugger, offset: number): Promise<Protocol.Page.NavigationEntry | undefined> {
  const { currentIndex, entries } = await cdp.send('Page.getNavigationHistory');
  return entries[currentIndex + offset];
}

export function goToHistoryEntry(cdp: Debugger, entryId: number): void {
  cdp.post('Page.navigateToHistoryEntry', { entryId });
}

export function closeDialog(cdp: Debugger, accept: boolean, promptText?: string): Promise<void> {
  return cdp.send('Page.handleJavaScriptDialog', { accept, promptText });
}

/** Returns the PDF as base64. */
export async function capturePdf(cdp: Debugger): Promise<string> {
  return (await cdp.send('Page.printToPDF', { printBackground: true, preferCSSPageSize: true })).data;
}

/** Returns a PNG of the viewport as base64 or, with clip, of any part of the page. */
export async function capturePng(cdp: Debugger, clip?: Protocol.Page.Viewport): Promise<string> {
  const area = clip && { clip, captureBeyondViewport: true };
  return (await cdp.send('Page.captureScreenshot', { format: 'png', optimizeForSpeed: true, ...area })).data;
}

export function responseBody(
  cdp: Debugger,
  requestId: string,
  sessionId?: string,
): Promise<Protocol.Network.GetResponseBodyResponse> {
  return cdp.send('Network.getResponseBody', { requestId }, sessionId);
}
