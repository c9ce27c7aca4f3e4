// The tabs that an agent's action opens. They belong to the opener's owner, and must not come before the user.
import type { NewTabRequest } from '../../shared/new-tab';
import { isUnder } from '../../shared/sites';
import { endLaunchInterception, leaveLaunchPage, loadLaunchPage } from '../cdp/launch-page';
import { onNewTabRequest } from '../frames/frame-port';
import { ignore } from '../signal';
import { addToGroup } from './group';
import { detachWhenIdle } from './idle';
import { changeOwner, ownerOfTab } from './owners';
import { type TabState, tabStateOf, tabStates } from './tab-state';
import { restoreUserFocus } from './user-focus';

/** A tab that opens this soon after an action counts as opened by it. */
const LATE_POPUP_MS = 10_000;
const LAUNCH_MS = 10_000;
/** How long a link's server may take to answer with a file, for the tab that was opened for it to be closed. */
const ANSWER_MS = 120_000;

export function watchPopups(): void {
  // A new tab's own openerTabId names the user's active tab, and not the page that opened it.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) => {
    const opener = tabStates.get(sourceTabId);
    if (!opener || opener.handover?.isWithUser) return;
    if (opener.action.isRunning || performance.now() - opener.action.endedAt < LATE_POPUP_MS)
      void takeFromPage(opener, tabId, url);
  });
  onNewTabRequest((openerId, request) => {
    const opener = tabStates.get(openerId);
    if (opener) void openForPage(opener, request);
  });
}

/** The browser has brought this tab forward. Until the user is back where they were, their keys go to it. */
async function takeFromPage(opener: TabState, tabId: number, url: string): Promise<void> {
  const restored = restoreUserFocus(opener.action.userFocus, tabId);
  // The browser blocks such a page, and attaching to its tab meanwhile can end this worker.
  if (url.startsWith(`${location.origin}/`)) {
    opener.newTabWarning = "the page asked for a new tab with one of Pillion's own pages, which was refused.";
    await restored;
    await chrome.tabs.remove(tabId).catch(ignore);
    opener.action.expected.delete('tab');
    return opener.changed.fire();
  }
  const popup = link(opener, tabId, url);
  // Attach at once, or a dialog that the popup opens while loading could be neither seen nor answered.
  void popup.debugger.attach().then(() => popup.writes.prepare(false).catch(ignore));
  await restored;
  await adopt(opener, popup);
}

/** Opens a link or sends a form in a background tab, as the page would have done in front. */
async function openForPage(opener: TabState, request: NewTabRequest): Promise<void> {
  const { action, writes } = opener;
  const hosts = writes.strictHosts;
  if (request.form?.method === 'post' && hosts && (hosts === 'all' || isUnder(hosts, request.url))) {
    opener.newTabWarning =
      "a form that posts to a new tab was not sent, because the user's rules block it. If the task needs it, call browser_handover.";
    return;
  }
  action.expect('tab', LAUNCH_MS);
  let tabId: number | undefined;
  try {
    tabId = await createBeside(opener.tabId);
    const popup = tabStateOf(tabId);
    await showLaunchPage(popup, request.from, policiesOf(opener, request));
    link(opener, tabId, request.url);
    await popup.writes.prepare(false);
    const commits = popup.commits.get(0);
    leaveLaunchPage(popup.debugger, request);
    await adopt(opener, popup);
    // A download, or an answer with no page, leaves the launch page in the tab.
    const hasEnded = await popup.changed.until(() => popup.isClosed || !popup.loading.has(0), ANSWER_MS);
    if (!hasEnded || popup.commits.get(0) !== commits) return;
    await popup.changed.until(() => popup.downloads.length > 0, 200);
  } catch {
    action.expected.delete('tab');
    opener.newTabWarning = 'the page asked for a new tab, which could not be opened.';
    opener.changed.fire();
  }
  if (tabId !== undefined) await chrome.tabs.remove(tabId).catch(ignore);
}

async function createBeside(openerId: number): Promise<number> {
  const { windowId } = await chrome.tabs.get(openerId);
  const isNormal = (await chrome.windows.get(windowId)).type === 'normal';
  const tab = await chrome.tabs.create({
    url: 'about:blank',
    active: false,
    windowId: isNormal ? windowId : undefined,
  });
  return tab.id ?? 0;
}

async function showLaunchPage(popup: TabState, url: string, policies: [string, string][]): Promise<void> {
  await popup.debugger.attach();
  popup.launchPolicies = policies;
  await loadLaunchPage(popup.debugger, url);
  const isShown = (): boolean => /^http/.test(popup.address) && !popup.loading.has(0);
  await popup.changed.until(() => isShown() || popup.isClosed, LAUNCH_MS);
  if (!isShown() || popup.loadError) throw new Error('The launch page did not load.');
  await endLaunchInterception(popup.debugger);
  popup.launchPolicies = undefined;
}

/** The opener's rules for its referrer and for where its forms may go. If its headers are unknown, no other site learns of it. */
function policiesOf(opener: TabState, request: NewTabRequest): [string, string][] {
  const address = request.loadedFrom.split('#')[0];
  const loaded = opener.network.entries.findLast((entry) => entry.type === 'Document' && entry.url === address);
  const valuesOf = (name: string): string[] =>
    Object.entries(loaded?.responseHeaders ?? {}).flatMap(([key, value]) =>
      key.toLowerCase() === name ? value.split('\n') : [],
    );
  const referrer = [...(loaded ? valuesOf('referrer-policy') : ['same-origin']), request.referrerPolicy ?? ''];
  const formRules = [...valuesOf('content-security-policy'), ...request.contentPolicies].flatMap(
    (policy) => policy.replace(/\s+/g, ' ').match(/(?<=^ ?|[;,] ?)form-action[^;,]*/gi) ?? [],
  );
  return [
    ['referrer-policy', referrer.join().replace(/\bnever\b/, 'no-referrer')],
    ...formRules.map((rule): [string, string] => ['content-security-policy', rule]),
  ];
}

function link(opener: TabState, tabId: number, url: string): TabState {
  const popup = tabStateOf(tabId);
  popup.scope = opener.scope;
  popup.opener = opener;
  detachWhenIdle(popup, opener.scope?.idleDetachMs ?? 0);
  if (/^https?:/.test(url)) popup.loading.set(0, { url, isCommitted: false, startedAt: performance.now() });
  // A link that opens a tab only to download a file is the opener's download.
  opener.downloads.push({ url, name: '', isGuess: true, noticedAt: Date.now() });
  return popup;
}

async function adopt(opener: TabState, { tabId }: TabState): Promise<void> {
  const owner = await ownerOfTab(opener.tabId);
  if (!owner) return;
  await changeOwner(owner.caller, owner.client, (changed) => {
    changed.tabs.push(tabId);
    changed.openers = { ...changed.openers, [tabId]: opener.tabId };
  });
  opener.newTabs.push(tabId);
  opener.action.expected.delete('tab');
  opener.changed.fire();
  const tab = await chrome.tabs.get(tabId).catch(ignore);
  if (tab) await addToGroup(tabId, tab.windowId);
}
