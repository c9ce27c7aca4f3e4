// Turns the browser's events into the state of each session. Tabs with no session are ignored.
import { NoticeCancelled, NoticeEvent, type PageEvent } from '../../shared/protocol';
import { isAllowed } from '../../shared/sites';
import type { Events, Handlers, RemoteObject } from '../cdp/types';
import { injectEarly } from '../frames/call-page';
import { notify } from '../link/link';
import { maskSecrets } from '../masking';
import { summary } from '../network/network-log';
import { ignore } from '../signal';
import { noteDownloadChange } from './downloads';
import { forgetTab, replaceTab } from './owners';
import { type TabState, TOP, tabStates } from './tab-state';
import { adoptPopup } from './tabs';

/** How long the browser may take to start what the page has announced. */
const ANNOUNCED_MS = 600;

function tell(tab: TabState, name: string, url: string, more: Partial<PageEvent> = {}): void {
  const { scope } = tab;
  if (scope?.events?.includes(name))
    notify(NoticeEvent, maskSecrets({ name, caller: scope.caller, tab: tab.tabId, url, ...more }));
}

function originOf(tab: TabState, contextId: number | undefined, sessionId?: string): string {
  return (
    tab.debugger.contexts.find((context) => context.id === contextId && context.sessionId === sessionId)?.origin ?? ''
  );
}

async function handOverChooser(
  tab: TabState,
  { frameId, backendNodeId }: Events['Page.fileChooserOpened'],
  sessionId?: string,
): Promise<void> {
  const link = tab.debugger;
  const executionContextId = link.pageScriptContexts().find((context) => context.frameId === frameId)?.id;
  const { object } = await link.send<{ object: RemoteObject }>(
    'DOM.resolveNode',
    { backendNodeId, executionContextId },
    sessionId,
  );
  await link.send(
    'Runtime.callFunctionOn',
    { objectId: object.objectId, functionDeclaration: 'function () { pillionPage.setChooser(this) }' },
    sessionId,
  );
}

function forgetContexts({ debugger: link }: TabState, sessionId?: string, id?: number): void {
  link.contexts = link.contexts.filter(
    (context) => context.sessionId !== sessionId || (id !== undefined && context.id !== id),
  );
}

const DEBUGGER_EVENTS: Handlers<TabState> = {
  'Target.attachedToTarget'(tab, { sessionId }) {
    tab.debugger.children.add(sessionId);
    void tab.debugger.prepare(sessionId);
  },
  'Target.detachedFromTarget'(tab, { sessionId }) {
    tab.debugger.children.delete(sessionId);
    tab.network.endAll(sessionId);
    forgetContexts(tab, sessionId);
  },
  'Inspector.targetCrashed'(tab, _, sessionId) {
    if (!sessionId) Object.assign(tab, { isCrashed: true, dialog: undefined });
  },
  'Page.javascriptDialogOpening'(tab, { type, message, url, defaultPrompt }) {
    tab.dialog = { type, message, url, defaultPrompt, id: crypto.randomUUID() };
  },
  'Page.javascriptDialogClosed'(tab) {
    tab.dialog = undefined;
  },
  'Page.frameNavigated'(tab, { frame }) {
    if (frame.parentId) return;
    tab.network.committed(frame.loaderId);
    tab.console.document++;
  },
  'Page.frameRequestedNavigation'(tab, { url, disposition }) {
    if (/^https?:/.test(url)) tab.expect(disposition === 'currentTab' ? 'navigation' : 'tab', ANNOUNCED_MS);
  },
  'Page.windowOpen': (tab) => tab.expect('tab', ANNOUNCED_MS * 2),
  'Page.downloadWillBegin'(tab, { url, suggestedFilename }) {
    tab.expected.delete('download');
    tab.downloads.push({ url, name: suggestedFilename, noticedAt: Date.now() });
  },
  'Page.fileChooserOpened'(tab, event, sessionId) {
    tab.chooser = handOverChooser(tab, event, sessionId).catch(ignore);
    tab.chooserCount++;
  },
  'Input.dragIntercepted'(tab, { data }) {
    tab.dragData = data;
  },
  'Runtime.executionContextCreated'(tab, { context: { id, origin, auxData } }, sessionId) {
    if (auxData)
      tab.debugger.contexts.push({ id, origin, sessionId, frameId: auxData.frameId, isDefault: auxData.isDefault });
  },
  'Runtime.executionContextDestroyed': (tab, { executionContextId }, sessionId) =>
    forgetContexts(tab, sessionId, executionContextId),
  'Runtime.executionContextsCleared': (tab, _, sessionId) => forgetContexts(tab, sessionId),
  'Runtime.consoleAPICalled': (tab, event, sessionId) =>
    tab.console.called(event, originOf(tab, event.executionContextId, sessionId)),
  'Runtime.exceptionThrown'(tab, event, sessionId) {
    const origin =
      originOf(tab, event.exceptionDetails.executionContextId, sessionId) || (event.exceptionDetails.url ?? '');
    tab.console.thrown(event, origin);
    tell(tab, 'page:error', origin, { message: tab.console.entries.at(-1)?.text });
  },
  'Network.requestWillBeSent'(tab, event, sessionId) {
    const exchange = tab.network.started(event, !tab.isActing, sessionId);
    if (exchange) tell(tab, 'network:request', exchange.url, { request: summary(exchange) });
  },
  'Network.responseReceived'(tab, event) {
    const exchange = tab.network.answered(event);
    if (exchange) tell(tab, 'network:response', exchange.url, { request: summary(exchange) });
  },
  'Network.dataReceived': (tab, event) => tab.network.received(event),
  'Network.loadingFinished': (tab, { requestId }) => tab.network.ended(requestId),
  'Network.loadingFailed': (tab, { requestId, errorText, canceled }) =>
    tab.network.ended(requestId, canceled ? undefined : errorText),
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
  tab.expected.delete('navigation');
  tab.commits.set(frameId, (tab.commits.get(frameId) ?? 0) + 1);
  // The old document may live on for a moment, and must not answer for the new one.
  tab.closePorts(frameId);
  if (frameId === 0) {
    Object.assign(tab, {
      loadError: undefined,
      chooser: undefined,
      dialog: undefined,
      isCrashed: false,
      hasDraft: false,
      actedIn: TOP,
    });
    for (const map of [tab.loading, tab.watchedFrames, tab.frameByRef]) map.clear();
    for (const id of tab.commits.keys()) if (id !== 0) tab.commits.delete(id);
  }
  tab.loading.set(frameId, { url, isCommitted: true, startedAt: performance.now() });
}

