// The progress of a script, a collection, a routine or a task, and the result of one that the user started.

import { type JobKind, type Panel, PanelCaller, type PanelJob } from '../../shared/protocol';
import { byId, draw, el, type Row, setText, withCode } from '../dom';
import { announce } from './news';

const NOUNS: Record<JobKind, string> = { script: 'Script', collection: 'Collecting', routine: 'Routine', task: 'Task' };

export function jobRow(): Row<PanelJob> {
  const [title, count] = [el('span', { className: 'text' }), el('span', { className: 'muted count' })];
  const update = ({ kind, title: name, done }: PanelJob): void => {
    setText(title, name ? `${NOUNS[kind]}: ${name}` : NOUNS[kind]);
    setText(count, `${done.toLocaleString()} ${kind === 'collection' ? 'row' : 'step'}${done === 1 ? '' : 's'}`);
  };
  return { element: el('li', { className: 'line job' }, title, count), update };
}

/** The jobs of one kind that the user started here. */
export function ownJobs(panel: Panel | undefined, kind: JobKind): PanelJob[] {
  return panel?.jobs?.filter((job) => job.kind === kind && job.owner.startsWith(PanelCaller)) ?? [];
}

/** Shows how the user's last job of a kind ended, until they dismiss it. */
export function drawResult(panel: Panel | undefined, kind: 'routine' | 'task', focusAfter: string): void {
  const [part, dismissed] = [`${kind}-result`, `dismissed ${kind}`];
  const job = ownJobs(panel, kind).findLast(({ ended, id }) => ended && localStorage.getItem(dismissed) !== id);
  draw(part, job, () => {
    if (!job) return [];
    announce(`${NOUNS[kind]}: ${job.headline}`);
    const onclick = (): void => {
      localStorage.setItem(dismissed, job.id);
      drawResult(panel, kind, focusAfter);
      byId(focusAfter).focus();
    };
    return [
      el(
        'div',
        { className: job.failed ? 'card result problem' : 'card result' },
        el(
          'div',
          { className: 'line' },
          el('strong', { className: 'text' }, job.headline),
          el('button', { className: 'link', onclick }, 'Dismiss'),
        ),
        el('p', { className: 'address' }, job.title),
        job.result &&
          el('p', { className: 'answer', tabIndex: 0 }, ...(job.failed ? withCode(job.result) : [job.result])),
      ),
    ];
  });
}
