// Lets the gate judge opening an address as it would judge a click on the page's link to it.
import type { Facts } from '../../shared/protocol';
import { factsOf } from './facts';

const MAX_LINKS = 4;

/** The facts about the links that lead to the address's path. The daemon compares the rest. */
export function linksTo(address: string): Facts[] {
  const wanted = URL.parse(address);
  if (!wanted) return [];
  const leadsThere = (link: HTMLAnchorElement | HTMLAreaElement): boolean =>
    link.pathname === wanted.pathname &&
    link.host === wanted.host &&
    [...new URLSearchParams(link.search)].every(([name, value]) => wanted.searchParams.has(name, value));
  const links = Iterator.from(document.links).filter(leadsThere).take(MAX_LINKS);
  return links.map((link) => factsOf(link)).toArray();
}
