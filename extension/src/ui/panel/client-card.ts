// One client in the side panel: its jobs, a picture of its tab, its tabs and its steps.

import type { PanelAction, PanelJob } from '../../shared/protocol';
import { type Client, clientHeading, clientTabs } from '../clients';
import { el, listOf, type Row, setText } from '../dom';
import { jobRow } from './jobs';
import { livePicture } from './picture';
import { stepRow } from './steps';

const FOLDED_STEPS = 5;

export interface ClientWork extends Client {
  jobs: PanelJob[];
  /** The latest first. */
  steps: PanelAction[];
}

export function clientCard(): Row<ClientWork> {
  const [heading, picture, tabs] = [clientHeading(), livePicture(), clientTabs()];
  const jobs = el('ul', { className: 'jobs', ariaLabel: 'Running' });
  const steps = el('ol', { className: 'steps', ariaLabel: 'Steps, the latest first' });
  const more = el('button', { className: 'link', ariaExpanded: 'false' });
  const stopped = el('p', { className: 'muted' });
  const [showJobs, showSteps] = [listOf(jobs, jobRow), listOf(steps, stepRow)];
  const element = el(
    'article',
    { className: 'card client', tabIndex: -1 },
    // Jobs and the picture come and go, so they stand below Take back, which must not move from under the pointer.
    ...[heading.element, stopped, tabs.element, jobs, picture.element, steps, more],
  );
  const update = (client: ClientWork): void => {
    element.ariaLabel = client.name;
    for (const part of [heading, picture, tabs]) part.update(client);
    setText(stopped, client.stopped ? 'Its calls are refused until you let it go on. What it has done stands.' : '');
    showJobs(client.jobs);
    const isUnfolded = more.ariaExpanded === 'true';
    showSteps(isUnfolded ? client.steps : client.steps.slice(0, FOLDED_STEPS));
    setText(more, client.steps.length <= FOLDED_STEPS ? '' : isUnfolded ? 'Fewer steps' : 'Earlier steps');
    more.onclick = () => {
      more.ariaExpanded = String(!isUnfolded);
      update(client);
    };
  };
  return { element, update };
}
