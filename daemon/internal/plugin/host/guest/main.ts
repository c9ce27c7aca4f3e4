// The entry point for the daemon's requests.
import type { Values } from '../../../../plugins/pillion';
import { CallError, describe } from '../../../sandbox/guest/host';
import { type Handler, type Identity, makePlugin } from './api';
import { Invocation } from './invocation';

declare const bundleExports: { default?: unknown } | undefined;

interface Request {
  step: 'set-up' | 'handle' | 'abandon' | 'clean-up';
  id: number;
  handler: number;
  client: string;
  input: Values;
}

const handlers: Handler[] = [];
/** How to answer each request that is still open. */
const open = new Map<number, (answer: string) => void>();
let cleanUp: unknown;

async function setUp(identity: Identity) {
  const main = typeof bundleExports === 'function' ? bundleExports : bundleExports?.default;
  if (typeof main !== 'function') throw new Error('the main file must have: export default function (p) { … }');
  const declarations: object[] = [];
  let registering = true;
  cleanUp = await main(
    makePlugin(identity, (point, options, given, handler) => {
      if (!registering) throw new Error('register everything before the main function returns');
      if (typeof options !== 'object' || typeof given !== 'function') {
        throw new Error('give an object of options, and then a function');
      }
      declarations.push({ ...options, point });
      handlers.push(handler);
    }),
  );
  registering = false;
  return declarations;
}

async function perform({ step, id, handler, client, input }: Request): Promise<unknown> {
  switch (step) {
    case 'set-up':
      return setUp(input as Identity);
    case 'clean-up':
      return typeof cleanUp === 'function' ? void (await cleanUp()) : undefined;
    case 'abandon':
      return settle(input.id, '{}');
    case 'handle': {
      const invocation = new Invocation(id, client);
      const value = await handlers[handler]?.(input, invocation);
      await invocation.finish();
      return value;
    }
  }
}

function settle(id: number, answer: string) {
  open.get(id)?.(answer);
  open.delete(id);
}

export function receive(text: string, answer: (answer: string) => void) {
  const request: Request = JSON.parse(text);
  open.set(request.id, answer);
  perform(request)
    .then((value) => JSON.stringify({ value }))
    .catch((error) => {
      const { code, result } = error instanceof CallError ? error : { code: 'script', result: undefined };
      return JSON.stringify({ error: { code, message: describe(error) }, result });
    })
    .then((text) => settle(request.id, text));
}
