// Runs the function of an evaluate call in the sandbox, on a read-only and masked view of a frame's DOM.
import { enter, leave } from './globals';
import { wrappers } from './objects';
import { Reader, type ViewLink } from './reader';
import { serialize } from './serialize';

export type { ViewLink };

export interface ViewScope {
  /** Written out, such as `getByRole("row").nth(2)`. */
  locator: string;
  /** What the function gets: the only match, an array of all matches, or nothing. */
  pass: 'one' | 'all' | 'none';
}

/** With `found` false, the locator matched nothing and the function did not run. */
export async function evaluateInView(
  link: ViewLink,
  { locator, pass }: ViewScope,
  run: (elements: unknown) => unknown,
): Promise<{ found: boolean; value?: unknown }> {
  const opened = await link.ask({ locator, all: pass === 'all' });
  const matches = opened.lists?.[0] ?? [];
  const reader = new Reader(link, opened, wrappers);
  enter(reader);
  try {
    if (matches.length === 0 && pass !== 'all') return { found: false };
    const elements = reader.objectsOf(matches);
    const result = run(pass === 'all' ? elements : pass === 'one' ? elements[0] : undefined);
    return { found: true, value: serialize(result instanceof Promise ? await result : result) };
  } finally {
    leave(reader);
    reader.close();
  }
}
