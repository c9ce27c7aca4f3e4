// Finds the elements that only an event listener makes clickable. Only the debugger can see a page's listeners.
import { ignore } from '../signal';
import type { Debugger, ExecutionContext } from './debugger';

const objectGroup = 'listeners';
const CLICKS = /^(click|dblclick|mousedown|mouseup|pointerdown)$/;
/** The browser compiles every inline handler that it lists, so a larger page is not scanned. */
const MAX_ELEMENTS = 6000;
const MAX_NEW_NODES = 150;

/** The backend ids of the nodes that each context's page script has been told about. */
const markedNodes = new WeakMap<ExecutionContext, Set<number>>();

/** Runs in the isolated world. Returns false for a node whose frame has no page script yet. */
function markNodes(...nodes: Node[]): boolean[] {
  return nodes.map((node) => {
    const script = (node.ownerDocument?.defaultView as typeof globalThis | undefined)?.pillionPage;
    script?.markListener(node);
    return script !== undefined || !node.ownerDocument;
  });
}

async function nodesWithClickListeners(cdp: Debugger, sessionId?: string): Promise<number[]> {
  const expression = `document.getElementsByTagName('*').item(${MAX_ELEMENTS}) ? null : document`;
  // In the main world: listing the listeners of an isolated world's document corrupts the
  // renderer's heap in Chromium 156, and the tab crashes at a later garbage collection.
  const { objectId } = (await cdp.send('Runtime.evaluate', { expression }, sessionId)).result;
  if (!objectId) return [];
  const listing = cdp.send('DOMDebugger.getEventListeners', { objectId, depth: -1, pierce: true }, sessionId);
  cdp.post('Runtime.releaseObject', { objectId }, sessionId);
  return (await listing).listeners.flatMap(({ type, backendNodeId }) =>
    CLICKS.test(type) ? (backendNodeId ?? []) : [],
  );
}

async function scan(cdp: Debugger, context: ExecutionContext): Promise<void> {
  const { id: executionContextId, sessionId } = context;
  const ids = new Set(await nodesWithClickListeners(cdp, sessionId));
  const marked = markedNodes.get(context) ?? new Set();
  markedNodes.set(context, marked);
  const fresh = [...ids].filter((id) => !marked.has(id)).slice(0, MAX_NEW_NODES);
  if (fresh.length === 0) return;
  const resolve = async (backendNodeId: number) => {
    const node = { backendNodeId, executionContextId, objectGroup };
    const resolved = await cdp.send('DOM.resolveNode', node, sessionId).catch(ignore);
    return resolved?.object.objectId ? [{ backendNodeId, objectId: resolved.object.objectId }] : [];
  };
  const nodes = (await Promise.all(fresh.map(resolve))).flat();
  const call = {
    functionDeclaration: String(markNodes),
    executionContextId,
    arguments: nodes.map(({ objectId }) => ({ objectId })),
    returnByValue: true,
  };
  const isMarked: boolean[] | undefined = (await cdp.send('Runtime.callFunctionOn', call, sessionId)).result.value;
  cdp.post('Runtime.releaseObjectGroup', { objectGroup }, sessionId);
  for (const [index, { backendNodeId }] of nodes.entries()) if (isMarked?.[index]) marked.add(backendNodeId);
}

/** One scan covers all the frames of a process, so each session is scanned through its first context. */
export function scanClickListeners(cdp: Debugger): Promise<unknown> {
  const sessions = Map.groupBy(cdp.pageScriptContexts(), (context) => context.sessionId);
  return Promise.allSettled(sessions.values().map(([first]) => first && scan(cdp, first)));
}
