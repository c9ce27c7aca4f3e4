// Gathers what happened into one PageReport.
import type { Change, PageReport, PendingWork, Tab } from '../../shared/protocol';
import { isRefusal, messageOf } from '../../shared/refusal';
import { shortcutOf } from '../cdp/key-chords';
import { capturePdf } from '../cdp/page';
import { callPage } from '../frames/call-page';
import { type Frame, TOP } from '../frames/frame';
import { allFrames, FRAME_MS } from '../frames/frame-tree';
import { coverSecrets, uncoverSecrets } from '../reading/covers';
import { fillFrames, markClickListeners, newlyLoadedFrames, snapshot } from '../reading/read-page';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import { takeDownloads } from '../tabs/downloads';
import { ownerOfCaller } from '../tabs/owners';
import { tabStates } from '../tabs/tab-state';
import { describeTab, getTab } from '../tabs/tabs';
import { takeSentWrites } from '../writes/sent';
import type { ActionState } from './action-state';
import { valueReport } from './keyboard';
import { isNavigating } from './settle';

const NEW_TAB_MS = 2000;
const DOWNLOAD_MS = 3000;
const NEW_FRAME_CHARS = 3000;

async function describeById(ctx: CallContext, id: number | undefined): Promise<Tab | undefined> {
  const tab = id === undefined ? undefined : await getTab(id);
  return tab && describeTab(tab, ctx.scope, await ownerOfCaller(ctx.scope.caller));
}

async function takeNewTabs(ctx: CallContext): Promise<Tab[]> {
  const tabs: Tab[] = [];
  for (const id of ctx.tab.newTabs.splice(0)) {
    const popup = tabStates.get(id);
    await popup?.changed.until(() => popup.isBlocked || !popup.loading.has(0), Math.min(NEW_TAB_MS, ctx.timeLeft));
    // A tab that was opened only for a download gets no document, and is about to close.
    if (popup && !popup.loading.has(0) && popup.action.expected.has('download'))
      await popup.changed.until(() => popup.isClosed, 500);
    const tab = await describeById(ctx, id);
    if (tab) tabs.push(tab);
  }
  return tabs;
}

/** Adds what every reply says: where the tab is, and what has opened in it or from it. */
export async function completeReport(ctx: CallContext, part: Partial<PageReport>, downloadMs = 0): Promise<PageReport> {
  const { tab: state } = ctx;
  const newTabs = await takeNewTabs(ctx);
  const downloads = await takeDownloads(ctx, downloadMs);
  const tab = await describeById(ctx, state.tabId);
  const late = [...state.unreportedChanges.splice(0), ...(part.late ?? [])];
  if (tab && !part.navigated && state.reportedCommits !== undefined && state.reportedCommits !== state.commitsOf(TOP)) {
    late.unshift({ added: true, node: { role: 'page', text: `loaded anew at ${tab.url}` } });
  }
  state.reportedCommits = state.commitsOf(TOP);
  if (state.newTabWarning) ctx.warnings.push(state.newTabWarning);
  state.newTabWarning = undefined;
  if (state.isCrashed) ctx.warnings.push('the tab crashed. Use browser_navigate to load the page again.');
  const current = tab ? undefined : (await ownerOfCaller(ctx.scope.caller))?.current;
  return {
    ...part,
    url: tab?.url ?? '',
    title: tab?.title && !tab.url.includes(tab.title) ? tab.title : undefined,
    tab: state.tabId,
    warnings: ctx.warnings,
    dialog: tab?.dialog,
    closed: !tab,
    returnedTo: await describeById(ctx, current),
    late,
    newTabs,
    downloads,
    writes: takeSentWrites(ctx),
  };
}

export async function printToPdf(ctx: CallContext): Promise<string> {
  await ctx.requireDebugger('Printing');
  const frames = await allFrames(ctx);
  try {
    await coverSecrets(ctx, frames, { forPrint: true });
    return await ctx.guard(capturePdf(ctx.cdp));
  } finally {
    await uncoverSecrets(ctx, frames);
  }
}

