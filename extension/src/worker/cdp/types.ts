// The parts of the DevTools protocol that the worker reads.

export interface RemoteObject {
  type: string;
  value?: unknown;
  unserializableValue?: string;
  description?: string;
  objectId?: string;
  preview?: { properties: { name: string; value?: string }[]; subtype?: string };
}

export interface ExceptionDetails {
  text: string;
  url?: string;
  lineNumber: number;
  executionContextId?: number;
  exception?: RemoteObject;
}

export interface Evaluated {
  result: RemoteObject;
  exceptionDetails?: ExceptionDetails;
}

type Headers = Record<string, string>;

export interface Events {
  'Target.attachedToTarget': { sessionId: string };
  'Target.detachedFromTarget': { sessionId: string };
  'Inspector.targetCrashed': object;
  'Inspector.targetReloadedAfterCrash': object;
  'Page.javascriptDialogOpening': { type: string; message: string; url: string; defaultPrompt?: string };
  'Page.javascriptDialogClosed': object;
  'Page.frameNavigated': { frame: { parentId?: string; loaderId: string } };
  'Page.frameRequestedNavigation': { url: string; disposition: string };
  'Page.windowOpen': object;
  'Page.downloadWillBegin': { url: string; suggestedFilename: string };
  'Page.fileChooserOpened': { frameId: string; backendNodeId?: number };
  'Input.dragIntercepted': { data: object };
  'Runtime.executionContextCreated': {
    context: { id: number; origin: string; auxData?: { frameId: string; isDefault: boolean } };
  };
  'Runtime.executionContextDestroyed': { executionContextId: number };
  'Runtime.executionContextsCleared': object;
  'Runtime.exceptionThrown': { exceptionDetails: ExceptionDetails; timestamp: number };
  'Runtime.consoleAPICalled': {
    type: string;
    args: RemoteObject[];
    executionContextId: number;
    timestamp: number;
    stackTrace?: { callFrames: { url: string; lineNumber: number }[] };
  };
  'Network.requestWillBeSent': {
    requestId: string;
    documentURL: string;
    loaderId: string;
    type?: string;
    redirectResponse?: { status: number };
    request: { url: string; method: string; headers: Headers; postData?: string };
  };
  'Network.responseReceived': { requestId: string; response: { status: number; headers: Headers; mimeType: string } };
  'Network.dataReceived': { requestId: string; dataLength: number };
  'Network.loadingFinished': { requestId: string };
  'Network.loadingFailed': { requestId: string; errorText: string; canceled?: boolean };
}

/** Handlers by event name. sessionId names a cross-site frame's session. */
export type Handlers<State> = {
  [Name in keyof Events]?: (state: State, params: Events[Name], sessionId?: string) => void;
};
