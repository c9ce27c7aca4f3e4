// Which caller owns which tab. This is stored, so it outlasts the daemon, the worker and a reload of the extension.
import type { CallerTabs } from '../../shared/ui-messages';
import { ignore } from '../signal';

/** The name of the tab group that agents work in. */
export const GROUP = 'Pillion';

/** Where one of the user's tabs was, before it was given to an agent and joined the group. */
export interface Place {
  windowId: number;
  index: number;
  pinned: boolean;
  group?: Pick<chrome.tabGroups.TabGroup, 'id' | 'title' | 'color'>;
}

export interface Owner extends CallerTabs {
  /** The tabs that left the group because all agents were idle. The time is from Date.now(). */
  resting?: Record<number, { windowId: number; since: number }>;
  /** True when there is no current tab because it was closed or given to another caller. */
  lost?: boolean;
  /** The caller's own tabs that were current before, the latest last. */
  earlier?: number[];
  /** Maps a popup to the tab that opened it. */
  openers?: Record<number, number>;
  /** The tabs that were the user's. */
  given?: Record<number, Place>;
  /** The tabs that the user took back, which are closed to this caller. */
  takenBack?: number[];
  /** The last of those, while it is the reason that there is no current tab. */
  lostToUser?: number;
}

interface StoredOwners {
  version: 1;
  owners: Owner[];
}

/** The ids of the agents' groups. Some browsers have no groups. */
export async function agentGroups(): Promise<number[]> {
  return ((await chrome.tabGroups?.query({ title: GROUP }).catch(ignore)) ?? []).map(({ id }) => id);
}

/** True for a tab that left the group by itself, and that the user has not moved or grouped since. */
export function isResting({ resting }: Pick<Owner, 'resting'>, tab: chrome.tabs.Tab): boolean {
  return resting?.[tab.id ?? 0]?.windowId === tab.windowId && tab.groupId < 0 && !tab.pinned;
}

/**
 * A reload, which every upgrade brings, empties session storage. The copy on disk may also date from an
 * earlier run of the browser, so it counts only for tabs that are still in the group, or resting.
 */
async function recover(): Promise<Owner[]> {
  const { ownership } = await chrome.storage.local.get<{ ownership?: StoredOwners }>('ownership');
  if (ownership?.version !== 1) return [];
  const groups = await agentGroups();
  const tabs = await chrome.tabs.query({});
  for (const owner of ownership.owners) {
    const kept = tabs.filter((tab) => groups.includes(tab.groupId) || isResting(owner, tab)).map((tab) => tab.id);
    for (const id of [...owner.tabs, owner.current]) if (id !== undefined && !kept.includes(id)) removeTab(owner, id);
  }
  return ownership.owners.filter((owner) => owner.tabs.length > 0);
}

const owners: Promise<Map<string, Owner>> = chrome.storage.session
  .get<{ owners?: Owner[] }>('owners')
  .then((stored) => stored.owners ?? recover().catch(() => []))
  .then((all) => new Map(all.map((owner) => [owner.caller, owner])));

export async function listOwners(): Promise<Owner[]> {
  return [...(await owners).values()];
}

let onChange: () => unknown = ignore;

export function onOwnersChanged(listener: () => unknown): void {
  onChange = listener;
}

async function save(): Promise<void> {
  onChange();
  const all = await listOwners();
  chrome.storage.local.set({ ownership: { version: 1, owners: all } satisfies StoredOwners }).catch(ignore);
  await chrome.storage.session.set({ owners: all });
}

export async function ownerOfCaller(caller: string): Promise<Owner | undefined> {
  return (await owners).get(caller);
}

export async function ownerOfTab(tabId: number): Promise<Owner | undefined> {
  return (await listOwners()).find((owner) => owner.tabs.includes(tabId));
}

export async function changeOwner(caller: string, client: string, change: (owner: Owner) => void): Promise<void> {
  const all = await owners;
  const owner = all.get(caller) ?? { caller, client, tabs: [] };
  all.set(caller, owner);
  change(owner);
  await save();
}

/** Makes a tab the caller's own, and its current one. */
export async function giveTab(caller: string, client: string, tabId: number): Promise<void> {
  for (const other of await listOwners()) {
    if (other.caller !== caller) removeTab(other, tabId);
  }
  await changeOwner(caller, client, (owner) => {
    if (!owner.tabs.includes(tabId)) owner.tabs.push(tabId);
    owner.takenBack = owner.takenBack?.filter((id) => id !== tabId);
    makeCurrent(owner, tabId);
  });
}

/** No other tab becomes current, since an action that was meant for this one must not land there. */
export function takeTabFrom(owner: Owner, tabId: number): Promise<void> {
  if (owner.current === tabId) Object.assign(owner, { current: undefined, lostToUser: tabId });
  removeTab(owner, tabId);
  owner.takenBack = [...(owner.takenBack ?? []), tabId];
  return save();
}

export function makeCurrent(owner: Owner, tabId: number): void {
  const earlier = [...(owner.earlier ?? []).filter((id) => id !== owner.current), owner.current ?? 0];
  owner.lostToUser = undefined;
  Object.assign(owner, { current: tabId, lost: false, earlier: earlier.filter((id) => owner.tabs.includes(id)) });
}

/** For a caller that has closed its current tab itself, and so expects another to take its place. */
export async function returnToEarlierTab(caller: string): Promise<void> {
  const owner = await ownerOfCaller(caller);
  const earlier = owner?.earlier?.findLast((id) => owner.tabs.includes(id));
  if (!owner?.lost || earlier === undefined) return;
  makeCurrent(owner, earlier);
  await save();
}

function removeTab(owner: Owner, tabId: number): void {
  const opener = owner.openers?.[tabId];
  delete owner.openers?.[tabId];
  delete owner.given?.[tabId];
  delete owner.resting?.[tabId];
  owner.tabs = owner.tabs.filter((id) => id !== tabId);
  if (owner.current !== tabId) return;
  // After a popup, its opener becomes current. Picking any other tab would be a guess at where the next action belongs.
  owner.current = opener !== undefined && owner.tabs.includes(opener) ? opener : undefined;
  owner.lost = owner.current === undefined;
}

export async function forgetTab(tabId: number): Promise<void> {
  const affected = (await listOwners()).filter((owner) => owner.current === tabId || owner.tabs.includes(tabId));
  for (const owner of affected) removeTab(owner, tabId);
  if (affected.length > 0) await save();
}

/** Discarding a tab can give it a new id. */
export async function replaceTab(newId: number, oldId: number): Promise<void> {
  for (const owner of await listOwners()) {
    owner.tabs = owner.tabs.map((id) => (id === oldId ? newId : id));
    owner.takenBack = owner.takenBack?.map((id) => (id === oldId ? newId : id));
    if (owner.given?.[oldId]) owner.given[newId] = owner.given[oldId];
    delete owner.given?.[oldId];
    if (owner.resting?.[oldId]) owner.resting[newId] = owner.resting[oldId];
    if (owner.current === oldId) owner.current = newId;
  }
  await save();
}

export async function forgetOwner(caller: string): Promise<void> {
  if ((await owners).delete(caller)) await save();
}