function loaded(tab: TabState, frameId: number): void {
  if (tab.loading.get(frameId)?.isCommitted) tab.loading.delete(frameId);
}

async function failed(
  tab: TabState,
  { tabId, frameId, url, error }: NavigationDetails & { error: string },
): Promise<void> {
  const attempt = tab.loading.get(frameId);
  if (error !== 'net::ERR_ABORTED') {
    committed(tab, { tabId, frameId, url });
    if (frameId === 0) tab.loadError = { url, error };
    tab.loading.delete(frameId);
    return;
  }
  // This may be the end of an older load, which the one in hand has replaced.
  const isReplaced =
    frameId === 0 && attempt?.url !== url && (await chrome.tabs.get(tabId).catch(ignore))?.status === 'loading';
  if (isReplaced || tab.loading.get(frameId) !== attempt) return;
  if (frameId === 0 && !attempt?.isCommitted && !tab.downloads.some((download) => !download.told))
    tab.expect('download', 200);
  tab.expected.delete('navigation');
  tab.loading.delete(frameId);
  tab.changed.fire();
}

function watchNavigations(): void {
  const { webNavigation } = chrome;
  onNavigation(webNavigation.onBeforeNavigate, (tab, { frameId, url }) => {
    tab.expected.delete('navigation');
    tab.loading.set(frameId, { url, isCommitted: false, startedAt: performance.now() });
  });
  onNavigation(webNavigation.onCommitted, (tab, details) => {
    committed(tab, details);
    if (details.frameId !== 0) return;
    tab.injecting = undefined;
    if (tab.isActing && tab.scope && isAllowed(tab.scope.sites, details.url)) injectEarly(tab);
  });
  onNavigation(webNavigation.onDOMContentLoaded, (tab, { frameId }) => loaded(tab, frameId));
  onNavigation(webNavigation.onCompleted, (tab, { frameId, url }) => {
    loaded(tab, frameId);
    if (frameId === 0) tell(tab, 'page:load', url);
  });
  onNavigation<NavigationDetails & { error: string }>(
    webNavigation.onErrorOccurred,
    (tab, details) => void failed(tab, details),
  );
  for (const event of [webNavigation.onReferenceFragmentUpdated, webNavigation.onHistoryStateUpdated]) {
    onNavigation(event, (tab) => tab.expected.delete('navigation'));
  }
  webNavigation.onCreatedNavigationTarget.addListener(
    ({ sourceTabId, tabId, url }) => void adoptPopup(sourceTabId, tabId, url),
  );
}

async function removed(tabId: number): Promise<void> {
  await forgetTab(tabId);
  update(tabId, (tab) => {
    tab.isClosed = true;
    tab.idleTimers.forEach(clearTimeout);
  });
  tabStates.delete(tabId);
}

export function watchBrowser(): void {
  watchNavigations();
  chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
    const handle = DEBUGGER_EVENTS[method as keyof Events];
    if (handle) update(tabId, (tab) => handle(tab, params as never, sessionId));
  });
  chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
    update(tabId, (tab) => {
      tab.debugger.detached();
      tab.network.endAll();
    });
    if (reason === 'canceled_by_user') notify(NoticeCancelled);
  });
  chrome.tabs.onUpdated.addListener(
    (tabId, { status }) => status === 'complete' && update(tabId, (tab) => loaded(tab, 0)),
  );
  chrome.tabs.onRemoved.addListener((tabId) => void removed(tabId));
  chrome.tabs.onReplaced.addListener((newId, oldId) => void replaceTab(newId, oldId).then(() => removed(oldId)));
  for (const event of [chrome.downloads.onCreated, chrome.downloads.onChanged]) {
    event.addListener(() => {
      noteDownloadChange();
      for (const tab of tabStates.values()) if (tab.downloads.length > 0) tab.changed.fire();
    });
  }
}
