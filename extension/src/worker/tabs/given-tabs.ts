// The user's own tabs, while an agent holds them. They join the agents' group, which marks them without touching the
// page, and afterwards go back to where they were.
import { ignore } from '../signal';
import { addToGroup } from './group';
import { changeOwner, GROUP, giveTab, ownerOfTab, type Place } from './owners';
import { tabStates } from './tab-state';

async function placeOf({ windowId, index, pinned, groupId }: chrome.tabs.Tab): Promise<Place> {
  const group = groupId > 0 ? await chrome.tabGroups.get(groupId).catch(ignore) : undefined;
  const isUsers = group && group.title !== GROUP;
  return {
    windowId,
    index,
    pinned,
    group: isUsers ? { id: group.id, title: group.title, color: group.color } : undefined,
  };
}

/** Makes one of the user's tabs the caller's own, and its current one. */
export async function giveUsersTab(caller: string, client: string, tabId: number): Promise<void> {
  const tab = await chrome.tabs.get(tabId);
  const place = (await ownerOfTab(tabId))?.given?.[tabId] ?? (await placeOf(tab));
  const state = tabStates.get(tabId);
  if (state?.takenFrom === caller) state.takenFrom = undefined;
  // The place comes first, since a tab that has none is closed when its caller leaves.
  await changeOwner(caller, client, (owner) => {
    owner.given = { ...owner.given, [tabId]: place };
  });
  await giveTab(caller, client, tabId);
  await addToGroup(tabId, tab.windowId);
}

/** Takes a tab out of the agents' group. One that the user has moved out of it stays where it is. */
export async function putBack(tabId: number, place: Place | undefined): Promise<void> {
  const tab = await chrome.tabs.get(tabId);
  if (!(tab.groupId > 0) || (await chrome.tabGroups.get(tab.groupId)).title !== GROUP) return;
  await chrome.tabs.ungroup(tabId);
  if (!place) return;
  if (place.pinned) await chrome.tabs.update(tabId, { pinned: true });
  if (tab.windowId !== place.windowId) return;
  await chrome.tabs.move(tabId, { index: place.index });
  if (!place.group) return;
  const { id, ...looks } = place.group;
  await chrome.tabs.group({ tabIds: tabId, groupId: id }).catch(async () => {
    // A group ends when its last tab leaves.
    const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId: tab.windowId } });
    await chrome.tabGroups.update(groupId, looks);
  });
}
