// Gathers what happened into one Report.
import type { Change, Report, Reporting, Tab } from '../../shared/protocol';
import { isRefusal, messageOf } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { FRAME_MS } from '../frames/frame-tree';
import { markListeners } from '../reading/click-listeners';
import { fillFrames, snapshot } from '../reading/read-page';
import { ignore } from '../signal';
import type { Job } from '../tabs/call-context';
import { takeDownloads } from '../tabs/downloads';
import { ownerNamed } from '../tabs/owners';
import { type Frame, sessions, TOP } from '../tabs/tab-state';
import { describeTab, getTab } from '../tabs/tabs';
import type { Watch } from './settler';

const NEW_TAB_MS = 2000;
const DOWNLOAD_MS = 3000;
const NEW_FRAME_CHARS = 3000;

async function describeById(job: Job, id: number | undefined): Promise<Tab | undefined> {
  const tab = id === undefined ? undefined : await getTab(id);
  return tab && describeTab(tab, job.scope, await ownerNamed(job.scope.caller));
}

async function takeNewTabs(job: Job): Promise<Tab[]> {
  const tabs: Tab[] = [];
  for (const id of job.session.newTabs.splice(0)) {
    const popup = sessions.get(id);
    await popup?.changed.until(() => popup.isBlocked || !popup.loading.has(0), Math.min(NEW_TAB_MS, job.timeLeft));
    // A tab that never got a document was only the way to a download, and is about to close.
    if (popup && !popup.loading.has(0) && popup.expected.has('download'))
      await popup.changed.until(() => popup.isClosed, 500);
    const tab = await describeById(job, id);
    if (tab) tabs.push(tab);
  }
  return tabs;
}

/** Adds what every reply says: where the tab is, and what has opened in it or from it. */
export async function complete(job: Job, part: Partial<Report>, downloadMs = 0): Promise<Report> {
  const { session } = job;
  const newTabs = await takeNewTabs(job);
  const downloads = await takeDownloads(job, downloadMs);
  const tab = await describeById(job, session.tabId);
  const late = part.late ?? [];
  if (tab && !part.navigated && session.toldCommits !== undefined && session.toldCommits !== session.commitsOf(TOP)) {
    late.unshift({ added: true, node: { role: 'page', text: `loaded anew at ${tab.url}` } });
  }
  session.toldCommits = session.commitsOf(TOP);
  if (session.isCrashed) job.warnings.push('the tab crashed. Use browser_navigate to load the page again.');
  const current = tab ? undefined : (await ownerNamed(job.scope.caller))?.current;
  return {
    success: true,
    errors: [],
    ...part,
    url: tab?.url ?? '',
    title: tab?.title && !tab.url.includes(tab.title) ? tab.title : undefined,
    tab: session.tabId,
    warnings: job.warnings,
    dialog: tab?.dialog,
    closed: !tab,
    returnedTo: await describeById(job, current),
    late,
    newTabs,
    downloads,
  };
}

export async function printToPdf(job: Job): Promise<string> {
  await job.requireDebugger('Printing');
  return (await job.send<{ data: string }>('Page.printToPDF', { printBackground: true, preferCSSPageSize: true })).data;
}

/** The frames, other than the one in hand, whose changes the caller is told. */
export function bystanders(job: Job, inHand: Frame): Frame[] {
  return [TOP, ...job.session.watched.values()].filter((frame) => frame.id !== inHand.id);
}

async function changesIn(job: Job, watch: Watch, frame: Frame, quiet: boolean) {
  const ending = await callPage(job, frame, 'end', quiet, { ms: frame === watch.frame ? undefined : FRAME_MS });
  const changes: Change[] = ending.changes ?? [];
  const added = changes.filter((change) => change.added).map((change) => change.node);
  if (!quiet && frame.parent && watch.hasLoaded(frame)) {
    const host = { role: 'iframe', ref: frame.host, states: ['loaded anew'] };
    await fillFrames(job, frame.parent, [host], {}, NEW_FRAME_CHARS * 2);
    return { ...ending, changes: [{ added: true, node: host }] };
  }
  await fillFrames(job, frame, added, {}, NEW_FRAME_CHARS);
  return { ...ending, changes };
}

