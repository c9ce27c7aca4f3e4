// Applies the browser's and the debugger's events to each tab's state. Tabs that no agent has used are ignored.
import { BrowserSchemes, NoticeCancelled, NoticeEvent, NoticeWritesGone, type PageEvent } from '../../shared/protocol';
import { isAllowed } from '../../shared/sites';
import { type EventHandlers, onDebuggerEvents } from '../cdp/events';
import { serveLaunchPage } from '../cdp/launch-page';
import { closeDialog } from '../cdp/page';
import { startFrame, startWorker } from '../cdp/paused-requests';
import { passFileInputToPageScript } from '../cdp/runtime';
import { injectEarly } from '../frames/call-page';
import { TOP } from '../frames/frame';
import { notify } from '../link/link';
import { maskSecrets } from '../masking';
import { summary, withoutUserInput } from '../network/network-log';
import { ignore } from '../signal';
import { factsOf, isWrite } from '../writes/facts';
import { noteDownloadChange } from './downloads';
import { forgetTab, replaceTab } from './owners';
import { type TabState, tabStates } from './tab-state';

/** How long the browser may take to start a navigation that the page has asked for. */
const EXPECT_MS = 600;

/** Sends an event to the daemon, if the caller has subscribed to it. */
function emit(tab: TabState, name: string, url: string, more: Partial<PageEvent> = {}): void {
  const { scope } = tab;
  if (scope?.events?.includes(name))
    notify(NoticeEvent, maskSecrets({ name, caller: scope.caller, tab: tab.tabId, url, ...more }));
}

const DEBUGGER_EVENTS: EventHandlers<TabState> = {
  frameSessionOpened(tab, { sessionId, waitingForDebugger, targetInfo }, parentId) {
    if (targetInfo.type !== 'iframe') {
      startWorker(tab.debugger, sessionId, parentId);
      return;
    }
    tab.debugger.addFrameSession(sessionId);
    tab.writes.frameSessionOpened(sessionId);
    if (waitingForDebugger) startFrame(tab.debugger, sessionId);
  },
  frameSessionClosed(tab, { sessionId }) {
    tab.debugger.removeFrameSession(sessionId);
    tab.network.endAll(sessionId);
    tab.writes.frameSessionClosed(sessionId);
  },
  crashed(tab, _, sessionId) {
    if (!sessionId) Object.assign(tab, { isCrashed: true, dialog: undefined });
  },
  dialogOpened(tab, { type, message, url, defaultPrompt }) {
    if (tab.isLeavingRefusedPage && tab.scope && !isAllowed(tab.scope.sites, url)) {
      closeDialog(tab.debugger, type === 'beforeunload').catch(ignore);
      return;
    }
    tab.dialog = { type, message, url, defaultPrompt, id: crypto.randomUUID() };
  },
  dialogClosed(tab) {
    tab.dialog = undefined;
  },
  frameNavigated(tab, { frame }) {
    if (frame.parentId) return;
    tab.network.committed(frame.loaderId);
    tab.writes.documentReplaced();
    tab.console.document++;
  },
  navigationRequested({ action }, { url, disposition }) {
    // Other addresses load at once, or are for another program and load nothing.
    if (/^(https?|blob|chrome-extension):/.test(url))
      action.expect(disposition === 'currentTab' ? 'navigation' : 'tab', EXPECT_MS);
  },
  windowRequested: ({ action }) => action.expect('tab', EXPECT_MS * 2),
  downloadStarted(tab, { url, suggestedFilename }) {
    tab.action.expected.delete('download');
    tab.downloads.push({ url, name: suggestedFilename, noticedAt: Date.now() });
  },
  fileChooserOpened(tab, event, sessionId) {
    tab.action.fileInputPassed = passFileInputToPageScript(tab.debugger, event, sessionId).catch(ignore);
    tab.action.report.fileChooser = true;
  },
  dragStarted({ action }, { data }) {
    action.dragData = data;
  },
  contextCreated: (tab, { context }, sessionId) => tab.debugger.addContext(context, sessionId),
  contextDestroyed: (tab, event, sessionId) => tab.debugger.removeContexts(sessionId, event.executionContextId),
  contextsCleared: (tab, _, sessionId) => tab.debugger.removeContexts(sessionId),
  consoleCalled(tab, event, sessionId) {
    if (tab.handover?.isWithUser) return;
    tab.console.addCall(event, tab.debugger.originOf(event.executionContextId, sessionId));
  },
  exceptionThrown(tab, event, sessionId) {
    if (tab.handover?.isWithUser) return;
    const { executionContextId, url = '' } = event.exceptionDetails;
    const origin = tab.debugger.originOf(executionContextId, sessionId) || url;
    tab.console.addException(event, origin);
    emit(tab, 'page:error', origin, { message: tab.console.entries.at(-1)?.text });
  },
  requestStarted(tab, event, sessionId) {
    const cause = tab.writes.causeOf(event.requestId);
    if (tab.handover?.isWithUser) event.request = withoutUserInput(event.request);
    const actionId = tab.action.isRunning || cause === 'input' ? tab.action.id : undefined;
    const entry = tab.network.started(event, actionId, sessionId);
    if (entry && isWrite(entry.method)) entry.write ??= { ...factsOf(event.request, event.type), cause };
    if (entry) emit(tab, 'network:request', entry.url, { request: summary(entry) });
  },
  responseReceived(tab, event) {
    const entry = tab.network.responded(event);
    if (entry) emit(tab, 'network:response', entry.url, { request: summary(entry) });
  },
  dataReceived: (tab, event) => tab.network.received(event),
  requestFinished: (tab, { requestId }) => tab.network.ended(requestId),
  requestFailed(tab, { requestId, errorText, canceled }) {
    tab.network.ended(requestId, canceled ? undefined : errorText);
    tab.writes.requestFailed(requestId);
  },
  requestPaused(tab, event, sessionId) {
    if (tab.launchPolicies) serveLaunchPage(tab.debugger, event, tab.launchPolicies);
    else if (tab.debugger.isAttached) tab.writes.requestPaused({ ...event, sessionId });
  },
  socketOpened: (tab, { requestId }) => tab.writes.sockets.add(requestId),
  // A socket that was opened before the debugger attached shows only by its messages.
  socketReceived: (tab, { requestId }) => tab.writes.sockets.add(requestId),
  socketSent(tab, { requestId }) {
    tab.writes.sockets.add(requestId);
    tab.writes.socketMessages++;
  },
  socketClosed: (tab, { requestId }) => tab.writes.sockets.delete(requestId),
};

