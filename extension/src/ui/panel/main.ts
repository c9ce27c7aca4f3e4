// The side panel.

import { summarise, type View, whoAsks } from '../../shared/ui-messages';
import { guardAgainstTyping } from '../answer-buttons';
import { approvalCards } from '../approval-cards';
import { listClients, NO_CLIENTS } from '../clients';
import { byId, listOf, setText } from '../dom';
import { drawStatus } from '../status';
import { ask, connectToWorker } from '../worker-port';
import { clientCard } from './client-card';
import { announce } from './news';
import { drawRecording } from './recording';
import { drawRoutines } from './routines';
import { drawTask } from './task';

const showApprovals = approvalCards(byId('approvals'), { isBrief: false });
const showClients = listOf(byId('clients'), clientCard);
let view: View = { link: { phase: 'connecting' }, owners: [] };

function show(next: View): void {
  const before = view;
  view = next;
  const { link, panel } = view;
  // A worker that has restarted takes the panel to be on show.
  if (document.hidden && link.phase !== before.link.phase) reportVisibility();
  drawStatus(view);
  showApprovals(panel?.approvals ?? []);
  for (const id of ['routines', 'tasks']) byId(id).hidden = !panel;
  tellNews(before);
  drawRoutines(panel, before.panel);
  drawRecording(panel?.recording);
  drawTask(panel);
  void drawClients();
}

function tellNews(before: View): void {
  const { link, panel } = view;
  const { status, headline } = summarise(link, panel);
  if (status !== summarise(before.link, before.panel).status && /away|paused/.test(status)) announce(headline);
  const fresh = panel?.approvals.find(({ id }) => !before.panel?.approvals.some((old) => old.id === id));
  if (!fresh) return;
  announce(`${whoAsks(fresh)}: ${fresh.action}`);
  const isFillingIn = document.hasFocus() && document.activeElement?.closest('main form');
  if (panel?.approvals.length === 1 && !isFillingIn) document.querySelector('main')?.scrollTo({ top: 0 });
}

async function drawClients(): Promise<void> {
  const clients = await listClients(view);
  const { actions = [], jobs = [] } = view.panel ?? {};
  showClients(
    clients.map((client) => {
      const running = jobs.filter((job) => !job.ended && (job.caller === client.id || job.owner === client.id));
      const isTask = running.some((job) => job.kind === 'task' && job.caller === client.id);
      const steps = actions.filter(({ caller }) => caller === client.id);
      return { ...client, name: isTask ? 'Task' : client.name, jobs: running, steps };
    }),
  );
  setText('no-clients', clients.length > 0 ? '' : NO_CLIENTS);
  byId('work').hidden = !view.panel && clients.length === 0;
}

/** The browser keeps the page while its window is minimised, or another extension's panel takes its place. */
function reportVisibility(): void {
  void ask({ hidden: document.hidden });
}

document.addEventListener('visibilitychange', reportVisibility);
const redraw = () => void (document.hidden || drawClients());
for (const event of [chrome.tabs.onActivated, chrome.tabs.onRemoved]) event.addListener(redraw);
chrome.tabs.onUpdated.addListener((_, { title, url }) => (title || url) && redraw());
guardAgainstTyping();
connectToWorker('panel', show);
