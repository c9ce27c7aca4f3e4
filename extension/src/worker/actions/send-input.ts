// Input is trusted, sent through the debugger. Where that is unavailable, the page script dispatches synthetic events.
import { Refusal } from '../../shared/refusal';
import type { InputCommand } from '../cdp/input';
import type { CallContext } from '../tabs/call-context';

/** Sends events together, which is twice as fast as one by one. Returns false if the debugger is gone. */
export async function sendInput(ctx: CallContext, ...commands: InputCommand[]): Promise<boolean> {
  const { cdp } = ctx;
  if (!cdp.isAttached) return false;
  try {
    await ctx.guard(Promise.all(commands.map((send) => send(cdp))));
    return true;
  } catch (error) {
    if (error instanceof Refusal) throw error;
    await ctx.until(() => !cdp.isAttached, 100);
    ctx.check();
    if (cdp.isAttached) throw error;
    return false;
  }
}

export function warnOfSyntheticInput(ctx: CallContext): void {
  const warning = `the input was synthetic, which some pages ignore. Trusted input needs the debugger, which ${ctx.cdp.whyUnavailable}.`;
  if (!ctx.warnings.includes(warning)) ctx.warnings.push(warning);
}
