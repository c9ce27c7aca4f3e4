// Routes the daemon's requests, and looks after each tab before and after its work.
import type { Emulation, Report, Scope, Show, SnapshotRequest, TabRequest } from '../shared/protocol';
import { isRefusal, Refusal } from '../shared/refusal';
import { act, observeWhile, waitFor } from './actions/act';
import { close, navigate } from './actions/navigate';
import { complete, printToPdf } from './actions/report';
import { resolve } from './frames/frame-tree';
import { maskFacts, maskSecrets } from './masking';
import { consoleMessages, request, requests } from './reading/logs';
import { find, query, snapshot } from './reading/read-page';
import { screenshot } from './reading/screenshot';
import { Job } from './tabs/call-context';
import { restLater } from './tabs/idle';
import { ownerNamed } from './tabs/owners';
import { sessionOf, TOP } from './tabs/tab-state';
import { findTab, listTabs, tabFor } from './tabs/tabs';
import { showTab } from './tabs/user-focus';

const RELOAD_MS = 20_000;

type Handler = (job: Job, data: never, url: string) => Promise<unknown>;

/** A read that meets a dialog reports the dialog. One that a navigation cuts short is simply made again. */
async function read(job: Job, look: () => Promise<Partial<Report>>): Promise<Report> {
  for (let attempt = 0; ; attempt++) {
    const commits = job.session.commitsOf(TOP);
    try {
      return await complete(job, await look());
    } catch (error) {
      if (isRefusal(error, 'dialog_open')) return complete(job, {});
      if (!isRefusal(error, 'gone') || attempt === 2 || commits === job.session.commitsOf(TOP)) throw error;
      await job.until(() => !job.session.loading.has(0), 3000);
    }
  }
}

async function emulate(job: Job, { width, height, media }: Emulation, url: string): Promise<Report> {
  await job.requireDebugger('Emulation');
  const link = job.session.debugger;
  if (width && height) Object.assign(link.emulation, { width, height });
  if (media) link.emulation.media = { ...link.emulation.media, ...media };
  if (url !== 'about:blank') return observeWhile(job, url, () => job.guard(link.emulate()));
  await job.guard(link.emulate());
  return complete(job, {});
}

const IN_TAB: Record<string, Handler> = {
  act,
  navigate,
  close,
  resolve: async (job, data) => maskFacts(await resolve(job, data)),
  query,
  screenshot,
  emulate,
  request,
  requests,
  console: consoleMessages,
  wait: waitFor,
  snapshot: (job, data: SnapshotRequest) => read(job, () => snapshot(job, data)),
  find: (job, data) => read(job, () => find(job, data)),
  pdf: async (job) => complete(job, { printed: await printToPdf(job) }),
  show: (job, { front }: Show) => showTab(job.session, front),
};

/** Attaching to a discarded tab would hang, so it is loaded again first. */
async function wake(job: Job): Promise<void> {
  const { session } = job;
  const commits = session.commitsOf(TOP);
  await chrome.tabs.reload(session.tabId);
  await job.until(() => session.commitsOf(TOP) !== commits && !session.loading.has(0), RELOAD_MS);
  job.warnings.push(
    'the browser had put this tab to sleep, so it was loaded again. Earlier refs and unsaved input are gone.',
  );
}

async function inTab(method: string, scope: Scope, data: unknown, signal: AbortSignal): Promise<unknown> {
  const handler = Object.hasOwn(IN_TAB, method) ? IN_TAB[method] : undefined;
  if (!handler)
    throw new Refusal(
      'internal',
      `The extension does not know the request ${method}. Run pillion install to update it.`,
    );
  const tab = await tabFor(scope, true);
  const session = sessionOf(tab.id ?? 0);
  const job = new Job(session, scope, signal);
  session.scope = scope;
  session.jobs++;
  session.idleTimers.forEach(clearTimeout);
  try {
    if (tab.discarded && method !== 'close') await wake(job);
    // Reading the user's own tab needs no debugger, and so shows no bar.
    const isOwned = (await ownerNamed(scope.caller))?.tabs.includes(session.tabId);
    if ((isOwned || tab.frozen) && !(tab.discarded && method === 'close')) {
      if (!session.debugger.isAttached) session.console.expectReplay();
      await session.debugger.attach();
    }
    return await handler(job, (data ?? {}) as never, tab.url ?? '');
  } finally {
    if (--session.jobs === 0 && !session.isClosed) restLater(session, scope.idleDetachMs);
  }
}

export async function handleRequest(
  method: string,
  scope: Scope,
  data: unknown,
  signal: AbortSignal,
): Promise<unknown> {
  if (method === 'tab') return maskSecrets(await findTab(scope, (data ?? {}) as TabRequest));
  if (method === 'tabs') return maskSecrets(await listTabs(scope));
  try {
    return maskSecrets(await inTab(method, scope, data, signal));
  } catch (error) {
    throw error instanceof Refusal ? new Refusal(error.code, String(maskSecrets(error.message))) : error;
  }
}
