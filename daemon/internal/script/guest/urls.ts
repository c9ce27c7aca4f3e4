// The ways in which a script names an address to wait for.

export type UrlPattern = string | RegExp | ((url: never) => unknown);

const GLOB_PARTS: Record<string, string> = { '**/': '(?:.*/)?', '**': '.*', '*': '[^/]*' };

function globToRegExp(glob: string): RegExp {
  const literal = (text: string): string => text.replace(/[^\w]/g, '\\$&');
  const source = glob.replace(/\*\*\/?|\*|\{([^}]*)\}|[^*]/g, (part, choices?: string) =>
    choices === undefined ? (GLOB_PARTS[part] ?? literal(part)) : `(?:${choices.split(',').map(literal).join('|')})`,
  );
  // An address with no path has gained a slash.
  return new RegExp(`^${source}${/^\w+:\/\/[^/]+$/.test(glob) ? '/?' : ''}$`);
}

export function matchesUrl(pattern: UrlPattern | undefined, url: string): boolean {
  if (pattern === undefined || pattern === url) return true;
  if (typeof pattern === 'function') return Boolean(pattern(new URL(url) as never));
  return url.search(typeof pattern === 'string' ? globToRegExp(pattern) : pattern) >= 0;
}