/** The frames, apart from the current one, whose changes are reported. */
export function otherWatchedFrames(ctx: CallContext, current: Frame): Frame[] {
  return [TOP, ...ctx.tab.watchedFrames.values()].filter((frame) => frame.id !== current.id);
}

async function changesIn(ctx: CallContext, action: ActionState, frame: Frame, quiet: boolean) {
  const ending = await callPage(ctx, frame, 'end', quiet, { ms: frame === action.frame ? undefined : FRAME_MS });
  const changes: Change[] = ending.changes ?? [];
  const added = changes.filter((change) => change.added).map((change) => change.node);
  await fillFrames(ctx, frame, added, {}, NEW_FRAME_CHARS);
  // A frame's new document is reported whole instead.
  const isNew = frame.parent !== undefined && action.hasLoaded(frame);
  return { ...ending, changes: isNew ? [] : changes, uncompared: isNew ? [] : ending.uncompared, host: frame.host };
}

/** What the page looks like now: a diff or, for a new or much changed page, a snapshot. A quiet action gets neither. */
async function pageReport(ctx: CallContext, action: ActionState, wantsSnapshot: boolean): Promise<Partial<PageReport>> {
  const { quiet = false } = action.request;
  const isNewPage = action.hasLoaded(TOP);
  if (action.page.hasNewElements && !quiet && !isNewPage) await markClickListeners(ctx);
  const ask = (frame: Frame) =>
    changesIn(ctx, action, frame, quiet || isNewPage).catch(() => void ctx.tab.watchedFrames.delete(frame.id));
  const current = changesIn(ctx, action, action.frame, quiet || isNewPage);
  const [own, ...others] = await Promise.all([
    action.frame.parent ? current.catch(ignore) : current,
    ...otherWatchedFrames(ctx, action.frame).map(ask),
  ]);
  const all = [own, ...others].filter((ending) => ending !== undefined);
  const { invalid, scrolled, focused, selected, replaced, dragged } = own ?? {};
  const report: Partial<PageReport> = {
    invalid,
    scrolled,
    focused,
    selected,
    replaced,
    dragged,
    ...valueReport(own?.readBack),
  };
  report.copied = all.find((ending) => ending.copied)?.copied;
  if (own?.isKeyUnhandled) report.shortcut = shortcutOf(action.request.key ?? '');
  if (own?.warning) ctx.warnings.push(own.warning);
  if (own?.secondPressStopped) report.secondPressStopped = true;
  if (quiet) return { ...report, needsUser: own?.needsUser };
  if (isNewPage || wantsSnapshot || all.some((ending) => ending.isLarge)) {
    const { tree, needsUser, pageTools } = await snapshot(ctx, {});
    if (!tree?.length) ctx.warnings.push('the page shows nothing that can be read yet.');
    return { ...report, tree, needsUser, pageTools };
  }
  const diff = [...all.flatMap((ending) => ending.changes), ...(await newlyLoadedFrames(ctx, NEW_FRAME_CHARS * 2))];
  const uncompared = new Set(all.flatMap((ending) => ending.uncompared ?? []));
  const compared = new Set(all.map((ending) => ending.host));
  const hasUnreadFrame = all.some((ending) => ending.frames?.some((host) => !compared.has(host)));
  if (hasUnreadFrame || (!own && action.frame.parent)) uncompared.add('frames');
  const suggestions = diff.filter(
    ({ added, node }) => added && node.role === 'option' && node.ref && !node.states?.includes('selected'),
  );
  return {
    ...report,
    diff,
    compared: true,
    uncompared: [...uncompared],
    omitted: all.reduce((sum, ending) => sum + (ending.omitted ?? 0), 0),
    needsUser: all.find((ending) => ending.needsUser)?.needsUser,
    suggestions: suggestions.map(({ node: { role, name, ref } }) => ({ role, name, ref })),
  };
}

