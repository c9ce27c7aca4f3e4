// The history, searched as the user types.

import { type HistoryRow, MaxHistoryRows } from '../../shared/protocol';
import { siteOf } from '../../shared/ui-messages';
import { byId, draw, el, setText } from '../dom';
import { sentText } from '../panel/steps';
import { ask } from '../worker-port';
import { note, onSubmit } from './parts';

const [FIRST_ROWS, MORE_ROWS] = [25, 100];
const [form, more] = [byId<HTMLFormElement>('search'), byId('more')];
let limit = FIRST_ROWS;
let isSearching = false;
let isOutdated = false;

/** A search reads files, so only one runs at a time, and those that were asked for meanwhile become one. */
export async function searchHistory(): Promise<void> {
  isOutdated = true;
  if (isSearching) return;
  isSearching = true;
  try {
    while (isOutdated) await searchOnce();
  } finally {
    isSearching = false;
  }
}

async function searchOnce(): Promise<void> {
  isOutdated = false;
  const [words, onlyChanges] = [byId<HTMLInputElement>('words').value, byId<HTMLInputElement>('only-changes').checked];
  const { error, settings } = await ask({ command: { settings: { search: { words, onlyChanges, limit } } } });
  const { rows = [], hasMore = false } = settings?.found ?? {};
  draw('entries', rows, () => rows.map(entryRow));
  byId('found').hidden = rows.length === 0;
  const isAtLimit = hasMore && limit >= MaxHistoryRows;
  if ((!hasMore || isAtLimit) && document.activeElement === more) byId('history').focus({ preventScroll: true });
  more.hidden = !hasMore || isAtLimit;
  setText('count', error ?? countText(rows.length, hasMore) + (isAtLimit ? ' Search to find older ones.' : ''));
}

function countText(count: number, hasMore: boolean): string {
  if (hasMore) return `The newest ${count} entries.`;
  return ['Nothing was found.', '1 entry.'][count] ?? `${count} entries.`;
}

function entryRow({ time, client, action, url = '', result, sent = [] }: HistoryRow): HTMLElement {
  const when = new Date(time).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' });
  const details = [url, ...sent.map((request) => sentText(request, siteOf(url)))].filter(Boolean);
  return el(
    'tr',
    {},
    el('td', {}, el('time', { dateTime: time }, when)),
    el('td', {}, client),
    el('td', {}, action, ...details.map((detail) => note(detail))),
    el('td', { className: /^(ok|approved)/.test(result) ? '' : 'flag' }, result.replaceAll('_', ' ')),
  );
}

onSubmit(form, searchHistory);
form.oninput = () => {
  limit = FIRST_ROWS;
  void searchHistory();
};
more.onclick = () => {
  limit += MORE_ROWS;
  void searchHistory();
};
