// The browser saves a tab group that is open when its window closes, pins it to the bookmarks bar and may sync it.
// No extension can delete a saved group, but an emptied one is not saved. So the tabs leave the group while agents rest.
import { ignore } from '../signal';
import { addToGroup } from './group';
import { agentGroups, changeOwner, isResting, listOwners, type Owner } from './owners';
import { tabStates } from './tab-state';

const isAnyInUse = (): boolean => tabStates.values().some((tab) => tab.debugger.isAttached || tab.runningCalls > 0);

export async function leaveGroupIfAllIdle(): Promise<void> {
  if (isAnyInUse()) return;
  const owners = await listOwners();
  // One of the user's own tabs stays marked for as long as an agent may act in it, so the group stays too.
  if (owners.some(({ given = {} }) => Object.keys(given).length > 0)) return;
  const groups = await agentGroups();
  const grouped = (await chrome.tabs.query({})).filter(({ groupId }) => groups.includes(groupId));
  for (const owner of owners) {
    for (const { id = 0, windowId } of grouped) {
      if (!owner.tabs.includes(id) || isAnyInUse()) continue;
      await chrome.tabs.ungroup(id);
      await changeOwner(owner.caller, owner.client, () => {
        owner.resting = { ...owner.resting, [id]: { windowId, since: Date.now() } };
      });
    }
  }
}

export async function rejoinGroup(owner: Owner): Promise<void> {
  const { resting } = owner;
  if (!resting) return;
  await changeOwner(owner.caller, owner.client, () => {
    owner.resting = undefined;
  });
  for (const id of owner.tabs) {
    const tab = await chrome.tabs.get(id).catch(ignore);
    if (tab && isResting({ resting }, tab)) await addToGroup(id, tab.windowId);
  }
}

/** A resting tab looks like one of the user's own, so it stays open for them once they have gone to it. */
export function restsUnvisited(owner: Owner, tab: chrome.tabs.Tab): boolean {
  return isResting(owner, tab) && (tab.lastAccessed ?? 0) <= (owner.resting?.[tab.id ?? 0]?.since ?? 0);
}
