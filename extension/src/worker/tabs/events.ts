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
import { type Session, sessions, TOP } from './tab-state';
import { adoptPopup } from './tabs';

/** How long the browser may take to start what the page has announced. */
const ANNOUNCED_MS = 600;

function tell(session: Session, name: string, url: string, more: Partial<PageEvent> = {}): void {
  const { scope } = session;
  if (scope?.events?.includes(name))
    notify(NoticeEvent, maskSecrets({ name, caller: scope.caller, tab: session.tabId, url, ...more }));
}

function originOf(session: Session, contextId: number | undefined, sessionId?: string): string {
  return (
    session.debugger.contexts.find((context) => context.id === contextId && context.sessionId === sessionId)?.origin ??
    ''
  );
}

async function handOverChooser(
  session: Session,
  { frameId, backendNodeId }: Events['Page.fileChooserOpened'],
  sessionId?: string,
): Promise<void> {
  const link = session.debugger;
  const executionContextId = link.ownContexts().find((context) => context.frameId === frameId)?.id;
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

function forgetContexts({ debugger: link }: Session, sessionId?: string, id?: number): void {
  link.contexts = link.contexts.filter(
    (context) => context.sessionId !== sessionId || (id !== undefined && context.id !== id),
  );
}

const DEBUGGER_EVENTS: Handlers<Session> = {
  'Target.attachedToTarget'(session, { sessionId }) {
    session.debugger.children.add(sessionId);
    void session.debugger.prepare(sessionId);
  },
  'Target.detachedFromTarget'(session, { sessionId }) {
    session.debugger.children.delete(sessionId);
    session.network.cutOff(sessionId);
    forgetContexts(session, sessionId);
  },
  'Inspector.targetCrashed'(session, _, sessionId) {
    if (!sessionId) Object.assign(session, { isCrashed: true, dialog: undefined });
  },
  'Page.javascriptDialogOpening'(session, { type, message, url, defaultPrompt }) {
    session.dialog = { type, message, url, defaultPrompt, id: crypto.randomUUID() };
  },
  'Page.javascriptDialogClosed'(session) {
    session.dialog = undefined;
  },
  'Page.frameNavigated'(session, { frame }) {
    if (frame.parentId) return;
    session.network.committed(frame.loaderId);
    session.console.document++;
  },
  'Page.frameRequestedNavigation'(session, { url, disposition }) {
    if (/^https?:/.test(url)) session.expect(disposition === 'currentTab' ? 'navigation' : 'tab', ANNOUNCED_MS);
  },
  'Page.windowOpen': (session) => session.expect('tab', ANNOUNCED_MS * 2),
  'Page.downloadWillBegin'(session, { url, suggestedFilename }) {
    session.expected.delete('download');
    session.downloads.push({ url, name: suggestedFilename, noticedAt: Date.now() });
  },
  'Page.fileChooserOpened'(session, event, sessionId) {
    session.chooser = handOverChooser(session, event, sessionId).catch(ignore);
    session.chooserCount++;
  },
  'Input.dragIntercepted'(session, { data }) {
    session.dragData = data;
  },
  'Runtime.executionContextCreated'(session, { context: { id, origin, auxData } }, sessionId) {
    if (auxData)
      session.debugger.contexts.push({ id, origin, sessionId, frameId: auxData.frameId, isDefault: auxData.isDefault });
  },
  'Runtime.executionContextDestroyed': (session, { executionContextId }, sessionId) =>
    forgetContexts(session, sessionId, executionContextId),
  'Runtime.executionContextsCleared': (session, _, sessionId) => forgetContexts(session, sessionId),
  'Runtime.consoleAPICalled': (session, event, sessionId) =>
    session.console.called(event, originOf(session, event.executionContextId, sessionId)),
  'Runtime.exceptionThrown'(session, event, sessionId) {
    const origin =
      originOf(session, event.exceptionDetails.executionContextId, sessionId) || (event.exceptionDetails.url ?? '');
    session.console.thrown(event, origin);
    tell(session, 'page:error', origin, { message: session.console.entries.at(-1)?.text });
  },
  'Network.requestWillBeSent'(session, event, sessionId) {
    const exchange = session.network.started(event, !session.isActing, sessionId);
    if (exchange) tell(session, 'network:request', exchange.url, { request: summary(exchange) });
  },
  'Network.responseReceived'(session, event) {
    const exchange = session.network.answered(event);
    if (exchange) tell(session, 'network:response', exchange.url, { request: summary(exchange) });
  },
  'Network.dataReceived': (session, event) => session.network.received(event),
  'Network.loadingFinished': (session, { requestId }) => session.network.ended(requestId),
  'Network.loadingFailed': (session, { requestId, errorText, canceled }) =>
    session.network.ended(requestId, canceled ? undefined : errorText),
};

function update(tabId: number | undefined, change: (session: Session) => void): void {
  const session = sessions.get(tabId ?? -1);
  if (!session) return;
  change(session);
  session.changed.fire();
  if (session.dialog) session.opener?.changed.fire();
}

interface NavigationDetails {
  tabId: number;
  frameId: number;
  url: string;
  documentLifecycle?: string;
}

function onNavigation<Details extends NavigationDetails>(
  event: { addListener(listener: (details: Details) => void): void },
  handle: (session: Session, details: Details) => void,
): void {
  event.addListener((details) => {
    if (details.documentLifecycle !== 'prerender') update(details.tabId, (session) => handle(session, details));
  });
}

function committed(session: Session, { frameId, url }: NavigationDetails): void {
  session.expected.delete('navigation');
  session.commits.set(frameId, (session.commits.get(frameId) ?? 0) + 1);
  // The old document may live on for a moment, and must not answer for the new one.
  session.hangUp(frameId);
  if (frameId === 0) {
    Object.assign(session, {
      loadError: undefined,
      chooser: undefined,
      dialog: undefined,
      isCrashed: false,
      hasDraft: false,
      actedIn: TOP,
    });
    for (const map of [session.loading, session.watched, session.lastResolved]) map.clear();
    for (const id of session.commits.keys()) if (id !== 0) session.commits.delete(id);
  }
  session.loading.set(frameId, { url, isCommitted: true, startedAt: performance.now() });
}

function loaded(session: Session, frameId: number): void {
  if (session.loading.get(frameId)?.isCommitted) session.loading.delete(frameId);
}

async function failed(
  session: Session,
  { tabId, frameId, url, error }: NavigationDetails & { error: string },
): Promise<void> {
  const attempt = session.loading.get(frameId);
  if (error !== 'net::ERR_ABORTED') {
    committed(session, { tabId, frameId, url });
    if (frameId === 0) session.loadError = { url, error };
    session.loading.delete(frameId);
    return;
  }
  // This may be the end of an older load, which the one in hand has replaced.
  const isReplaced =
    frameId === 0 && attempt?.url !== url && (await chrome.tabs.get(tabId).catch(ignore))?.status === 'loading';
  if (isReplaced || session.loading.get(frameId) !== attempt) return;
  if (frameId === 0 && !attempt?.isCommitted && !session.downloads.some((download) => !download.told))
    session.expect('download', 200);
  session.expected.delete('navigation');
  session.loading.delete(frameId);
  session.changed.fire();
}

function watchNavigations(): void {
  const { webNavigation } = chrome;
  onNavigation(webNavigation.onBeforeNavigate, (session, { frameId, url }) => {
    session.expected.delete('navigation');
    session.loading.set(frameId, { url, isCommitted: false, startedAt: performance.now() });
  });
  onNavigation(webNavigation.onCommitted, (session, details) => {
    committed(session, details);
    if (details.frameId !== 0) return;
    session.injecting = undefined;
    if (session.isActing && session.scope && isAllowed(session.scope.sites, details.url)) injectEarly(session);
  });
  onNavigation(webNavigation.onDOMContentLoaded, (session, { frameId }) => loaded(session, frameId));
  onNavigation(webNavigation.onCompleted, (session, { frameId, url }) => {
    loaded(session, frameId);
    if (frameId === 0) tell(session, 'page:load', url);
  });
  onNavigation<NavigationDetails & { error: string }>(
    webNavigation.onErrorOccurred,
    (session, details) => void failed(session, details),
  );
  for (const event of [webNavigation.onReferenceFragmentUpdated, webNavigation.onHistoryStateUpdated]) {
    onNavigation(event, (session) => session.expected.delete('navigation'));
  }
  webNavigation.onCreatedNavigationTarget.addListener(
    ({ sourceTabId, tabId, url }) => void adoptPopup(sourceTabId, tabId, url),
  );
}

async function removed(tabId: number): Promise<void> {
  await forgetTab(tabId);
  update(tabId, (session) => {
    session.isClosed = true;
    session.idleTimers.forEach(clearTimeout);
  });
  sessions.delete(tabId);
}

export function watchBrowser(): void {
  watchNavigations();
  chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, params) => {
    const handle = DEBUGGER_EVENTS[method as keyof Events];
    if (handle) update(tabId, (session) => handle(session, params as never, sessionId));
  });
  chrome.debugger.onDetach.addListener(({ tabId }, reason) => {
    update(tabId, (session) => {
      session.debugger.detached();
      session.network.cutOff();
    });
    if (reason === 'canceled_by_user') notify(NoticeCancelled);
  });
  chrome.tabs.onUpdated.addListener(
    (tabId, { status }) => status === 'complete' && update(tabId, (session) => loaded(session, 0)),
  );
  chrome.tabs.onRemoved.addListener((tabId) => void removed(tabId));
  chrome.tabs.onReplaced.addListener((newId, oldId) => void replaceTab(newId, oldId).then(() => removed(oldId)));
  for (const event of [chrome.downloads.onCreated, chrome.downloads.onChanged]) {
    event.addListener(() => {
      noteDownloadChange();
      for (const session of sessions.values()) if (session.downloads.length > 0) session.changed.fire();
    });
  }
}
