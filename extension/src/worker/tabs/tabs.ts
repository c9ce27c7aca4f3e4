// Opening, finding and listing tabs. The user's tab and focus are never taken.
import type { Scope, Tab, TabRequest } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isAllowed } from '../../shared/sites';
import { ignore } from '../signal';
import { takenBack } from './call-context';
import { giveUsersTab, putBack } from './given-tabs';
import { addToGroup } from './group';
import {
  agentGroups,
  changeOwner,
  forgetOwner,
  forgetTab,
  GROUP,
  giveTab,
  listOwners,
  makeCurrent,
  type Owner,
  ownerOfCaller,
  ownerOfTab,
} from './owners';
import { restsUnvisited } from './resting';
import { tabStateOf, tabStates } from './tab-state';

const MAX_TABS = 100;
const CACHE_MS = 25;

let opening: Promise<unknown> = Promise.resolve();

async function createTab(): Promise<chrome.tabs.Tab> {
  const [group] = (await chrome.tabGroups?.query({ title: GROUP }).catch(ignore)) ?? [];
  const windowId =
    group?.windowId ?? (await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(ignore))?.id;
  if (windowId !== undefined) return chrome.tabs.create({ url: 'about:blank', active: false, windowId });
  return (await chrome.windows.create({ url: 'about:blank', focused: false }))?.tabs?.[0] as chrome.tabs.Tab;
}

async function openTab(scope: Scope): Promise<number> {
  if (((await ownerOfCaller(scope.caller))?.tabs.length ?? 0) >= MAX_TABS) {
    throw new Refusal(
      'refused',
      `This client has reached the limit of ${MAX_TABS} tabs. Close some with browser_tabs.`,
    );
  }
  const { id = 0, windowId } = await createTab();
  const state = tabStateOf(id);
  await Promise.all([
    giveTab(scope.caller, scope.client, id),
    addToGroup(id, windowId),
    chrome.tabs.update(id, { autoDiscardable: false }),
  ]);
  // The blank page's own load must not be mistaken for the first navigation.
  for (let tries = 0; tries < 40 && (await chrome.tabs.get(id)).status !== 'complete'; tries++) {
    await state.changed.until(() => state.commits.has(0) && state.loading.size === 0 && tries === 0, 25);
  }
  return id;
}

export function describeTab(tab: chrome.tabs.Tab, scope: Scope, owner: Owner | undefined): Tab {
  const id = tab.id ?? 0;
  const dialog = tabStates.get(id)?.dialog;
  return {
    id,
    url: tab.url || tab.pendingUrl || 'about:blank',
    title: tab.title,
    owned: owner?.tabs.includes(id),
    current: owner?.current === id,
    inFront: tab.active,
    dialog: dialog && {
      type: dialog.type,
      id: dialog.id,
      message: isAllowed(scope.sites, dialog.url) ? dialog.message : '',
      defaultPrompt: isAllowed(scope.sites, dialog.url) ? dialog.defaultPrompt : undefined,
    },
  };
}

/** One tool call makes several requests within milliseconds, and asking the browser for each would double their cost. */
let cachedTab: { tab: chrome.tabs.Tab; at: number } | undefined;

export async function getTab(id: number, mayBeCached = false): Promise<chrome.tabs.Tab | undefined> {
  if (mayBeCached && cachedTab?.tab.id === id && performance.now() - cachedTab.at < CACHE_MS) return cachedTab.tab;
  const tab = await chrome.tabs.get(id).catch(ignore);
  cachedTab = tab && !tab.discarded && !tab.frozen ? { tab, at: performance.now() } : undefined;
  return tab;
}

/** The tab that a scope names, provided that no other caller has it. */
export async function tabFor(scope: Scope, mayBeCached = false): Promise<chrome.tabs.Tab> {
  const owner = await ownerOfCaller(scope.caller);
  const id = scope.tab || owner?.current;
  const taken = id === undefined ? owner?.lostToUser : owner?.takenBack?.find((each) => each === id);
  if (taken !== undefined) throw takenBack(taken);
  if (id === undefined) {
    const why = owner?.lost ? 'The tab that you worked in was closed.' : 'You have no tab yet.';
    throw new Refusal('no_tab', `${why} Use browser_navigate to open a page, or browser_tabs to pick one.`);
  }
  const holder = await ownerOfTab(id);
  if (holder && holder !== owner)
    throw new Refusal('refused', `Tab ${id} belongs to another client. Use browser_navigate to work in your own.`);
  const tab = await getTab(id, mayBeCached && tabStates.has(id));
  if (tab) return tab;
  await forgetTab(id);
  throw new Refusal('no_tab', `Tab ${id} is closed or never existed. List the tabs with browser_tabs.`);
}

async function chooseTab(scope: Scope, request: TabRequest): Promise<chrome.tabs.Tab> {
  if (request.new) return chrome.tabs.get(await openTab(scope));
  if (!request.create || scope.tab) return tabFor(scope);
  const current = await tabFor(scope).catch(ignore);
  if (current) return current;
  // Two first calls at once must share one new tab.
  const opened = opening.then(async () => (await tabFor(scope).catch(ignore)) ?? chrome.tabs.get(await openTab(scope)));
  opening = opened.catch(ignore);
  return opened;
}

export async function findTab(scope: Scope, request: TabRequest): Promise<Tab> {
  const tab = await chooseTab(scope, request);
  if (request.adopt) {
    const current = (await ownerOfCaller(scope.caller))?.current;
    await giveUsersTab(scope.caller, scope.client, tab.id ?? 0);
    if (current !== undefined) await select(scope, current);
  }
  if (request.select) await select(scope, tab.id ?? 0);
  return describeTab(tab, scope, await ownerOfCaller(scope.caller));
}

function select(scope: Scope, id: number): Promise<void> {
  return changeOwner(scope.caller, scope.client, (owner) => makeCurrent(owner, id));
}

/** Listing never attaches: attaching to a sleeping tab can hang. */
export async function listTabs(scope: Scope): Promise<Tab[]> {
  const owners = await listOwners();
  const owner = owners.find((each) => each.caller === scope.caller);
  const others = new Set(owners.flatMap((each) => (each === owner ? [] : each.tabs)));
  return (await chrome.tabs.query({}))
    .filter((tab) => !others.has(tab.id ?? 0))
    .map((tab) => describeTab(tab, scope, owner));
}

/** Closes the tabs of a caller that has left, except any that was the user's, is active or out of the group, or has a draft or a dialog. */
export async function releaseCaller(caller: string): Promise<void> {
  const owner = await ownerOfCaller(caller);
  await forgetOwner(caller);
  if (!owner) return;
  const groups = await agentGroups();
  for (const id of owner.tabs) {
    const tab = await chrome.tabs.get(id).catch(ignore);
    const state = tabStates.get(id);
    state?.writes.dropHeld();
    state?.writes.leaveToUser();
    const place = owner.given?.[id];
    if (place) await putBack(id, place).catch(ignore);
    if (!tab || place || !(groups.includes(tab.groupId) || restsUnvisited(owner, tab))) continue;
    // The browser may save a group whose last tab closes, but not one that was emptied.
    await chrome.tabs.ungroup(id).catch(ignore);
    if (!tab.active && !state?.hasDraft && !state?.dialog) chrome.tabs.remove(id).catch(ignore);
  }
}
