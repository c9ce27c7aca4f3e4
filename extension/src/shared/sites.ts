import type { SiteRules } from './protocol';

const LOOPBACK = /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|::1?|::ffff:7f.*)$/;

/** Applies the daemon's site rules to a URL or an origin. */
export function isAllowed(rules: SiteRules, address: string): boolean {
  const url = URL.parse(address.replace(/^blob:/, ''));
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return false;
  const host = url.hostname.replace(/^\[|\]$|\.+$/g, '');
  if (LOOPBACK.test(host) && url.port === String(rules.ownPort)) return false;
  const covers = (site: string): boolean => host === site || host.endsWith(`.${site}`);
  return !rules.deny?.some(covers) && (rules.allow ?? []).every((list) => list?.some(covers));
}
