// Tells the requests that an action caused from those that the page makes anyway, such as polls.
import type { PendingWork, Request, SiteRules } from '../../shared/protocol';
import { isAllowed } from '../../shared/sites';
import { type LoggedRequest, type NetworkLog, summary } from './network-log';

const AWAITED_TYPES = /^(XHR|Fetch|EventSource|Script|Stylesheet)$/;
const MAX_REPORTED = 5;
const MAX_OPEN = 50;

/** True unless the request comes from, or goes to, a site that the rules refuse. */
export function isReportable(sites: SiteRules, { url, from }: LoggedRequest): boolean {
  return isAllowed(sites, url) && (isAllowed(sites, from) || from.startsWith('about:'));
}

function hasFailed({ status = 0, failure }: LoggedRequest): boolean {
  return status >= 400 || (failure !== undefined && !/BLOCKED_BY_CLIENT/.test(failure));
}

/** One action's view of its tab's network log. Create it as the action starts. */
export class RequestAttribution {
  private readonly firstIndex: number;

  constructor(
    private readonly log: NetworkLog,
    private readonly isNewPage: () => boolean,
  ) {
    this.firstIndex = log.nextIndex;
  }

  /** The requests since the action began, of the types that settling waits for. */
  private recent(): LoggedRequest[] {
    return this.log.since(this.firstIndex).filter((entry) => AWAITED_TYPES.test(entry.type ?? ''));
  }

  /** The earlier requests that this document made by itself: while it loaded, or between actions. */
  private background(): LoggedRequest[] {
    return this.log
      .since(this.log.documentStartIndex)
      .filter((entry) => (entry.actionId === undefined || entry.isPartOfLoad) && entry.index < this.firstIndex);
  }

  /** The requests since the action began, without polls and, on a new page, without streams. */
  caused(): LoggedRequest[] {
    const recent = this.recent();
    if (recent.length === 0) return recent;
    if (!this.isNewPage()) {
      const rounds = Map.groupBy(this.background(), (entry) => entry.key);
      return recent.filter((entry) => entry.wasHeld || (rounds.get(entry.key)?.length ?? 0) < 2);
    }
    const firstByUrl = new Map(recent.toReversed().map((entry) => [entry.url, entry]));
    // What a page asks for as it loads shows which of its later requests are polls.
    for (const entry of recent) entry.isPartOfLoad = true;
    return recent.filter(
      (entry) => firstByUrl.get(entry.url) === entry && !entry.isStream && entry.index >= this.log.documentStartIndex,
    );
  }

  /** The requests that have not ended. A page that is still waiting may be waiting for one that looks like a poll. */
  open(sites: SiteRules, isPageWaiting: boolean): PendingWork[] {
    const candidates = isPageWaiting && !this.isNewPage() ? this.recent() : this.caused();
    const open = candidates.filter((entry) => entry.endedAt === undefined && isReportable(sites, entry));
    return open.slice(0, MAX_OPEN).map((entry) => ({
      kind: 'request',
      request: summary(entry),
      sameOrigin: entry.from.startsWith(`${new URL(entry.url).origin}/`),
    }));
  }

  /** The failed requests for data or documents, without those that were failing before the action. */
  failures(sites: SiteRules): Request[] {
    const failed = this.log.since(this.firstIndex).filter(hasFailed);
    if (failed.length === 0) return [];
    const failedBefore = new Set(this.background().flatMap((entry) => (hasFailed(entry) ? entry.key : [])));
    const isRelevant = (entry: LoggedRequest): boolean => {
      const isData = entry.type === 'XHR' || entry.type === 'Fetch';
      // On a page that has just loaded, failures on other origins are mostly advertisements and analytics.
      if (this.isNewPage()) return isData && URL.parse(entry.url)?.origin === URL.parse(entry.from)?.origin;
      return (isData || entry.type === 'Document') && !failedBefore.has(entry.key);
    };
    return failed
      .filter((entry) => isRelevant(entry) && isReportable(sites, entry))
      .slice(0, MAX_REPORTED)
      .map(summary);
  }
}
