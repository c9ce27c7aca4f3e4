import type { SiteRules } from './protocol';

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:7f.*)$/;

/** Applies the daemon's site rules to a URL or an origin. */
export function isAllowed(rules: SiteRules, address: string): boolean {
  const url = URL.parse(address.replace(/^blob:/, ''));
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return false;
  const host = hostOf(url);
  if (LOOPBACK.test(host) && url.port === String(rules.ownPort)) return false;
  return !covers(rules.deny, host) && (rules.allow ?? []).every((list) => covers(list, host));
}

/** True if an address is on one of the sites, or on a subdomain of one. */
export function isUnder(sites: string[], address: string): boolean {
  const url = URL.parse(address);
  return url !== null && covers(sites, hostOf(url));
}

function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$|\.+$/g, '');
}

function covers(sites: string[] | undefined, host: string): boolean {
  return sites?.some((site) => host === site || host.endsWith(`.${site}`)) ?? false;
}
