// Tells the requests that an action caused from those that the page makes anyway.
import type { Request } from '../../shared/protocol';
import type { Job } from '../tabs/call-context';
import { type Exchange, summary } from './network-log';

const AWAITED = /^(XHR|Fetch|EventSource|Script|Stylesheet)$/;
const MOST_TOLD = 5;

/** True unless the request comes from, or goes to, a site that the rules refuse. */
export function mayTell(job: Job, { url, from }: Exchange): boolean {
  return job.allows(url) && (job.allows(from) || from.startsWith('about:'));
}

function hasFailed({ status = 0, failure }: Exchange): boolean {
  return status >= 400 || (failure !== undefined && !/BLOCKED_BY_CLIENT/.test(failure));
}

export class Traffic {
  private readonly first: number;

  constructor(
    private readonly job: Job,
    private readonly isNewPage: () => boolean,
  ) {
    this.first = job.session.network.nextIndex;
  }

  private recent(): Exchange[] {
    return this.job.session.network.since(this.first).filter((exchange) => AWAITED.test(exchange.type ?? ''));
  }

  private background(): Exchange[] {
    const { network } = this.job.session;
    return network.since(network.documentStart).filter((each) => each.isBackground && each.index < this.first);
  }

  /** The requests since the action began, less polls and, on a new page, streams. */
  caused(): Exchange[] {
    const recent = this.recent();
    if (recent.length === 0) return recent;
    if (!this.isNewPage()) {
      const rounds = Map.groupBy(this.background(), (exchange) => exchange.key);
      return recent.filter((exchange) => (rounds.get(exchange.key)?.length ?? 0) < 2);
    }
    const firsts = new Map(recent.toReversed().map((exchange) => [exchange.url, exchange]));
    // What a page asks for as it loads shows which of its later requests are polls.
    for (const exchange of recent) exchange.isBackground = true;
    const { documentStart } = this.job.session.network;
    return recent.filter((each) => firsts.get(each.url) === each && !each.isStream && each.index >= documentStart);
  }

  /** Names the requests that have not ended. The page may be waiting for one that looks like a poll. */
  open(isPageWaiting: boolean): string[] {
    const candidates = isPageWaiting && !this.isNewPage() ? this.recent() : this.caused();
    const open = candidates.filter((exchange) => exchange.endedAt === undefined && mayTell(this.job, exchange));
    const names = open.map(({ method, url, from }) => {
      const { origin, pathname } = new URL(url);
      return `${method} ${(from.startsWith(`${origin}/`) ? '' : origin) + pathname.slice(0, 120)}`;
    });
    return [...new Set(names)].slice(0, MOST_TOLD);
  }

  failures(): Request[] {
    const isNewPage = this.isNewPage();
    const failed = this.job.session.network.since(this.first).filter(hasFailed);
    const chronic = new Set(
      failed.length > 0
        ? this.background()
            .filter(hasFailed)
            .map(({ key }) => key)
        : [],
    );
    const isNews = (exchange: Exchange): boolean => {
      const isData = exchange.type === 'XHR' || exchange.type === 'Fetch';
      // A page that has just loaded is no news about its advertisers' servers.
      if (isNewPage) return isData && URL.parse(exchange.url)?.origin === URL.parse(exchange.from)?.origin;
      return (isData || exchange.type === 'Document') && !chronic.has(exchange.key);
    };
    return failed
      .filter((exchange) => isNews(exchange) && mayTell(this.job, exchange))
      .slice(0, MOST_TOLD)
      .map(summary);
  }
}
