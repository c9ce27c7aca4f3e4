// Input is trusted, sent through the debugger. Where that is unavailable, the page script dispatches synthetic events.
import { Refusal } from '../../shared/refusal';
import { type InputCommand, mouseEvent } from '../cdp/input';
import { callPage } from '../frames/call-page';
import { TOP } from '../frames/frame';
import type { CallContext } from '../tabs/call-context';

/** The browser looks for the program before it shows its prompt. */
const PROMPT_DELAY_MS = 3000;
const PROMPT = 'the browser is asking the user whether to open another program, and lets no real input into this tab';

export function canSendInput({ cdp, tab }: CallContext): boolean {
  return cdp.isAttached && !tab.programPrompt?.isOpen;
}

/**
 * The prompt to open another program swallows all trusted input, and stays through navigations within the site.
 * No event tells of it, so this moves the pointer and asks the page whether it noticed.
 */
export async function checkForProgramPrompt(ctx: CallContext): Promise<void> {
  const { tab, cdp } = ctx;
  const { programPrompt } = tab;
  if (!programPrompt || !cdp.isAttached) return;
  await callPage(ctx, TOP, 'watchForPointer', null);
  await ctx.guard(mouseEvent('mouseMoved', { x: 1, y: 1 })(cdp));
  programPrompt.isOpen = !(await callPage(ctx, TOP, 'hasSeenPointer', null));
  if (!programPrompt.isOpen && performance.now() - programPrompt.since > PROMPT_DELAY_MS) tab.programPrompt = undefined;
}

/** For input that has no synthetic form. */
export async function requireTrustedInput(ctx: CallContext, what: string): Promise<void> {
  await ctx.requireDebugger(what);
  if (!canSendInput(ctx)) throw new Refusal('refused', `${what} cannot be used: ${PROMPT}. Use browser_handover.`);
}

/** Sends events together, which is twice as fast as one by one. Returns false if trusted input is unavailable. */
export async function sendInput(ctx: CallContext, ...commands: InputCommand[]): Promise<boolean> {
  const { cdp } = ctx;
  if (!canSendInput(ctx)) return false;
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
  const why = ctx.cdp.isAttached
    ? `For now ${PROMPT}`
    : `Trusted input needs the debugger, which ${ctx.cdp.whyUnavailable}`;
  const warning = `the input was synthetic, which some pages ignore. ${why}.`;
  if (!ctx.warnings.includes(warning)) ctx.warnings.push(warning);
}
