// Each client with the tabs that it holds, and the controls for both. The popup shows this much, and the side panel more.

import type { PanelClient } from '../shared/protocol';
import type { View } from '../shared/ui-messages';
import { el, listOf, onSingleClick, type Row, setText } from './dom';
import { askOrAlert } from './worker-port';

export const NO_CLIENTS = 'No client is connected. Open Claude Desktop or another MCP client.';

export interface HeldTab {
  id: number;
  title: string;
}

export interface Client extends PanelClient {
  state: 'Stopped' | 'Paused' | 'Waiting for you' | 'Working' | 'Idle' | 'Not connected';
  tabs: HeldTab[];
  /** The held tab that it works in. */
  current?: HeldTab;
  /** The tab in front, if the client could be given it. */
  tabToGive?: number;
}

/** The tab that the user is looking at, if it shows a web page. */
export async function frontTab(): Promise<chrome.tabs.Tab | undefined> {
  const own = await chrome.windows.getCurrent();
  const { id: windowId } =
    own.type === 'normal' ? own : await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => own);
  const [tab] = await chrome.tabs.query({ active: true, windowId });
  return /^https?:/.test(tab?.url ?? '') ? tab : undefined;
}

/** A caller that holds tabs is listed even if it is not connected, so that they can be taken back. */
function clientsOf({ panel, owners }: View, open: chrome.tabs.Tab[], front: number | undefined): Client[] {
  const connected = panel?.clients ?? [];
  const absent = owners
    .filter(({ caller }) => !connected.some(({ id }) => id === caller))
    .map(({ caller, client }) => ({ id: caller, name: client }));
  const stateOf = (client: PanelClient): Client['state'] => {
    if (!connected.includes(client)) return 'Not connected';
    if (client.stopped) return 'Stopped';
    if (panel?.paused) return 'Paused';
    if (panel?.approvals.some(({ caller }) => caller === client.id)) return 'Waiting for you';
    return client.working || panel?.jobs?.some((job) => !job.ended && job.caller === client.id) ? 'Working' : 'Idle';
  };
  return [...connected, ...absent].flatMap((client: PanelClient) => {
    const owner = owners.find(({ caller }) => caller === client.id);
    const tabs = open.flatMap(({ id = -1, title }) =>
      owner?.tabs.includes(id) ? [{ id, title: title || 'Untitled tab' }] : [],
    );
    const state = stateOf(client);
    if (state === 'Not connected' && tabs.length === 0) return [];
    const canTake = state !== 'Not connected' && !client.elsewhere && !tabs.some(({ id }) => id === front);
    const current = tabs.find(({ id }) => id === owner?.current);
    return [{ ...client, state, tabs, current, tabToGive: canTake ? front : undefined }];
  });
}

export async function listClients(view: View): Promise<Client[]> {
  const [open, front] = await Promise.all([chrome.tabs.query({}), frontTab()]);
  return clientsOf(view, open, front?.id);
}

/** The client's name and state, with Stop. */
export function clientHeading(): Required<Row<Client>> {
  const [name, state] = [el('h3', { className: 'what' }), el('span', { className: 'state' })];
  const stop = el('button', { className: 'small' });
  const update = ({ id, stopped, ...client }: Client): void => {
    setText(name, client.name);
    setText(state, client.state);
    state.dataset.state = client.state;
    setText(stop, stopped ? 'Let it go on' : 'Stop');
    stop.ariaLabel = `${stop.textContent}: ${client.name}`;
    stop.hidden = client.state === 'Not connected';
    stop.onclick = onSingleClick(() => askOrAlert({ command: stopped ? { goOn: id } : { stop: id } }));
  };
  return { element: el('div', { className: 'line' }, name, state, stop), update };
}

/** The client's tabs, each with Take back, and the button that gives it the one in front. */
export function clientTabs(): Required<Row<Client>> {
  const list = el('ul', { ariaLabel: 'Tabs' });
  const [none, give] = [el('span', { className: 'what muted' }), el('button', { className: 'small' }, 'Give this tab')];
  const showTabs = listOf(list, tabRow);
  const update = ({ id, name, tabs, elsewhere, tabToGive }: Client): void => {
    showTabs(tabs);
    setText(none, tabs.length > 0 ? '' : elsewhere ? 'Works in another profile' : 'No tab');
    give.hidden = tabToGive === undefined;
    give.ariaLabel = `Give this tab to ${name}`;
    give.onclick = onSingleClick(() => tabToGive !== undefined && askOrAlert({ give: tabToGive, to: { id, name } }));
  };
  return { element: el('div', { className: 'tabs' }, list, el('div', { className: 'line' }, none, give)), update };
}

function tabRow({ id }: HeldTab): Row<HeldTab> {
  const link = el('button', {
    className: 'link what',
    title: 'Go to this tab',
    onclick: () => askOrAlert({ goTo: id }),
  });
  const onclick = onSingleClick(() => askOrAlert({ takeBack: id }));
  const takeBack = el('button', { className: 'small', onclick }, 'Take back');
  const update = ({ title }: HeldTab): void => {
    setText(link, title);
    takeBack.ariaLabel = `Take back: ${title}`;
  };
  return { element: el('li', { className: 'line' }, link, takeBack), update };
}
