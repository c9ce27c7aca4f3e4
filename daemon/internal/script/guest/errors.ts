// Errors that say where in the script they arose, and what to use in place of a method that we lack.
import { CallError } from '../../sandbox/guest/host';

export interface StepError extends Error {
  line?: number;
  /** The locator that matched nothing. */
  locator?: string;
}

export function timeoutError(message: string, locator?: string): StepError {
  return Object.assign(new CallError(message, locator ? 'not_found' : 'timeout'), { name: 'TimeoutError', locator });
}

export function lineIn(error: Error): number | undefined {
  const line = /script\.ts:(\d+):/.exec(String(error.stack))?.[1];
  return line === undefined ? undefined : Number(line);
}

/** The line of the script's latest call to the API. */
export let currentLine = 0;

/** Once a method has awaited anything, the script's own frames are off the stack, so the line is noted on entry. */
function traced(method: (...args: unknown[]) => Promise<unknown>) {
  return function (this: unknown, ...args: unknown[]): Promise<unknown> {
    const line = lineIn(new Error());
    if (line === undefined) return method.apply(this, args);
    currentLine = line;
    return method.apply(this, args).catch((error: unknown) => {
      if (error instanceof Error) (error as StepError).line ??= lineIn(error) ?? line;
      throw error;
    });
  };
}

const READ_ONLY_VIEW =
  "use evaluate to read the DOM, or page.call('browser_evaluate', { function }), which asks the user";
const SECRET = "the user's cookies and storage are never shown";
const ADVICE: [RegExp, string][] = [
  [/^(evaluateHandle|addScriptTag|addStyleTag|addInitScript|expose.*|setContent|getProperties)$/, READ_ONLY_VIEW],
  [/^(cookies|addCookies|clearCookies|storageState|localStorage|sessionStorage)$/, SECRET],
  [/^(request|route.*|unroute.*|setExtraHTTPHeaders|setOffline)$/, 'use page.goto, or page.waitForResponse'],
  [/^dispatchEvent$/, 'use click, fill, press, or page.mouse'],
  [/^viewportSize$/, 'use page.evaluate(() => [innerWidth, innerHeight])'],
  [/^touchscreen$/, 'use page.mouse'],
  [/^(accessibility|_?snapshotForAI)$/, 'use ariaSnapshot'],
  [/^(saveAs|createReadStream)$/, 'use path, which says where the file is'],
  [/^addLocatorHandler$/, 'test the locator with isVisible, and click it'],
  [/^(browser|newCDPSession|newContext)$/, 'use page.context().newPage()'],
  [/^pause$/, "use page.call('browser_handover', { reason })"],
];

/** What the language itself looks for on any object. */
const PROBED = /^(then|toJSON|length|constructor|nodeType)$/;

function methodsOf(object: object | null): string[] {
  if (!object || object === lacking) return [];
  return [...Object.getOwnPropertyNames(object), ...methodsOf(Object.getPrototypeOf(object))];
}

/** The end of every API object's prototype chain, which is reached only for a member that the object lacks. */
const lacking = new Proxy(
  {},
  {
    get(target, name, object): unknown {
      if (typeof name === 'symbol' || name in target || PROBED.test(name)) return Reflect.get(target, name, object);
      const stem = name.slice(0, 3).toLowerCase();
      const near = methodsOf(Object.getPrototypeOf(object)).filter((own) => own.toLowerCase().includes(stem));
      const advice =
        ADVICE.find(([names]) => names.test(name))?.[1] ??
        (near.length > 0 ? `use ${near.slice(0, 6).join(', ')}` : 'page.call(tool, arguments) runs any other tool');
      const kind = object.constructor.name.replace(/^_?(\w)/, (_: string, first: string) => first.toLowerCase());
      throw new Error(`Pillion's scripts have no ${kind}.${name}: ${advice}.`);
    },
  },
);

/** Makes classes part of the API: their async methods note their line, and a member that they lack is an error. */
export function publish(...classes: { prototype: object }[]): void {
  for (const { prototype } of classes) {
    const members = prototype as Record<string, (...args: unknown[]) => Promise<unknown>>;
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(prototype))) {
      // The interpreter marks an async method in no other way.
      if (String(value).startsWith('async ')) members[name] = traced(value);
    }
    if (Object.getPrototypeOf(prototype) === Object.prototype) Object.setPrototypeOf(prototype, lacking);
  }
}