async function pageReport(job: Job, watch: Watch, quiet: boolean, wantsSnapshot: boolean): Promise<Partial<Report>> {
  const isNewPage = watch.hasLoaded(TOP);
  if (watch.hasNewElements && !quiet && !isNewPage) await markListeners(job);
  const ask = (frame: Frame) =>
    changesIn(job, watch, frame, quiet || isNewPage).catch(() => void job.session.watched.delete(frame.id));
  const inHand = changesIn(job, watch, watch.frame, quiet || isNewPage);
  const [own, ...others] = await Promise.all([
    watch.frame.parent ? inHand.catch(ignore) : inHand,
    ...bystanders(job, watch.frame).map(ask),
  ]);
  const all = [own, ...others].filter((ending) => ending !== undefined);
  const report: Partial<Report> = { invalid: own?.invalid, scrolled: own?.scrolled, focused: own?.focused };
  if (own?.warning) job.warnings.push(own.warning);
  if (own?.readBack)
    Object.assign(report, {
      value: own.readBack.value,
      sensitive: own.readBack.sensitive,
      differs: own.readBack.fit !== 'same',
    });
  if (quiet) return report;
  if (isNewPage || wantsSnapshot || all.some((ending) => ending.isLarge)) {
    const { tree, needsUser } = await snapshot(job, {});
    if (!tree?.length) job.warnings.push('the page shows nothing that can be read yet.');
    return { ...report, tree, needsUser };
  }
  const diff = all.flatMap((ending) => ending.changes);
  const suggestions = diff.filter(
    ({ added, node }) => added && node.role === 'option' && node.ref && !node.states?.includes('selected'),
  );
  return {
    ...report,
    diff,
    compared: true,
    omitted: all.reduce((sum, ending) => sum + (ending.omitted ?? 0), 0),
    needsUser: all.find((ending) => ending.needsUser)?.needsUser,
    suggestions: suggestions.map(({ node: { role, name, ref } }) => ({ role, name, ref })),
  };
}

/** Reports an action that has been sent and has settled. From here on, nothing may read as "not done". */
export async function conclude(
  job: Job,
  watch: Watch,
  start: Partial<Report>,
  options: Reporting & { wantsSnapshot?: boolean },
): Promise<Report> {
  const { session } = job;
  const report = { ...start, ...watch.troubles(), fileChooser: watch.hasChooser };
  const isNewPage = watch.hasLoaded(TOP);
  const wantsSnapshot = options.wantsSnapshot || session.owesSnapshot;
  session.owesSnapshot = session.dialog !== undefined && (isNewPage || session.owesSnapshot);
  if (isNewPage) report.status = session.network.documentStatus;
  if (isNewPage && session.loadError) {
    job.warnings.push(
      `the page failed to load (${session.loadError.error}), and the tab shows the browser's error page.`,
    );
  } else if (!session.isBlocked && !watch.isUnresponsive) {
    try {
      await session.chooser;
      const { value, sensitive, differs, ...rest } = await pageReport(
        job,
        watch,
        options.quiet ?? false,
        wantsSnapshot,
      );
      Object.assign(report, rest, value === undefined ? {} : { value, sensitive, differs });
      if (watch.printed) report.printed = await printToPdf(job);
    } catch (error) {
      if (!session.isBlocked && !isRefusal(error, 'refused'))
        job.warnings.push(`the page could not be read afterwards. ${messageOf(error)}`);
    }
  }
  if (watch.hasLongTimer && report.diff?.length === 0 && report.busy?.length === 0)
    report.busy = ['a timer of over 1 s, which the action set'];
  const done = await complete(job, { ...report, navigated: isNewPage }, DOWNLOAD_MS);
  return { ...done, navigated: isNewPage || (!done.closed && start.url !== undefined && done.url !== start.url) };
}
