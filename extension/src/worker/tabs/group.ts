// The tab group that agents work in.
import { ignore } from '../signal';
import { GROUP } from './owners';

let grouping: Promise<unknown> = Promise.resolve();

/** One at a time, or two new tabs would each make a group. */
export function addToGroup(tabId: number, windowId: number): Promise<unknown> {
  grouping = grouping
    .then(async () => {
      const [group] = await chrome.tabGroups.query({ title: GROUP, windowId });
      if (group) return chrome.tabs.group({ tabIds: tabId, groupId: group.id });
      const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
      return chrome.tabGroups.update(groupId, { title: GROUP, color: 'purple' });
    })
    // Popup windows and some browsers have no groups.
    .catch(ignore);
  return grouping;
}
