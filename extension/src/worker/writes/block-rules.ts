// Blocks a tab's writes while the debugger cannot pause them. These rules need no debugger, but cannot see a body,
// so they stop reads that use POST too.
import { ignore } from '../signal';

/** The hosts to block, or all of them. */
export type Blocked = string[] | 'all';

/** A tab's rule has the tab's id, and its rule for new tabs has that id mirrored into the top of the range. */
const newTabsRule = (tabId: number): number => 2 ** 31 - 1 - tabId;

function setRule(id: number, hosts: Blocked, tabs: object): Promise<void> {
  const condition = {
    ...tabs,
    requestMethods: ['post', 'put', 'patch', 'delete', 'other'],
    resourceTypes: ['main_frame', 'sub_frame', 'xmlhttprequest', 'ping', 'other'],
    requestDomains: hosts === 'all' ? undefined : hosts.map((host) => (host.includes(':') ? `[${host}]` : host)),
  };
  const rule = { id, action: { type: 'block' }, condition } as chrome.declarativeNetRequest.Rule;
  return chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: [id], addRules: [rule] });
}

function removeRules(...removeRuleIds: number[]): Promise<unknown> {
  return chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds }).catch(ignore);
}

export const blockWrites = (tabId: number, hosts: Blocked) => setRule(tabId, hosts, { tabIds: [tabId] });
export const unblockWrites = (tabId: number) => removeRules(tabId);
export const unblockNewTabs = (openerId: number) => removeRules(newTabsRule(openerId));

/** A form can post to a new tab before the debugger attaches there. This covers the tabs that open from now on. */
export async function blockNewTabs(openerId: number, hosts: Blocked): Promise<void> {
  const open = (await chrome.tabs.query({})).map((tab) => tab.id ?? 0);
  await setRule(newTabsRule(openerId), hosts, { excludedTabIds: [chrome.tabs.TAB_ID_NONE, ...open] });
}

/** For a worker that has just started: no action runs, so a rule for new tabs is one that a stopped worker left. */
export async function removeStaleRules(): Promise<void> {
  const rules = await chrome.declarativeNetRequest.getSessionRules();
  const stale = rules.filter(({ condition }) => condition.excludedTabIds).map(({ id }) => id);
  if (stale.length > 0) await removeRules(...stale);
}
