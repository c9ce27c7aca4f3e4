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

function replaceHandles(value: unknown, replace: (handle: Written) => unknown): unknown {
  if (value instanceof Written) return replace(value);
  if (Array.isArray(value)) return value.map((item) => replaceHandles(item, replace));
  if (typeof value !== 'object' || value?.constructor !== Object) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, replaceHandles(item, replace)]));
}

function handlesIn(value: unknown): Written[] {
  const handles: Written[] = [];
  replaceHandles(value, (handle) => handles.push(handle));
  return handles;
}

/** Stands for Playwright's handle on a plain value. */
export function valueHandle(value: unknown): object {
  return { jsonValue: async () => value, dispose: async () => undefined };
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
  const handles = handlesIn(argument);
  let target = scope;
  let call = (elements: unknown): unknown =>
    scope.pass === 'none' ? callable(run)(argument) : callable(run)(elements, argument);
  if (handles.length > 0 && scope.pass !== 'all') {
    // A view opens on one locator, so it is opened on the union of all the elements, which keeps the page's order.
    const sources = [...handles.map(({ source }) => source), ...(scope.pass === 'one' ? [scope.locator] : [])];
    const refsOf = async (locator: string, all = false) =>
      (await tab.locate({ locator, read: 'ref', all })).values ?? [];
    const union = sources.reduce((both, source) => `${both}.or(${source})`);
    const order = sources.length > 1 ? await refsOf(union, true) : undefined;
    const places = new Map<string, number>();
    for (const source of sources) places.set(source, order?.indexOf((await refsOf(source))[0]) ?? 0);
    target = { locator: union, pass: 'all' };
    call = (elements) => {
      const elementOf = (source: string): unknown => {
        const element = (elements as unknown[])[places.get(source) ?? -1];
        if (!element) throw new Error(`The element of ${source} is no longer on the page.`);
        return element;
      };
      const given = replaceHandles(argument, ({ source }) => elementOf(source));
      return scope.pass === 'none' ? callable(run)(given) : callable(run)(elementOf(scope.locator), given);
    };
  }
  const attempt = async () => {
    const answer = await evaluateInView(link, target, call);
    return answer.found ? answer : undefined;
  };
  return (await tab.until(attempt, target.locator, { ...options, locator: target.locator })).value;
}
