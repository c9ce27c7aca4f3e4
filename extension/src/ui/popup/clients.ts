// The popup's list of clients, with the tabs that each works in.

import type { PanelClient } from '../../shared/protocol';
import type { CallerTabs } from '../../shared/ui-messages';
import { draw, el } from '../dom';
import { askOrAlert } from '../worker-port';

type Tab = { id: number; windowId: number; title: string };

export async function drawClients(clients: PanelClient[], owners: CallerTabs[]): Promise<void> {
  const [open, [front]] = await Promise.all([
    chrome.tabs.query({}),
    chrome.tabs.query({ active: true, currentWindow: true }),
  ]);
  const givable = /^https?:/.test(front?.url ?? '') ? front?.id : undefined;
  const rows = clients.map((client) => {
    const owned = owners.find(({ caller }) => caller === client.id)?.tabs ?? [];
    const tabs = open.flatMap(({ id = -1, windowId, title = '' }) =>
      owned.includes(id) ? [{ id, windowId, title }] : [],
    );
    return { client, tabs, tabToGive: client.elsewhere || owned.includes(givable ?? -1) ? undefined : givable };
  });
  draw('clients', rows, () =>
    rows.length > 0
      ? rows.map(({ client, tabs, tabToGive }) => clientRow(client, tabs, tabToGive))
      : [el('li', { className: 'muted' }, 'None is connected. Open Claude Desktop or another MCP client.')],
  );
}

function clientRow(client: PanelClient, tabs: Tab[], tabToGive: number | undefined): HTMLElement {
  const idle = client.elsewhere ? 'Works in another profile' : 'No tab yet';
  const give = (tab: number) =>
    el(
      'button',
      {
        className: 'small',
        ariaLabel: `Give this tab to ${client.name}`,
        onclick: () => askOrAlert({ give: tab, to: client }),
      },
      'Give this tab',
    );
  return el(
    'li',
    {},
    el('strong', { className: 'what' }, client.name),
    tabToGive !== undefined && give(tabToGive),
    ...(tabs.length > 0 ? tabs.map(tabLink) : [el('span', { className: 'where' }, idle)]),
  );
}

function tabLink({ id, windowId, title }: Tab): HTMLElement {
  const onclick = () =>
    Promise.all([chrome.tabs.update(id, { active: true }), chrome.windows.update(windowId, { focused: true })]);
  return el('button', { className: 'link where', title: 'Go to this tab', onclick }, title || 'Untitled tab');
}