function update(tabId: number | undefined, change: (tab: TabState) => void): void {
  const tab = tabStates.get(tabId ?? -1);
  if (!tab) return;
  change(tab);
  tab.changed.fire();
  if (tab.dialog) tab.opener?.changed.fire();
}

interface NavigationDetails {
  tabId: number;
  frameId: number;
  url: string;
  documentLifecycle?: string;
}

function onNavigation<Details extends NavigationDetails>(
  event: { addListener(listener: (details: Details) => void): void },
  handle: (tab: TabState, details: Details) => void,
): void {
  event.addListener((details) => {
    if (details.documentLifecycle !== 'prerender') update(details.tabId, (tab) => handle(tab, details));
  });
}

function committed(tab: TabState, { frameId, url }: NavigationDetails): void {
  tab.action.expected.delete('navigation');
  tab.commits.set(frameId, (tab.commits.get(frameId) ?? 0) + 1);
  // The old document may live on for a moment, and must not answer for the new one.
  tab.closePorts(frameId);
  if (frameId === 0) {
    Object.assign(tab, {
      loadError: undefined,
      dialog: undefined,
      isCrashed: false,
      hasDraft: false,
      unreportedChanges: [],
    });
    Object.assign(tab.action, { fileInputPassed: undefined, inputFrame: TOP });
    for (const map of [tab.loading, tab.watchedFrames, tab.reportedFrameCommits, tab.frameByRef]) map.clear();
    for (const id of tab.commits.keys()) if (id !== 0) tab.commits.delete(id);
  }
  const next = frameId === 0 ? tab.requestedLoad : undefined;
  tab.loading.set(frameId, next ?? { url, isCommitted: true, startedAt: performance.now() });
}

