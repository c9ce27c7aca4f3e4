// A handover asks the user to take a tab over, and never brings it forward. From when they go to it until the question
// is answered, the tab is closed to every agent.
import { type Command, NoticeCommand, type Panel, type Shown } from '../shared/protocol';
import { Refusal } from '../shared/refusal';
import { HANDOVER_DONE } from '../shared/ui-messages';
import { callPage } from './frames/call-page';
import { TOP } from './frames/frame';
import { notify } from './link/link';
import { ignore } from './signal';
import { CallContext } from './tabs/call-context';
import { type Handover, type TabState, tabStateOf, tabStates } from './tabs/tab-state';

const LOOK_MS = 250;
const FRAME_MS = 1000;
const MAX_FRAMES = 20;
/** A login has gone once this many looks in a row find none. Fewer could fall between two of its steps. */
const CLEAR_LOOKS = 5;

/** The popups that the user opened from a handed-over tab, such as another site's sign-in, by their opener. */
const popups = new Map<number, number>();

type HandedOver = Pick<TabState, 'tabId' | 'scope'> & { handover: Handover };

const handedOver = () =>
  [...tabStates.values()].filter((tab): tab is TabState & HandedOver => tab.handover !== undefined);

function save(): void {
  const handovers = handedOver().map(({ tabId, scope, handover }): HandedOver => ({ tabId, scope, handover }));
  chrome.storage.session.set({ handovers }).catch(ignore);
}

/** A question outlasts the worker, and a new one must not open the tab to the agent. */
export const handoversRestored: Promise<unknown> = chrome.storage.session
  .get<{ handovers?: HandedOver[] }>('handovers')
  .then(({ handovers = [] }) => Promise.allSettled(handovers.map(restore)));

async function restore({ tabId, scope, handover }: HandedOver): Promise<void> {
  const { active } = await chrome.tabs.get(tabId);
  const tab = Object.assign(tabStateOf(tabId), { scope, handover: { ...handover, isWithUser: false } });
  if (active || handover.isWithUser) giveToUser(tab);
}

export function watchHandovers(): void {
  chrome.tabs.onActivated.addListener(({ tabId }) => giveToUser(tabStates.get(tabId)));
  chrome.runtime.onMessage.addListener((message, { tab, frameId }) => {
    const state = tabStates.get(tab?.id ?? -1);
    if (message === HANDOVER_DONE && frameId === 0 && state?.handover?.isWithUser) answerDone(state.handover);
  });
  chrome.webNavigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId }) => {
    if (tabStates.get(sourceTabId)?.handover?.isWithUser) popups.set(tabId, sourceTabId);
  });
  chrome.tabs.onRemoved.addListener((tabId) => popups.delete(tabId));
}

export async function beginHandover(tab: TabState): Promise<Shown> {
  tab.handover ??= { isWithUser: false };
  tab.hasLoginGone = false;
  save();
  if ((await chrome.tabs.get(tab.tabId)).active) giveToUser(tab);
  return {};
}

export async function endHandover(tab: TabState): Promise<Shown> {
  const wasWithUser = tab.handover?.isWithUser;
  tab.handover = undefined;
  save();
  for (const [popup, opener] of popups) if (opener === tab.tabId) popups.delete(popup);
  if (wasWithUser) await inEachFrame(tab, 'endHandover');
  return { loginGone: tab.hasLoginGone };
}

/** Ends each handover whose question has been answered or withdrawn, or has expired. */
export async function followQuestions({ approvals, ask }: Panel): Promise<void> {
  await handoversRestored;
  for (const tab of handedOver()) {
    const question = approvals.find(({ id, handoverTab }) => handoverTab === tab.tabId && ask?.includes(id));
    if (question?.id === tab.handover.approvalId) continue;
    tab.handover.approvalId = question?.id;
    if (question) save();
    else void endHandover(tab);
  }
}

/** For when the daemon has stopped, and its questions with it. */
export async function endAllHandovers(): Promise<void> {
  await handoversRestored;
  await Promise.all(handedOver().map(endHandover));
}

export function refuseDuringHandover(tab: TabState): void {
  if (tab.handover?.isWithUser || popups.has(tab.tabId))
    throw new Refusal(
      'refused',
      'The user has this tab for a handover. Call browser_handover to wait until they are done.',
    );
}

function answerDone({ approvalId }: Handover): void {
  if (approvalId)
    notify(NoticeCommand, { answer: { id: approvalId, approve: true, by: 'extension' } } satisfies Command);
}

function giveToUser(tab: TabState | undefined): void {
  if (!tab?.handover || tab.handover.isWithUser) return;
  tab.handover.isWithUser = true;
  save();
  tab.writes.leaveToUser();
  void awaitLoginGone(tab, tab.handover);
}

/** Each frame's answer, or null for one that gave none. The top frame's comes first. */
async function inEachFrame(tab: TabState, call: 'handoverStage' | 'endHandover') {
  if (!tab.scope) return [null];
  const ctx = new CallContext(tab, tab.scope, new AbortController().signal);
  const all = (await chrome.webNavigation.getAllFrames({ tabId: tab.tabId }).catch(ignore)) ?? [];
  const children = all.filter(({ frameId }) => frameId !== 0).slice(0, MAX_FRAMES);
  const frames = [TOP, ...children.map(({ frameId }) => ({ id: frameId, parent: TOP }))];
  return Promise.all(frames.map((frame) => callPage(ctx, frame, call, null, { ms: FRAME_MS }).catch(() => null)));
}

/** A handover that began with no login, code or CAPTCHA on show was for something else, and only Done ends it. */
async function awaitLoginGone(tab: TabState, handover: Handover): Promise<void> {
  let [hasAsked, clearLooks] = [false, 0];
  while (tab.handover === handover && !tab.isClosed) {
    const [top, ...others] = await inEachFrame(tab, 'handoverStage');
    const isAsking = top === 'asking' || others.includes('asking') || tab.network.isAskingForLogin;
    const hasPopup = [...popups.values()].includes(tab.tabId);
    hasAsked ||= isAsking;
    clearLooks = isAsking || top !== undefined || hasPopup || tab.loading.has(0) ? 0 : clearLooks + 1;
    if (hasAsked && clearLooks >= CLEAR_LOOKS && tab.handover === handover) {
      tab.hasLoginGone = true;
      answerDone(handover);
    }
    await new Promise((resolve) => setTimeout(resolve, LOOK_MS));
  }
  // The last look may have crossed the end, and shown Done again.
  if (!tab.handover) await inEachFrame(tab, 'endHandover');
}
