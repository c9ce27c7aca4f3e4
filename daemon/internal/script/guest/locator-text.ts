// A locator is its own source text, which the extension parses. So a step's target reads as the script wrote it.

/** Anything that stands for a locator inside another's arguments. */
export abstract class Written {
  abstract readonly source: string;
}

function literal(value: unknown): string {
  if (value instanceof Written) return value.source;
  if (value instanceof RegExp) return String(value);
  if (typeof value !== 'object' || value === null) return JSON.stringify(value) ?? 'undefined';
  const given = Object.entries(value).filter(([, option]) => option !== undefined && option !== null);
  return `{${given.map(([name, option]) => `${name}: ${literal(option)}`).join(', ')}}`;
}

export function chain(source: string, method: string, ...args: unknown[]): string {
  const written = args.map(literal);
  while (written.length > 0 && /^(undefined|\{\})$/.test(written.at(-1) ?? '')) written.pop();
  return `${source}${source && '.'}${method}(${written.join(', ')})`;
}
