// Finds the elements that only a listener makes clickable. Nothing but the debugger can see a page's listeners.

import type { Context } from '../cdp/debugger';
import type { Evaluated, RemoteObject } from '../cdp/types';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';

const GROUP = 'listeners';
const CLICKS = /^(click|dblclick|mousedown|mouseup|pointerdown)$/;
/** The browser compiles every inline handler that it lists, so a huge page is left to the other evidence. */
const MAX_ELEMENTS = 6000;
const MAX_NEW = 150;
const PAGE_TIMEOUT_MS = 1500;

/** The nodes that have been handed to each world's page script. */
const handedOver = new WeakMap<Context, Set<number>>();

function handOver(...nodes: Node[]): boolean[] {
  return nodes.map((node) => {
    const script = (node.ownerDocument?.defaultView as typeof globalThis | undefined)?.pillionPage;
    script?.markListener(node);
    return script !== undefined || !node.ownerDocument;
  });
}

async function scan(ctx: CallContext, context: Context): Promise<void> {
  const { debugger: link } = ctx.tab;
  const send = <Answer>(method: string, params: object): Promise<Answer> =>
    link.send<Answer>(method, params, context.sessionId);
  const expression = `document.getElementsByTagName('*').item(${MAX_ELEMENTS}) ? null : document`;
  // In the page's own world: listing the listeners of an isolated world's document corrupts the
  // renderer's heap in Chromium 156, and the tab crashes at a later garbage collection.
  const { result } = await send<Evaluated>('Runtime.evaluate', { expression });
  if (!result.objectId) return;
  const listing = send<{ listeners: { type: string; backendNodeId?: number }[] }>('DOMDebugger.getEventListeners', {
    objectId: result.objectId,
    depth: -1,
    pierce: true,
  });
  link.post('Runtime.releaseObject', { objectId: result.objectId }, context.sessionId);
  const known = handedOver.get(context) ?? new Set();
  handedOver.set(context, known);
  const ids = (await listing).listeners.flatMap(({ type, backendNodeId }) =>
    CLICKS.test(type) ? (backendNodeId ?? []) : [],
  );
  const fresh = [...new Set(ids)].filter((id) => !known.has(id)).slice(0, MAX_NEW);
  if (fresh.length === 0) return;
  const resolve = async (backendNodeId: number) => {
    const resolved = await send<{ object: RemoteObject }>('DOM.resolveNode', {
      backendNodeId,
      executionContextId: context.id,
      objectGroup: GROUP,
    }).catch(ignore);
    return resolved?.object.objectId ? [{ backendNodeId, objectId: resolved.object.objectId }] : [];
  };
  const nodes = (await Promise.all(fresh.map(resolve))).flat();
  const call = {
    functionDeclaration: String(handOver),
    executionContextId: context.id,
    arguments: nodes.map(({ objectId }) => ({ objectId })),
    returnByValue: true,
  };
  const taken = (await send<Evaluated>('Runtime.callFunctionOn', call)).result.value as boolean[] | undefined;
  link.post('Runtime.releaseObjectGroup', { objectGroup: GROUP }, context.sessionId);
  for (const [index, { backendNodeId }] of nodes.entries()) if (taken?.[index]) known.add(backendNodeId);
}

/** The page script must be in the frames already. */
export async function markClickListeners(ctx: CallContext): Promise<void> {
  const { debugger: link, loading } = ctx.tab;
  // A pending navigation holds commands back.
  if (!link.isAttached || loading.get(0)?.isCommitted === false) return;
  const firstOfEachProcess = new Map(
    link
      .pageScriptContexts()
      .toReversed()
      .map((context) => [context.sessionId, context]),
  );
  await ctx
    .guard(Promise.allSettled([...firstOfEachProcess.values()].map((context) => scan(ctx, context))), PAGE_TIMEOUT_MS)
    .catch(ignore);
}
