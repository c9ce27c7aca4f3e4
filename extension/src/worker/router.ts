// Routes the daemon's requests to their handlers. It attaches the debugger first, and starts the idle timer afterwards.
import type {
  Emulation,
  Facts,
  PageReport,
  Query,
  RecordRequest,
  ResolveRequest,
  Scope,
  Show,
  SnapshotRequest,
  TabRequest,
} from '../shared/protocol';
import { NoticeDebuggerForbidden } from '../shared/protocol';
import { isRefusal, Refusal } from '../shared/refusal';
import { act, observeWhile, waitFor } from './actions/act';
import { sendHeld } from './actions/guarded-input';
import { close, navigate } from './actions/navigate';
import { completeReport, printToPdf } from './actions/report';
import { callPage } from './frames/call-page';
import { TOP } from './frames/frame';
import { resolve } from './frames/frame-tree';
import { beginHandover, endHandover, handoversRestored, refuseDuringHandover } from './handover';
import { notify } from './link/link';
import { maskFacts, maskSecrets } from './masking';
import { locate } from './reading/locate';
import { consoleMessages, request, requests } from './reading/logs';
import { find, query, snapshot } from './reading/read-page';
import { screenshot } from './reading/screenshot';
import { view } from './reading/view';
import { record } from './recording';
import { ignore } from './signal';
import { CallContext, takenBack } from './tabs/call-context';
import { detachWhenIdle } from './tabs/idle';
import { ownerOfCaller } from './tabs/owners';
import { rejoinGroup } from './tabs/resting';
import { tabStateOf } from './tabs/tab-state';
import { findTab, listTabs, tabFor } from './tabs/tabs';

const RELOAD_MS = 20_000;
const PREPARE_MS = 1000;

type Handler = (ctx: CallContext, data: never, url: string) => Promise<unknown>;

/** A read that meets a dialog reports the dialog. One that a navigation cuts short is simply made again. */
async function read(ctx: CallContext, readOnce: () => Promise<Partial<PageReport>>): Promise<PageReport> {
  for (let attempt = 0; ; attempt++) {
    const commits = ctx.tab.commitsOf(TOP);
    try {
      return await completeReport(ctx, await readOnce());
    } catch (error) {
      if (isRefusal(error, 'dialog_open')) return completeReport(ctx, {});
      if (!isRefusal(error, 'gone') || attempt === 2 || commits === ctx.tab.commitsOf(TOP)) throw error;
      await ctx.until(() => !ctx.tab.loading.has(0), 3000);
    }
  }
}

async function emulate(ctx: CallContext, { width, height, media }: Emulation, url: string): Promise<PageReport> {
  await ctx.requireDebugger('Emulation');
  const { cdp } = ctx;
  if (width && height) Object.assign(cdp.emulation, { width, height });
  if (media) cdp.emulation.media = { ...cdp.emulation.media, ...media };
  if (url !== 'about:blank') return observeWhile(ctx, url, () => ctx.guard(cdp.emulate()));
  await ctx.guard(cdp.emulate());
  return completeReport(ctx, {});
}

/** Printing a tab that shows a PDF would give a picture of the viewer. */
async function savePdf(ctx: CallContext): Promise<PageReport> {
  const shown = await callPage(ctx, TOP, 'shownPdf', null);
  return completeReport(ctx, { printed: shown ?? (await printToPdf(ctx)) });
}

async function resolveTarget(ctx: CallContext, request: ResolveRequest): Promise<Facts> {
  const { writes } = ctx.tab;
  // An input is about to follow, and need not wait for this.
  if (request.forGate && ctx.cdp.isAttached) writes.prepare(true).catch(ignore);
  return { ...maskFacts(await resolve(ctx, request), request.forGate), hasSocket: writes.sockets.size > 0 };
}

const TAB_HANDLERS: Record<string, Handler> = {
  act,
  navigate,
  close,
  resolve: resolveTarget,
  send_held: sendHeld,
  query,
  locate,
  view,
  screenshot,
  emulate,
  request,
  requests,
  console: consoleMessages,
  wait: waitFor,
  snapshot: (ctx, data: SnapshotRequest) => read(ctx, () => snapshot(ctx, data)),
  find: (ctx, data) => read(ctx, () => find(ctx, data)),
  pdf: savePdf,
  show: ({ tab }, { front }: Show) => (front ? beginHandover(tab) : endHandover(tab)),
};

