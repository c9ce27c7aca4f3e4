// The toolbar popup.

import type { View } from '../../shared/ui-messages';
import { guardAgainstTyping } from '../answer-buttons';
import { approvalCards } from '../approval-cards';
import { type Client, clientHeading, clientTabs, listClients, NO_CLIENTS } from '../clients';
import { byId, el, listOf, setText } from '../dom';
import { drawStatus } from '../status';
import { askOrAlert, connectToWorker } from '../worker-port';

const profile = byId<HTMLInputElement>('profile');
const showApprovals = approvalCards(byId('approvals'), { isBrief: true });
const showClients = listOf<Client>(byId('clients'), () => {
  const parts = [clientHeading(), clientTabs()];
  return {
    element: el('article', { className: 'card', tabIndex: -1 }, ...parts.map(({ element }) => element)),
    update(client) {
      for (const part of parts) part.update(client);
    },
  };
});

async function show(view: View): Promise<void> {
  const { link, panel } = view;
  drawStatus(view);
  showApprovals(panel?.approvals ?? []);
  byId('pairing').hidden = document.body.dataset.status !== 'away' || (link.phase === 'stopped' && !link.paired);
  for (const id of ['naming', 'open-panel']) byId(id).hidden = !panel;
  if (panel && profile.defaultValue !== panel.profile) {
    profile.defaultValue = panel.profile ?? '';
    profile.value = profile.defaultValue;
  }
  const clients = await listClients(view);
  showClients(clients);
  setText('no-clients', clients.length > 0 ? '' : NO_CLIENTS);
  byId('work').hidden = !panel && clients.length === 0;
}

/** Some browsers that are built on Chromium have no side panel, and get a narrow window. */
async function openPanel(): Promise<void> {
  try {
    await chrome.sidePanel.open({ windowId: (await chrome.windows.getCurrent()).id ?? 0 });
  } catch {
    await chrome.windows.create({ url: 'panel.html', type: 'popup', width: 400, height: 800 });
  }
  window.close();
}

profile.onchange = async () => {
  const renamed = await askOrAlert({ command: { rename: profile.value } });
  profile.ariaInvalid = String(!renamed);
  byId('saved').textContent = renamed ? 'Saved' : '';
};
byId('pairing').onsubmit = (event) => {
  event.preventDefault();
  void askOrAlert({ pair: byId<HTMLInputElement>('code').value });
};
byId('open-panel').onclick = openPanel;
guardAgainstTyping();
connectToWorker('popup', show);
