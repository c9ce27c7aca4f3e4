// The DevTools events that the worker listens to, and the names by which the rest of it knows them.
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping';
import type { PausedRequest } from './paused-requests';

const EVENT_NAMES = {
  'Target.attachedToTarget': 'frameSessionOpened',
  'Target.detachedFromTarget': 'frameSessionClosed',
  'Inspector.targetCrashed': 'crashed',
  'Page.javascriptDialogOpening': 'dialogOpened',
  'Page.javascriptDialogClosed': 'dialogClosed',
  'Page.frameNavigated': 'frameNavigated',
  'Page.frameRequestedNavigation': 'navigationRequested',
  'Page.windowOpen': 'windowRequested',
  'Page.downloadWillBegin': 'downloadStarted',
  'Page.fileChooserOpened': 'fileChooserOpened',
  'Input.dragIntercepted': 'dragStarted',
  'Runtime.executionContextCreated': 'contextCreated',
  'Runtime.executionContextDestroyed': 'contextDestroyed',
  'Runtime.executionContextsCleared': 'contextsCleared',
  'Runtime.consoleAPICalled': 'consoleCalled',
  'Runtime.exceptionThrown': 'exceptionThrown',
  'Network.requestWillBeSent': 'requestStarted',
  'Network.responseReceived': 'responseReceived',
  'Network.dataReceived': 'dataReceived',
  'Network.loadingFinished': 'requestFinished',
  'Network.loadingFailed': 'requestFailed',
  'Network.webSocketCreated': 'socketOpened',
  'Network.webSocketFrameSent': 'socketSent',
  'Network.webSocketFrameReceived': 'socketReceived',
  'Network.webSocketClosed': 'socketClosed',
  'Fetch.requestPaused': 'requestPaused',
} as const;

type Method = keyof typeof EVENT_NAMES;

/** A handler for each event. sessionId is set for an event from a cross-site frame. */
export type EventHandlers<State> = {
  [M in Method as (typeof EVENT_NAMES)[M]]: (
    state: State,
    event: ProtocolMapping.Events[M][0],
    sessionId?: string,
  ) => void;
};

/** Calls the handlers through withState, which supplies the state of the event's tab. */
export function onDebuggerEvents<State>(
  handlers: EventHandlers<State>,
  withState: (tabId: number | undefined, handle: (state: State) => void) => void,
): void {
  chrome.debugger.onEvent.addListener(({ tabId, sessionId }, method, event) => {
    const name = EVENT_NAMES[method as Method];
    if (name) withState(tabId, (state) => handlers[name](state, event as never, sessionId));
  });
}

/** Calls a handler for each request or frame that waits in a tab for which the worker has no state. */
export function onWaitInUnknownTab(
  isUnknown: (tabId: number) => boolean,
  handlers: { request(tabId: number, paused: PausedRequest): void; frame(tabId: number, sessionId: string): void },
): void {
  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, event) => {
    if (method === 'Fetch.requestPaused' && isUnknown(tabId))
      handlers.request(tabId, { ...(event as unknown as PausedRequest), sessionId });
    if (method === 'Target.attachedToTarget' && isUnknown(tabId)) handlers.frame(tabId, String(event?.sessionId));
  });
}
