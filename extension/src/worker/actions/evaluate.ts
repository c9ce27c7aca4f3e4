// Runs a caller's script in the page's main world. Store policy lets only the debugger run outside code.
import { Refusal } from '../../shared/refusal';
import { type ElementHandle, findElement, releaseHandles, runInMainWorld, toMainWorld } from '../cdp/runtime';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { describeException } from '../tabs/console-log';

const SCRIPT_MS = 30_000;

async function handleOf(ctx: CallContext, ref: string): Promise<ElementHandle> {
  for (const context of ctx.cdp.pageScriptContexts()) {
    const found = await ctx.guard(findElement(ctx.cdp, context, ref)).catch(ignore);
    if (found) return ctx.guard(toMainWorld(ctx.cdp, found));
  }
  throw new Refusal('gone', `The element ${ref} is gone from the page, so the script was not run. Take a snapshot.`);
}

/** The script may be a function or an expression. */
export async function evaluate(ctx: CallContext, script: string, ref: string | undefined): Promise<unknown> {
  const body = `const value = (${script.trim().replace(/;+$/, '')}\n); return typeof value === 'function' ? value(arguments[0]) : value;`;
  const element = ref ? await handleOf(ctx, ref) : {};
  try {
    const { result, exceptionDetails } = await ctx.guard(runInMainWorld(ctx.cdp, body, element, SCRIPT_MS), SCRIPT_MS);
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
    releaseHandles(ctx.cdp, element.sessionId);
  }
}
