// One step of a client, with what it entered and sent.

import type { PanelAction, SentRequest } from '../../shared/protocol';
import { draw, el, type Row, timeOfDay } from '../dom';

const BY_APPROVAL: Record<string, string> = {
  pending: 'asked you',
  denied: 'you said no',
  expired: 'not answered',
  dry_run: 'dry run',
};
const BY_CODE: Record<string, string> = {
  refused: 'refused',
  paused: 'stopped',
  outcome_unknown: 'outcome unknown',
  not_found: 'not found',
  no_tab: 'no tab',
  timeout: 'timed out',
};

/** The word beside a step. A plain success has none. */
function flagOf({ code, approval }: Pick<PanelAction, 'code' | 'approval'>): string {
  if (!code) return approval === 'approved' ? 'you approved' : '';
  return BY_APPROVAL[approval ?? ''] ?? BY_CODE[code] ?? 'failed';
}

export function sentText({ method, url, status, failure }: SentRequest, site: string | undefined): string {
  const address = URL.parse(url);
  const where = address && address.host === site ? address.pathname + address.search : url;
  const answer = failure ? 'failed' : status ? `${status >= 400 ? 'failed with ' : ''}${status}` : 'no answer yet';
  return `Sent ${method} ${where} (${answer})`;
}

export function stepRow(step: PanelAction): Row<PanelAction> {
  const body = el('li', { className: step.code ? 'not-done' : 'done' });
  const update = ({ text, time, site, entered = [], sent = [] }: PanelAction): void =>
    draw(body, [text, entered], () => [
      el('span', { className: 'text' }, text, flagOf(step) && el('span', { className: 'flag' }, ` ${flagOf(step)}`)),
      el('time', { dateTime: time, title: site ?? '' }, timeOfDay(time)),
      ...entered.map(({ label, value }) =>
        el('span', { className: 'detail' }, entered.length > 1 && `${label}: `, value ? el('q', {}, value) : 'Emptied'),
      ),
      ...sent.map((request) => el('span', { className: 'detail sent' }, sentText(request, site))),
    ]);
  return { element: body, update };
}