/** What the action had not finished when settling ended. */
function unfinishedWork(ctx: CallContext, action: ActionState): PendingWork[] {
  const load = ctx.tab.loading.get(0) ?? ctx.tab.loading.get(action.frame.id);
  if (load && isNavigating(ctx, action)) return [{ kind: 'load', url: ctx.allows(load.url) ? load.url : undefined }];
  if (action.page.isUnresponsive) return [{ kind: 'script' }];
  if ((action.request.settleMs ?? 0) < 0) return [];
  const open = action.requests.open(ctx.scope.sites, action.page.isBusy);
  if (open.length > 0) return open;
  if (action.page.isBusy) return [{ kind: 'timers' }];
  // A new page's frames are marked in its snapshot.
  const frameLoads = action.hasLoaded(TOP) ? [] : [...ctx.tab.loading.values()];
  return frameLoads
    .filter(({ startedAt }) => startedAt >= action.startedAt)
    .map(({ url }) => ({ kind: 'load', url: ctx.allows(url) ? url : undefined }));
}

function uncaughtErrors(ctx: CallContext, action: ActionState): string[] {
  const thrown = ctx.tab.console.entries.filter(
    (entry) => entry.isUncaught && entry.at >= action.startedOn && ctx.allows(entry.origin),
  );
  return [...new Set(thrown.map((entry) => entry.text))].slice(0, 3);
}

/**
 * Reports an action that has been sent and has settled. A failure to read the page is only a warning here,
 * because an error would suggest that the action was not done.
 */
export async function reportAction(
  ctx: CallContext,
  action: ActionState,
  urlBefore: string,
  withSnapshot = false,
): Promise<PageReport> {
  const { tab: state } = ctx;
  const { report } = action;
  // The page goes on recording, and its changes are reported when the write has been sent.
  if (action.isHeld) return completeReport(ctx, { point: report.point, lost: report.lost });
  report.busy = state.isBlocked ? [] : unfinishedWork(ctx, action);
  report.failedRequests = action.requests.failures(ctx.scope.sites);
  report.pageErrors = uncaughtErrors(ctx, action);
  const isNewPage = action.hasLoaded(TOP);
  const wantsSnapshot = withSnapshot || state.hasUnreportedPage;
  state.hasUnreportedPage = state.dialog !== undefined && (isNewPage || state.hasUnreportedPage);
  if (isNewPage) report.status = state.network.documentStatus;
  if (isNewPage && state.loadError && state.network.isAskingForLogin) {
    report.needsUser = 'http_auth';
  } else if (isNewPage && state.loadError) {
    ctx.warnings.push(
      `the page failed to load (${state.loadError.error}), and the tab shows the browser's error page.`,
    );
  } else if (!state.isBlocked && !action.page.isUnresponsive) {
    try {
      await action.fileInputPassed;
      Object.assign(report, await pageReport(ctx, action, wantsSnapshot));
      if (action.page.hasPrinted) report.printed = await printToPdf(ctx);
    } catch (error) {
      if (!state.isBlocked && !isRefusal(error, 'refused'))
        ctx.warnings.push(`the page could not be read afterwards. ${messageOf(error)}`);
    }
  }
  // A frame may have finished loading while the page was read.
  if (state.loading.size === 0 && report.diff) report.busy = report.busy?.filter(({ kind }) => kind !== 'load');
  if (action.page.hasLongTimer && report.diff?.length === 0 && report.busy?.length === 0)
    report.busy = [{ kind: 'long_timer' }];
  const done = await completeReport(ctx, { ...report, navigated: isNewPage }, DOWNLOAD_MS);
  // A link to "#" is a button in all but name.
  const hasMoved = done.url !== urlBefore && done.url !== `${urlBefore}#`;
  return { ...done, navigated: isNewPage || (!done.closed && hasMoved) };
}
