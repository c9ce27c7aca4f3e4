// Everything that the worker can ask of a frame.
import type { Change, Element as ElementIdentity, Query, SnapshotRequest } from '../shared/protocol';
import { Refusal } from '../shared/refusal';
import { actionApi, dropDeferredDiff, lateChanges } from './actions/current-action';
import { pointerProbe } from './actions/input-monitor';
import { checkDestination, findDestination } from './actions/input-point';
import { resolve } from './actions/resolve';
import { askTracker, channel, waitingPrompt } from './actions/tracker-channel';
import { dropBaseline } from './changes/changes';
import { awaitFrames } from './dom/animation';
import { readCanvasTerminal } from './dom/copy-events';
import { isPdf } from './dom/flat-tree';
import { needsUser } from './dom/login';
import { secrets } from './dom/masking/secrets';
import { awaitChange, stopObserving } from './dom/mutations';
import { handoverApi } from './handover';
import { learnSecrets } from './locators/evaluate';
import { queries } from './queries';
import { locateFrame, readLocator } from './read/locator-reads';
import { callPageTool, modelContext, pageTools } from './read/page-tools';
import { startRecording, stopRecording } from './recorder/recorder';
import { find } from './snapshot/find';
import {
  corners,
  coverSecrets,
  mainPane,
  restorePane,
  screenshotLabels,
  uncoverSecrets,
  viewport,
} from './snapshot/screenshot';
import { snapshot } from './snapshot/snapshot';
import { withSharedReads } from './snapshot/tree-builder';
import { contextOf } from './targets/facts';
import { frameElementRefs, frameView, listenForFrameTokens, mapFromFrame } from './targets/frames';
import { locate } from './targets/locate';
import { elementOf, identify, knowsRef } from './targets/refs';
import { writeLocator } from './targets/write-locator';
import { answerView, closeViews } from './view/view';
import { awaitText } from './wait-for-text';

export const api = {
  ...actionApi,
  ...pointerProbe,
  ...handoverApi,
  resolve,
  readLocator,
  locateFrame,
  find,
  knowsRef,
  view: answerView,
  locatorOfRef: (ref: string): string => writeLocator(elementOf(ref)),
  startRecording: (): void => startRecording(channel.name),
  stopRecording,
  pageTools,
  callPageTool,
  awaitText,
  awaitFrames,
  awaitChange,
  checkDestination,
  findDestination,
  lateChanges: (): Change[] => lateChanges(),

  listenForFrameTokens: (): void => listenForFrameTokens(channel.name),
  frameElementRefs,
  frameView,
  mapFromFrame,

  learnSecrets,
  coverSecrets,
  uncoverSecrets,
  screenshotLabels,
  corners,
  viewport,
  mainPane,
  restorePane,
  shownPdf: async () => (isPdf() ? (await queries.file({})).bytes : undefined),

  async query({ name, args, unmasked }: Query): Promise<{ url: string; value: unknown }> {
    const query = Object.hasOwn(queries, name) ? queries[name as keyof typeof queries] : undefined;
    if (!query)
      throw new Refusal('internal', `The extension has no query named ${name}. Run pillion install to update it.`);
    const ask = (): unknown => query(args as never);
    return { url: location.href, value: await (unmasked ? secrets.suspended(ask) : ask()) };
  },

  snapshot(request: SnapshotRequest) {
    const target = request.target ? locate(request.target) : undefined;
    const isPartial = target !== undefined || request.cursor !== undefined;
    readCanvasTerminal();
    // The baseline and the snapshot both walk the page, and the snapshot of a large page walks it twice.
    const [late, shown] = withSharedReads(() => {
      if (!isPartial) dropDeferredDiff();
      return [lateChanges(), snapshot(request, target)] as const;
    });
    const element: ElementIdentity | undefined = target && { ...identify(target), context: contextOf(target) };
    return {
      ...shown,
      late,
      element,
      needsUser: isPartial ? undefined : (waitingPrompt() ?? needsUser()),
      mayHaveTools: !isPartial && modelContext() !== undefined,
    };
  },
};

export type PageApi = typeof api;

/** Stops all watching, in a tab that has gone idle. */
export function stopWatching(): void {
  api.abandon();
  askTracker('remove');
  dropBaseline();
  closeViews();
  stopObserving();
}
