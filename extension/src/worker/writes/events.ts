// Passes the daemon's verdicts and the browser's events to each tab's write guard.
import { NoticeVerdict, type WriteVerdict } from '../../shared/protocol';
import { Debugger } from '../cdp/debugger';
import { onWaitInUnknownTab } from '../cdp/events';
import { drop, sendOn, startFrame } from '../cdp/paused-requests';
import { onLinkDrop, onNotice } from '../link/link';
import { ignore } from '../signal';
import { tabStates } from '../tabs/tab-state';
import { removeStaleRules, unblockWrites } from './block-rules';
import { isWrite } from './facts';

/** How long the writes of a tab that a stopped worker left behind are dropped, before the debugger lets go of it. */
const ORPHAN_MS = 15_000;

export function watchWrites(): void {
  onNotice(NoticeVerdict, (data) => {
    const { tab, id, fate } = data as WriteVerdict;
    tabStates.get(tab)?.writes.decide(id, fate);
  });
  onLinkDrop(() => {
    for (const tab of tabStates.values()) tab.writes.dropUnsent();
  });
  // The user has turned to the tab, and a rule that blocks cannot tell their writes from the page's.
  chrome.tabs.onActivated.addListener(({ tabId }) => {
    const tab = tabStates.get(tabId);
    if (!tab) void unblockWrites(tabId);
    else if (tab.runningCalls === 0) void tab.writes.unblock();
  });
  chrome.tabs.onRemoved.addListener((tabId) => void unblockWrites(tabId));
  // The debugger stays attached when the worker is stopped, and its requests go on pausing.
  onWaitInUnknownTab((tabId) => !tabStates.get(tabId)?.debugger.isAttached, {
    request(tabId, paused) {
      const cdp = new Debugger(tabId);
      if (isWrite(paused.request.method)) void drop(cdp, paused);
      else sendOn(cdp, paused);
      setTimeout(() => tabStates.has(tabId) || chrome.debugger.detach({ tabId }).catch(ignore), ORPHAN_MS);
    },
    frame: (tabId, sessionId) => startFrame(new Debugger(tabId), sessionId),
  });
  removeStaleRules().catch(ignore);
}
