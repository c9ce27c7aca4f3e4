// Records what the user does in one tab: starts the page's recorder in each document, and passes its steps on in order.
import { watchDialogAnswers } from '../main-world/dialog-answers';
import { NoticeRecorded, type Recorded, type RecordRequest, type Scope } from '../shared/protocol';
import { Refusal } from '../shared/refusal';
import { isAllowed } from '../shared/sites';
import { CHANNEL, callPage } from './frames/call-page';
import { type Frame, TOP } from './frames/frame';
import { allFrames, FRAME_MS, locatorInTab } from './frames/frame-tree';
import { notify } from './link/link';
import { onLinkState } from './link/state';
import { ignore } from './signal';
import { CallContext } from './tabs/call-context';
import { tabStateOf } from './tabs/tab-state';

type Navigated = chrome.webNavigation.WebNavigationTransitionCallbackDetails;

/** Stands for the rest of a locator, to learn the steps that enter its frame. */
const INSIDE = 'locator(":root")';

class Recording {
  /** The steps that enter each frame. They are found early, since a frame's last step may end its page. */
  private readonly ways = new Map<number, Promise<string | undefined>>();
  private sending: Promise<unknown> = Promise.resolve();

  constructor(
    readonly tabId: number,
    private readonly scope: Scope,
  ) {}

  private get ctx(): CallContext {
    return new CallContext(tabStateOf(this.tabId), { ...this.scope, timeoutMs: 10_000 }, new AbortController().signal);
  }

  /** A frame whose element is not known yet can be called by its id alone. */
  private frameById(id: number): Frame {
    return id === TOP.id ? TOP : { id, parent: TOP };
  }

  async startIn(frameId: number): Promise<void> {
    await callPage(this.ctx, this.frameById(frameId), 'startRecording', null);
    const target = { tabId: this.tabId, frameIds: [frameId] };
    await chrome.scripting.executeScript({
      target,
      world: 'MAIN',
      injectImmediately: true,
      func: watchDialogAnswers,
      args: [CHANNEL],
    });
  }

  async start(): Promise<void> {
    await this.startIn(TOP.id);
    for (const { id } of (await allFrames(this.ctx)).slice(1)) await this.onFrameLoaded(id);
  }

  async onFrameLoaded(frameId: number): Promise<void> {
    // A document that a script writes into an empty frame has no commit of its own.
    await this.startIn(frameId).catch(ignore);
    if (frameId !== TOP.id) this.ways.set(frameId, this.findWayInto(frameId));
  }

  private async findWayInto(frameId: number): Promise<string | undefined> {
    const { ctx } = this;
    const frame = (await allFrames(ctx).catch(() => [])).find(({ id }) => id === frameId);
    return frame && ((await locatorInTab(ctx, frame, INSIDE)).slice(0, -INSIDE.length) || undefined);
  }

  send(recorded: Recorded, frameId = TOP.id): void {
    const way =
      frameId === TOP.id
        ? ''
        : (this.ways.get(frameId) ?? Promise.resolve(undefined)).then((known) => known ?? this.findWayInto(frameId));
    this.sending = this.sending.then(async () => {
      const prefix = await way;
      for (const element of recorded.elements ?? []) {
        // With no role, the daemon says that it cannot tell which element this was.
        if (prefix === undefined || !element.locator) element.role = '';
        element.locator = `${prefix}${element.locator}`;
      }
      notify(NoticeRecorded, recorded);
    });
  }

  onNavigated({ url, transitionType, transitionQualifiers }: Navigated, isNewDocument: boolean): void {
    if (!isAllowed(this.scope.sites, url)) return;
    const isByHand = /^(typed|auto_bookmark|generated|keyword)$/.test(transitionType) && isNewDocument;
    const isRedirect = transitionQualifiers.includes('client_redirect');
    if (transitionQualifiers.includes('forward_back') || (isByHand && !isRedirect))
      this.send({ tool: 'browser_navigate', arguments: { url } });
    this.send({ url });
  }

  async stop(): Promise<string> {
    const { ctx } = this;
    const frames = (await chrome.webNavigation.getAllFrames({ tabId: this.tabId }).catch(ignore)) ?? [];
    const stopIn = (id: number) =>
      callPage(ctx, this.frameById(id), 'stopRecording', null, { ms: FRAME_MS }).catch(() => '');
    const [message] = await Promise.all([TOP.id, ...frames.map(({ frameId }) => frameId).filter(Boolean)].map(stopIn));
    await this.sending;
    return message ?? '';
  }
}

let current: Recording | undefined;

async function stop(): Promise<Recorded> {
  const ending = current;
  const message = await ending?.stop();
  if (current === ending) current = undefined;
  return { message };
}

export async function record(scope: Scope, request: RecordRequest): Promise<Recorded> {
  if (request.stop) return stop();
  await stop();
  const [front] = await chrome.tabs.query({ active: true, lastFocusedWindow: true, windowType: 'normal' });
  const tab = scope.tab ? await chrome.tabs.get(scope.tab) : (front ?? (await chrome.tabs.query({ active: true }))[0]);
  if (!tab?.id || !/^https?:/.test(tab.url ?? ''))
    throw new Refusal('refused', 'Open the page on which the job starts, and then record.');
  current = new Recording(tab.id, scope);
  await current.start().catch((error) => {
    current = undefined;
    throw error;
  });
  return { url: tab.url };
}

/** Call it after watchBrowser, so that a tab's state is up to date when these listeners run. */
export function watchRecordedTab(): void {
  const { webNavigation } = chrome;
  const inTab = (tabId?: number): Recording | undefined => (tabId === current?.tabId ? current : undefined);
  chrome.runtime.onMessage.addListener(({ recorded }, { tab, frameId, origin }) => {
    for (const element of (frameId && recorded?.elements) || []) element.frameOrigin = origin;
    if (recorded) inTab(tab?.id)?.send(recorded, frameId);
  });
  webNavigation.onCommitted.addListener((details) => {
    inTab(details.tabId)?.startIn(details.frameId).catch(ignore);
    if (details.frameId === TOP.id) inTab(details.tabId)?.onNavigated(details, true);
  });
  webNavigation.onDOMContentLoaded.addListener(({ tabId, frameId }) => void inTab(tabId)?.onFrameLoaded(frameId));
  for (const event of [webNavigation.onHistoryStateUpdated, webNavigation.onReferenceFragmentUpdated])
    event.addListener((details) => details.frameId === TOP.id && inTab(details.tabId)?.onNavigated(details, false));
  chrome.tabs.onRemoved.addListener((tabId) => inTab(tabId)?.send({ closed: true }));
  onLinkState(() => void stop());
}
