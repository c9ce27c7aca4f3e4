// Lists the writes that inputs have caused since the last report.
import type { Write } from '../../shared/protocol';
import { isReportable } from '../network/attribution';
import type { LoggedRequest } from '../network/network-log';
import type { CallContext } from '../tabs/call-context';
import { isPoll } from './facts';

const MAX_REPORTED = 100;

function isNews(entry: LoggedRequest): entry is LoggedRequest & { write: Write } {
  const { write, isReported } = entry;
  return write !== undefined && !isReported && write.cause !== 'page' && !write.isBeacon;
}

/** True while a write that an input has sent since the last report has no answer. A poll counts too. */
export function hasUnansweredWrite({ tab }: CallContext): boolean {
  const { network, writes: guard } = tab;
  return network
    .since(guard.reportedUpTo)
    .some((entry) => isNews(entry) && !guard.unsent.has(entry.requestId) && !entry.status && !entry.endedAt);
}

/** A write that is held, or has no verdict yet, is left for a later report. */
export function takeSentWrites({ tab, scope }: CallContext): Write[] {
  const { network, writes: guard } = tab;
  const waiting = new Set(guard.waiting.values().map((write) => write.paused.networkId));
  const sent: Write[] = [];
  let firstWaiting: number | undefined;
  for (const entry of network.since(guard.reportedUpTo)) {
    if (!isNews(entry)) continue;
    const { write, requestId, status, failure } = entry;
    if (waiting.has(requestId)) {
      firstWaiting ??= entry.index;
      continue;
    }
    entry.isReported = true;
    const hasLeft = !guard.unsent.has(requestId) && !/BLOCKED_BY_CLIENT/.test(failure ?? '');
    if (
      hasLeft &&
      sent.length < MAX_REPORTED &&
      isReportable(scope.sites, entry) &&
      (entry.wasHeld || !isPoll(write, network))
    )
      sent.push({ ...write, status, failure });
  }
  guard.reportedUpTo = firstWaiting ?? network.nextIndex;
  return sent;
}
