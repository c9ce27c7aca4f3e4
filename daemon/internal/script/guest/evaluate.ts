// Runs a script's page function on the read-only view of the DOM.
import { evaluateInView, type ViewLink } from './dom/view';
import { Written } from './locator-text';
import type { Tab, Timeout } from './tab';

export type PageFunction = string | ((...args: never[]) => unknown);
type ViewScope = Parameters<typeof evaluateInView>[1];

/** As in Playwright, text is an expression, which is called if its value is a function. */
function callable(run: PageFunction): (...args: unknown[]) => unknown {
  if (typeof run === 'function') return run as (...args: unknown[]) => unknown;
  return (...args) => {
    // biome-ignore lint/security/noGlobalEval: the text is the script's own, and runs in the same sandbox.
    const value = globalThis.eval(run);
    return typeof value === 'function' ? value(...args) : value;
  };
}

export async function evaluate(
  tab: Tab,
  scope: ViewScope,
  run: PageFunction,
  argument: unknown,
  options: Timeout = {},
): Promise<unknown> {
  const link: ViewLink = {
    ask: (request) => tab.read('view', request),
    askNow: (request) => tab.readNow('view', request),
  };
  // page.evaluate(element => …, handle) is the same as handle.evaluate(element => …).
  const isOnHandle = scope.pass === 'none' && argument instanceof Written;
  const target: ViewScope = isOnHandle ? { locator: argument.source, pass: 'one' } : scope;
  const call = (elements: unknown): unknown =>
    target.pass === 'none' ? callable(run)(argument) : callable(run)(elements, argument);
  const attempt = async () => {
    const answer = await evaluateInView(link, target, call);
    return answer.found ? answer : undefined;
  };
  return (await tab.until(attempt, target.locator, { ...options, locator: target.locator })).value;
}
