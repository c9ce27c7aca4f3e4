// The answers that stand.

import type { Grant, Settings } from '../../shared/protocol';
import { byId, el, timeOfDay } from '../dom';
import { change } from './daemon';
import { note, rowsOf } from './parts';

const [list, revokeAll] = [byId('grant-list'), byId('revoke-all')];
const show = rowsOf<Grant>(list, ({ id, site, allows, created, expires }) => {
  const since = new Date(created).toLocaleDateString([], { dateStyle: 'medium' });
  return {
    name: `${allows} on ${site}`,
    text: [
      el('p', {}, el('b', {}, site), `: ${allows}`),
      note(expires ? `For one client, until ${timeOfDay(expires)}` : `Always, since ${since}`),
    ],
    buttons: [{ text: 'Revoke', press: () => change(list, { revoke: id }) }],
  };
});

export function drawGrants({ grants = [] }: Settings): void {
  show(grants);
  if (grants.length < 2 && document.activeElement === revokeAll) byId('grants').focus({ preventScroll: true });
  revokeAll.hidden = grants.length < 2;
}

revokeAll.onclick = () => change(list, { revoke: '*' });
