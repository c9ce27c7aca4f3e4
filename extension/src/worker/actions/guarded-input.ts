// The part of an action that concerns its writes: guarding them, stopping at a held one, and going on after approval.
import type { PageReport, SendHeld } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isUnder } from '../../shared/sites';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { blockNewTabs, unblockNewTabs } from '../writes/block-rules';
import type { ActionState } from './action-state';
import { runAction } from './lifecycle';
import { reportAction } from './report';
import { settle } from './settle';

/** Input that has not ended this long after a write was held is waiting for it, as a synchronous request does. */
const STUCK_INPUT_MS = 500;
const SEND_MS = 3000;
const NOTICE_MS = 1000;

/** Runs an input, and its settling, with the tab's writes guarded. url is the tab's address. */
export async function guardWrites<Result>(ctx: CallContext, url: string, work: () => Promise<Result>): Promise<Result> {
  const { writes, tabId, dialog } = ctx.tab;
  const hosts = writes.strictHosts;
  const isStrict = hosts === 'all' || (hosts !== undefined && isUnder(hosts, url));
  const preparing = writes.prepare(true);
  // A page that shows a dialog answers no command, but the browser has begun to pause its requests.
  const guarded = dialog ? await Promise.race([preparing, pause(100)]) : await ctx.guard(preparing);
  const why = `The debugger, which holds requests, ${ctx.cdp.isAttached ? 'failed' : 'is shut out of this tab'}`;
  if (guarded === 'unguarded') {
    if (isStrict) throw new Refusal('refused', `${why}, so nothing was done. Load the page again.`);
    ctx.warnings.push(`only the words on the page were judged, not its requests. ${why}.`);
  }
  if (guarded === 'blocked' || (guarded === 'partly_blocked' && isStrict))
    ctx.warnings.push(`every write of this page is blocked. ${why}. Load the page again.`);
  else if (guarded === 'partly_blocked')
    ctx.warnings.push(`only the words on the page were judged, though read-only sites are still blocked. ${why}.`);
  if (isStrict && hosts) await blockNewTabs(tabId, hosts);
  const messagesBefore = writes.socketMessages;
  writes.inputStarted();
  try {
    return await work();
  } finally {
    if (isStrict) void unblockNewTabs(tabId);
    if (isStrict && writes.socketMessages > messagesBefore)
      ctx.warnings.push('the page sent WebSocket messages meanwhile, which Pillion cannot hold.');
  }
}

function pause(ms: number): Promise<undefined> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Awaits the input, unless a held write keeps it from ending. Sending that write then awaits the rest. */
export async function untilDoneOrHeld(ctx: CallContext, action: ActionState, input: Promise<void>): Promise<void> {
  const { changed } = ctx.tab;
  let isDone = false;
  action.unfinishedInput = input.catch(ignore).then(() => {
    isDone = true;
    changed.fire();
  });
  await changed.until(() => isDone || action.isHeld, ctx.timeLeft + SEND_MS);
  if (action.isHeld && !(await changed.until(() => isDone, STUCK_INPUT_MS))) return;
  return input;
}

export function sendHeld(ctx: CallContext, { ids, ...reporting }: SendHeld, url: string): Promise<PageReport> {
  const { tab } = ctx;
  const interrupted = tab.interruptedAction;
  tab.interruptedAction = undefined;
  return runAction(ctx, { ...reporting, kind: 'observe' }, (action) =>
    guardWrites(ctx, url, async () => {
      action.frame = action.inputFrame;
      const writes = ids.map((id) => tab.writes.waiting.get(id));
      for (const write of writes) write?.decide('send');
      // A form post has been loading since its input, and only now can it end.
      for (const load of tab.loading.values()) if (!load.isCommitted) load.startedAt = performance.now();
      await tab.changed.until(() => writes.every((write) => write?.hasEnded ?? true), SEND_MS);
      const lost = ids.filter((_, at) => writes[at]?.stage !== 'sent');
      for (const write of writes) if (!write?.hasEnded) write?.decide('drop');
      // Settling waits for a request only once the page has told of it, which can be a moment after it has left.
      const sent = writes.filter((write) => write?.stage === 'sent');
      await ctx.until(() => sent.every((write) => tab.network.hasUnparked(write?.paused.networkId)), NOTICE_MS);
      if (interrupted?.unfinishedInput)
        await untilDoneOrHeld(ctx, action, ctx.guard(interrupted.unfinishedInput).catch(ignore));
      const { point, value, sensitive, differs, submitted, data } = interrupted?.report ?? {};
      Object.assign(action.report, { point, value, sensitive, differs, submitted, data, lost });
      await settle(ctx, action);
      return reportAction(ctx, action, url);
    }),
  );
}
