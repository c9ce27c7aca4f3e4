// The entry of a script's runtime: it makes the page, runs the script, and answers with its value or its failure.
import { CallError } from '../../sandbox/guest/host';
import './globals';
import { BrowserContext } from './context';
import { lineIn, type StepError } from './errors';
import type { Page } from './page';
import { actionsDone, type TabInfo } from './tab';

declare const bundleExports: { default?: unknown; meta?: unknown };

const NO_NETWORK = 'Scripts have no network of their own. Use page.goto, or page.waitForResponse.';
const IN_EVALUATE = 'It exists only inside page.evaluate and locator.evaluate.';
const NO_NODE = "Scripts have none of Node's modules. To upload a file, give its path to setInputFiles.";
const MISSING_GLOBALS: Record<string, string> = {
  fetch: NO_NETWORK,
  XMLHttpRequest: NO_NETWORK,
  document: IN_EVALUATE,
  window: IN_EVALUATE,
  require: NO_NODE,
  process: NO_NODE,
  Buffer: NO_NODE,
  Intl: 'Scripts have no locales, so format the value yourself.',
  expect: 'Use locator.waitFor, or compare the value and throw.',
};

function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return `It threw ${JSON.stringify(error) ?? String(error)}.`;
  if (error instanceof CallError || error.name === 'Error') return error.message;
  const missing = error instanceof ReferenceError ? /^\w+/.exec(error.message)?.[0] : undefined;
  return missing && Object.hasOwn(MISSING_GLOBALS, missing) ? `${error}. ${MISSING_GLOBALS[missing]}` : String(error);
}

function failureOf(error: unknown): object {
  const { line, locator } = (error instanceof Error ? error : {}) as Partial<StepError>;
  return {
    code: error instanceof CallError ? error.code : 'script',
    message: messageOf(error),
    line: line ?? (error instanceof Error ? lineIn(error) : undefined),
    locator,
  };
}

/** JSON would write a Map or a Set as {}, and refuse a BigInt. */
function plainly(_key: string, value: unknown): unknown {
  if (typeof value !== 'object') return typeof value === 'bigint' ? String(value) : value;
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Error) return String(value);
  return value instanceof Set ? [...value] : value;
}

type Script = (page: unknown) => unknown;

/** A function may ask for its page as a Playwright test does, with ({ page }). */
function callWithPage(script: Script, page: Page): unknown {
  return script(/^[\w\s]*\(\s*\{/.test(String(script)) ? { page, context: page.context() } : page);
}

async function run(tab: TabInfo, args?: object): Promise<string> {
  const page = new BrowserContext().pageFor(tab);
  let value: string | undefined;
  let error: object | undefined;
  try {
    const script = bundleExports.default;
    if (typeof script !== 'function') throw new Error('The code must be a function, as in async (page) => { … }.');
    const result = await (args ? script(page, args) : callWithPage(script as Script, page));
    value = JSON.stringify(typeof result === 'function' ? await callWithPage(result as Script, page) : result, plainly);
    // An action that was not awaited still belongs to this script.
    await actionsDone();
  } catch (thrown) {
    error = failureOf(thrown);
  }
  return JSON.stringify({ value, error, tab: page.context().finalTab() });
}

export function receive(request: string, answer: (ending: string) => void): void {
  const { tab, arguments: args, inspect } = JSON.parse(request);
  if (inspect) answer(JSON.stringify(bundleExports.meta ?? null));
  else run(tab, args ? JSON.parse(args) : undefined).then(answer);
}