/** Attaching to a discarded tab would hang, so it is loaded again first. */
async function reloadDiscarded(ctx: CallContext): Promise<void> {
  const { tab: state } = ctx;
  const commits = state.commitsOf(TOP);
  await chrome.tabs.reload(state.tabId);
  await ctx.until(() => state.commitsOf(TOP) !== commits && !state.loading.has(0), RELOAD_MS);
  ctx.warnings.push(
    'the browser had put this tab to sleep, so it was loaded again. Earlier refs and unsaved input are gone.',
  );
}

async function handleInTab(method: string, scope: Scope, data: unknown, signal: AbortSignal): Promise<unknown> {
  const handler = Object.hasOwn(TAB_HANDLERS, method) ? TAB_HANDLERS[method] : undefined;
  if (!handler)
    throw new Refusal(
      'internal',
      `The extension does not know the request ${method}. Run pillion install to update it.`,
    );
  await handoversRestored;
  const tab = await tabFor(scope, true);
  const state = tabStateOf(tab.id ?? 0);
  if (method !== 'show') refuseDuringHandover(state);
  const ctx = new CallContext(state, scope, signal);
  state.scope = scope;
  state.address = tab.url ?? '';
  state.runningCalls++;
  state.idleTimers.forEach(clearTimeout);
  try {
    if (tab.discarded && method !== 'close') await reloadDiscarded(ctx);
    // Reading the user's own tab needs no debugger, and so shows no bar.
    const owner = await ownerOfCaller(scope.caller);
    const isOwned = owner?.tabs.includes(state.tabId);
    if (owner?.resting) await rejoinGroup(owner);
    if ((isOwned || tab.frozen) && !(tab.discarded && method === 'close')) {
      if (state.loadError) await state.debugger.detachIfShutOut();
      const wasAttached = state.debugger.isAttached;
      if (!wasAttached) state.console.expectReplay();
      await state.debugger.attach();
      if (!wasAttached) notify(NoticeDebuggerForbidden, state.debugger.policyRefusal);
    }
    // The strict rules also cover what a page sends as it loads. A page that hangs must still be left or closed.
    if (isOwned && state.writes.strictHosts && !state.isBlocked)
      await ctx.guard(state.writes.prepare(method === 'navigate'), PREPARE_MS).catch(ignore);
    const answer = await handler(ctx, (data ?? {}) as never, tab.url ?? '');
    if (state.isTakenBack) throw takenBack(state.tabId);
    // The user may have gone to the tab while a read was waiting. An action's outcome must still be told.
    if (!/^(show|act|navigate|close|send_held)$/.test(method)) refuseDuringHandover(state);
    // Facts are masked already, except for the copy that the gate judges.
    const isForGate = method === 'resolve' || (method === 'query' && (data as Query).unmasked);
    return isForGate ? answer : maskSecrets(answer, state.address);
  } catch (error) {
    if (state.isTakenBack && /^(act|navigate|send_held)$/.test(method))
      throw new Refusal(
        'outcome_unknown',
        'Outcome unknown: the user took the tab while this step ran, so it may be done in part. Ask them what they want.',
      );
    throw error instanceof Refusal ? new Refusal(error.code, String(maskSecrets(error.message, state.address))) : error;
  } finally {
    if (--state.runningCalls === 0 && !state.isClosed)
      detachWhenIdle(state, state.isTakenBack ? 0 : scope.idleDetachMs);
  }
}

export async function handleRequest(
  method: string,
  scope: Scope,
  data: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  if (method === 'tab') return maskSecrets(await findTab(scope, (data ?? {}) as TabRequest));
  if (method === 'record') return record(scope, (data ?? {}) as RecordRequest);
  if (method === 'tabs') return maskSecrets(await listTabs(scope));
  return handleInTab(method, scope, data, signal);
}
