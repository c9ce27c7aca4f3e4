// Runs scripts, and passes elements between the page script's isolated world and the page's main world.
import type { Protocol } from 'devtools-protocol';
import type { Debugger, ExecutionContext } from './debugger';

const objectGroup = 'pillion';
/** The tab may have moved on since its address was checked, and code in the extension's own pages would have its powers. */
const NOT_IN_OWN_PAGES = `if (location.protocol === 'chrome-extension:') throw 'The tab no longer shows a web page.';`;

export interface ElementHandle {
  objectId?: string;
  sessionId?: string;
}

/** Asks the page script in one context for the element with a ref. */
export async function findElement(
  cdp: Debugger,
  { id, sessionId }: ExecutionContext,
  ref: string,
): Promise<ElementHandle | undefined> {
  const expression = `globalThis.pillionPage?.element(${JSON.stringify(ref)})`;
  const found = await cdp.send('Runtime.evaluate', { expression, contextId: id, objectGroup }, sessionId);
  return found.result.objectId && !found.exceptionDetails ? { objectId: found.result.objectId, sessionId } : undefined;
}

export async function toMainWorld(cdp: Debugger, { objectId, sessionId }: ElementHandle): Promise<ElementHandle> {
  const { node } = await cdp.send('DOM.describeNode', { objectId }, sessionId);
  const { object } = await cdp.send('DOM.resolveNode', { backendNodeId: node.backendNodeId, objectGroup }, sessionId);
  return { objectId: object.objectId, sessionId };
}

/** Runs the body of an async function in the main world, with the element, if any, as its first argument. */
export function runInMainWorld(
  cdp: Debugger,
  body: string,
  { objectId, sessionId }: ElementHandle,
  timeout: number,
): Promise<Protocol.Runtime.EvaluateResponse> {
  const source = `async function () { ${body} }`;
  const options = { awaitPromise: true, returnByValue: true, userGesture: true };
  if (!objectId)
    return cdp.send('Runtime.evaluate', { ...options, expression: `${NOT_IN_OWN_PAGES} (${source})()`, timeout });
  const call = { ...options, objectId, arguments: [{ objectId }], functionDeclaration: source };
  return cdp.send('Runtime.callFunctionOn', call, sessionId);
}

export function releaseHandles(cdp: Debugger, sessionId?: string): void {
  cdp.post('Runtime.releaseObjectGroup', { objectGroup }, sessionId);
}

/** Gives the page script the input whose file chooser was intercepted, so that an upload can fill it. */
export async function passFileInputToPageScript(
  cdp: Debugger,
  { frameId, backendNodeId }: Protocol.Page.FileChooserOpenedEvent,
  sessionId?: string,
): Promise<void> {
  const executionContextId = cdp.pageScriptContexts().find((context) => context.frameId === frameId)?.id;
  const { object } = await cdp.send('DOM.resolveNode', { backendNodeId, executionContextId }, sessionId);
  const functionDeclaration = 'function () { pillionPage.setChooser(this) }';
  await cdp.send('Runtime.callFunctionOn', { objectId: object.objectId, functionDeclaration }, sessionId);
}
