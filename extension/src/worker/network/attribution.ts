// Tells the requests that an action caused from those that the page makes anyway.
import type { Request } from '../../shared/protocol';
import type { CallContext } from '../tabs/call-context';
import { type LoggedRequest, summary } from './network-log';

const AWAITED = /^(XHR|Fetch|EventSource|Script|Stylesheet)$/;
const MAX_REPORTED = 5;

/** True unless the request comes from, or goes to, a site that the rules refuse. */
export function isReportable(ctx: CallContext, { url, from }: LoggedRequest): boolean {
  return ctx.allows(url) && (ctx.allows(from) || from.startsWith('about:'));
}

function hasFailed({ status = 0, failure }: LoggedRequest): boolean {
  return status >= 400 || (failure !== undefined && !/BLOCKED_BY_CLIENT/.test(failure));
}

export class RequestAttribution {
  private readonly first: number;

  constructor(
    private readonly ctx: CallContext,
    private readonly isNewPage: () => boolean,
  ) {
    this.first = ctx.tab.network.nextIndex;
  }

  private recent(): LoggedRequest[] {
    return this.ctx.tab.network.since(this.first).filter((exchange) => AWAITED.test(exchange.type ?? ''));
  }

  private background(): LoggedRequest[] {
    const { network } = this.ctx.tab;
    return network.since(network.documentStartIndex).filter((each) => each.isBackground && each.index < this.first);
  }

  /** The requests since the action began, less polls and, on a new page, streams. */
  caused(): LoggedRequest[] {
    const recent = this.recent();
    if (recent.length === 0) return recent;
    if (!this.isNewPage()) {
      const rounds = Map.groupBy(this.background(), (exchange) => exchange.key);
      return recent.filter((exchange) => (rounds.get(exchange.key)?.length ?? 0) < 2);
    }
    const firsts = new Map(recent.toReversed().map((exchange) => [exchange.url, exchange]));
    // What a page asks for as it loads shows which of its later requests are polls.
    for (const exchange of recent) exchange.isBackground = true;
    const { documentStartIndex } = this.ctx.tab.network;
    return recent.filter((each) => firsts.get(each.url) === each && !each.isStream && each.index >= documentStartIndex);
  }

  /** Names the requests that have not ended. The page may be waiting for one that looks like a poll. */
  open(isPageWaiting: boolean): string[] {
    const candidates = isPageWaiting && !this.isNewPage() ? this.recent() : this.caused();
    const open = candidates.filter((exchange) => exchange.endedAt === undefined && isReportable(this.ctx, exchange));
    const names = open.map(({ method, url, from }) => {
      const { origin, pathname } = new URL(url);
      return `${method} ${(from.startsWith(`${origin}/`) ? '' : origin) + pathname.slice(0, 120)}`;
    });
    return [...new Set(names)].slice(0, MAX_REPORTED);
  }

  failures(): Request[] {
    const isNewPage = this.isNewPage();
    const failed = this.ctx.tab.network.since(this.first).filter(hasFailed);
    const chronic = new Set(
      failed.length > 0
        ? this.background()
            .filter(hasFailed)
            .map(({ key }) => key)
        : [],
    );
    const isNews = (exchange: LoggedRequest): boolean => {
      const isData = exchange.type === 'XHR' || exchange.type === 'Fetch';
      // A page that has just loaded is no news about its advertisers' servers.
      if (isNewPage) return isData && URL.parse(exchange.url)?.origin === URL.parse(exchange.from)?.origin;
      return (isData || exchange.type === 'Document') && !chronic.has(exchange.key);
    };
    return failed
      .filter((exchange) => isNews(exchange) && isReportable(this.ctx, exchange))
      .slice(0, MAX_REPORTED)
      .map(summary);
  }
}
