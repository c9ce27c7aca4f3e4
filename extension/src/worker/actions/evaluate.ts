// Runs a caller's script in the page's own world. Only the debugger may run outside code.
import { Refusal } from '../../shared/refusal';
import type { Evaluated, RemoteObject } from '../cdp/types';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { describeException } from '../tabs/console-log';

const GROUP = 'pillion';
const SCRIPT_MS = 30_000;

interface Handle {
  objectId?: string;
  sessionId?: string;
}

/** Carries an element from the page script's world into the page's. */
async function handleOf(ctx: CallContext, ref: string): Promise<Handle> {
  for (const { id, sessionId } of ctx.tab.debugger.pageScriptContexts()) {
    const expression = `globalThis.pillionPage?.element(${JSON.stringify(ref)})`;
    const found = await ctx
      .send<Evaluated>('Runtime.evaluate', { expression, contextId: id, objectGroup: GROUP }, sessionId)
      .catch(ignore);
    if (!found?.result.objectId || found.exceptionDetails) continue;
    const { node } = await ctx.send<{ node: { backendNodeId: number } }>(
      'DOM.describeNode',
      { objectId: found.result.objectId },
      sessionId,
    );
    const { object } = await ctx.send<{ object: RemoteObject }>(
      'DOM.resolveNode',
      { backendNodeId: node.backendNodeId, objectGroup: GROUP },
      sessionId,
    );
    return { objectId: object.objectId, sessionId };
  }
  throw new Refusal('gone', `The element ${ref} is gone from the page, so the script was not run. Take a snapshot.`);
}

/** The script may be a function or an expression. */
export async function evaluate(ctx: CallContext, script: string, ref: string | undefined): Promise<unknown> {
  const link = ctx.tab.debugger;
  const call = `const value = (${script.trim().replace(/;+$/, '')}\n); return typeof value === 'function' ? value(arguments[0]) : value;`;
  const options = { awaitPromise: true, returnByValue: true, userGesture: true };
  const { objectId, sessionId } = ref ? await handleOf(ctx, ref) : ({} as Handle);
  const running = objectId
    ? link.send<Evaluated>(
        'Runtime.callFunctionOn',
        { ...options, objectId, arguments: [{ objectId }], functionDeclaration: `async function () { ${call} }` },
        sessionId,
      )
    : link.send<Evaluated>('Runtime.evaluate', {
        ...options,
        expression: `(async function () { ${call} })()`,
        timeout: SCRIPT_MS,
      });
  try {
    const { result, exceptionDetails } = await ctx.guard(running, SCRIPT_MS);
    if (exceptionDetails)
      throw new Refusal(
        'script',
        `The script threw ${JSON.stringify(describeException(exceptionDetails).slice(0, 1000))}. What it did before that stands.`,
      );
    return result.unserializableValue ?? result.value;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    if (/navigated|destroyed/i.test(String(error))) return undefined;
    throw new Refusal(
      'script',
      `The script ran, but its result cannot be returned (${String(error)}). Return plain JSON.`,
    );
  } finally {
    link.post('Runtime.releaseObjectGroup', { objectGroup: GROUP }, sessionId);
  }
}
