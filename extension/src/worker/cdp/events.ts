// The DevTools events that the worker listens to, and the names by which the rest of it knows them.
import type { ProtocolMapping } from 'devtools-protocol/types/protocol-mapping';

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
