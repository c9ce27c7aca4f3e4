// A launch page is an empty document at another page's address, which is served here and never asked of the site.
// A link or form that is followed from it has that page's origin and referrer, and gets the cookies that it would get.
import type { NewTabRequest } from '../../shared/new-tab';
import { ignore } from '../signal';
import type { Debugger } from './debugger';
import type { PausedRequest } from './paused-requests';

/** Its request pauses, and must be answered with serveLaunchPage. */
export async function loadLaunchPage(cdp: Debugger, url: string): Promise<void> {
  await Promise.all([
    cdp.send('Fetch.enable', { patterns: [{ resourceType: 'Document' }] }),
    cdp.send('Network.setBypassServiceWorker', { bypass: true }),
  ]);
  await cdp.send('Page.navigate', { url });
}

export function serveLaunchPage(cdp: Debugger, { requestId }: PausedRequest, policies: [string, string][]): void {
  const headers = [...policies, ['content-type', 'text/html; charset=utf-8'], ['cache-control', 'no-store']] as const;
  const responseHeaders = headers.map(([name, value]) => ({ name, value }));
  cdp
    .send('Fetch.fulfillRequest', { requestId, responseCode: 200, responseHeaders, body: btoa('<!doctype html>') })
    .catch(() => cdp.send('Fetch.failRequest', { requestId, errorReason: 'Aborted' }))
    .catch(ignore);
}

/** Call once the launch page has loaded. It leaves that page as the only entry of the tab's history. */
export async function endLaunchInterception(cdp: Debugger): Promise<void> {
  await Promise.all([
    cdp.send('Fetch.disable'),
    cdp.send('Network.setBypassServiceWorker', { bypass: false }),
    cdp.send('Page.resetNavigationHistory'),
  ]);
}

/** This function is sent to the launch page as text. */
function follow({ url, form }: NewTabRequest): void {
  if (!form) {
    location.replace(url);
    return;
  }
  // A form that is sent from an open document, with no gesture, replaces it in the history. Back then cannot lead here.
  document.open();
  document.write('<body>');
  const { fields, ...settings } = form;
  const made = Object.assign(document.createElement('form'), settings, { action: url });
  const inputs = fields.map(([name, value]) =>
    Object.assign(document.createElement('input'), value === null ? { type: 'file' } : { type: 'hidden', value }, {
      name,
    }),
  );
  document.body.append(made);
  for (const input of inputs) Node.prototype.appendChild.call(made, input);
  HTMLFormElement.prototype.submit.call(made);
}

export function leaveLaunchPage(cdp: Debugger, request: NewTabRequest): void {
  cdp.post('Runtime.evaluate', { expression: `(${follow})(${JSON.stringify(request)})`, userGesture: !request.form });
}