function loaded(tab: TabState, frameId: number): void {
  if (tab.loading.get(frameId)?.isCommitted) tab.loading.delete(frameId);
}

async function onLoadFailed(
  tab: TabState,
  { tabId, frameId, url, error }: NavigationDetails & { error: string },
): Promise<void> {
  const attempt = tab.loading.get(frameId);
  if (error !== 'net::ERR_ABORTED') {
    committed(tab, { tabId, frameId, url });
    if (frameId === 0) tab.loadError = { url, error };
    return loaded(tab, frameId);
  }
  if (!BrowserSchemes.split(' ').some((scheme) => url.startsWith(`${scheme}:`)))
    tab.programPrompt = { since: performance.now() };
  // This may be the end of an older load, which the current one has replaced.
  const isReplaced =
    frameId === 0 && attempt?.url !== url && (await chrome.tabs.get(tabId).catch(ignore))?.status === 'loading';
  if (isReplaced || tab.loading.get(frameId) !== attempt) return;
  // A navigation that turns into a download is aborted, sometimes before the download's own event.
  if (frameId === 0 && !attempt?.isCommitted && !tab.downloads.some((download) => !download.reportedState))
    tab.action.expect('download', 200);
  tab.action.expected.delete('navigation');
  tab.loading.delete(frameId);
  tab.changed.fire();
}

function watchNavigations(): void {
  const { webNavigation } = chrome;
  onNavigation(webNavigation.onBeforeNavigate, (tab, { frameId, url }) => {
    tab.action.expected.delete('navigation');
    tab.loading.set(frameId, { url, isCommitted: false, startedAt: performance.now() });
  });
  onNavigation<NavigationDetails & { transitionQualifiers: string[] }>(webNavigation.onCommitted, (tab, details) => {
    committed(tab, details);
    if (details.frameId !== 0) return;
    tab.address = details.url;
    tab.injecting = undefined;
    tab.mayBeRestored = details.transitionQualifiers.includes('forward_back');
    if (tab.action.isRunning && tab.scope && isAllowed(tab.scope.sites, details.url)) injectEarly(tab);
  });
  onNavigation(webNavigation.onDOMContentLoaded, (tab, { frameId }) => loaded(tab, frameId));
  onNavigation(webNavigation.onCompleted, (tab, { frameId, url }) => {
    loaded(tab, frameId);
    if (frameId === 0) emit(tab, 'page:load', url);
  });
  onNavigation<NavigationDetails & { error: string }>(
    webNavigation.onErrorOccurred,
    (tab, details) => void onLoadFailed(tab, details),
  );
  for (const event of [webNavigation.onReferenceFragmentUpdated, webNavigation.onHistoryStateUpdated]) {
    onNavigation(event, (tab) => tab.action.expected.delete('navigation'));
  }
}

async function onTabRemoved(tabId: number): Promise<void> {
  await forgetTab(tabId);
  update(tabId, (tab) => {
    tab.isClosed = true;
    notify(NoticeWritesGone, { tab: tabId, isClosed: true });
    tab.idleTimers.forEach(clearTimeout);
  });
  tabStates.delete(tabId);
}

export function watchBrowser(): void {
  watchNavigations();
  onDebuggerEvents(DEBUGGER_EVENTS, update);
  chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
    update(tabId, (tab) => {
      tab.debugger.markDetached();
      tab.network.endAll();
      tab.writes.debuggerLost();
    });
    if (reason === 'canceled_by_user') notify(NoticeCancelled);
  });
  chrome.tabs.onUpdated.addListener(
    (tabId, { status }) => status === 'complete' && update(tabId, (tab) => loaded(tab, 0)),
  );
  chrome.tabs.onRemoved.addListener((tabId) => void onTabRemoved(tabId));
  chrome.tabs.onReplaced.addListener((newId, oldId) => void replaceTab(newId, oldId).then(() => onTabRemoved(oldId)));
  for (const event of [chrome.downloads.onCreated, chrome.downloads.onChanged]) {
    event.addListener(() => {
      noteDownloadChange();
      for (const tab of tabStates.values()) if (tab.downloads.length > 0) tab.changed.fire();
    });
  }
}
