// The Plugin object: it collects what the plugin registers, and turns the rest into requests.
import type { Encoding, FetchResponse, Hook, HookOptions, Plugin, Values } from '../../../../plugins/pillion';
import { log } from '../../../sandbox/guest/globals';
import { ask, askNow } from '../../../sandbox/guest/host';
import type { Invocation } from './invocation';

export type Identity = Pick<Plugin, 'name' | 'version' | 'config' | 'dependencies'>;
export type Handler = (input: Values, invocation: Invocation) => unknown;
export type Register = (point: string, options: object, given: unknown, handler: Handler) => void;

export function makePlugin(identity: Identity, register: Register): Plugin {
  return {
    ...identity,
    tool: (options, run) => register('tools', options, run, ({ args }, { context }) => run(args, context)),
    action: (options, run) =>
      register('actions', options, run, ({ element, args }, { context }) => run(element, args, context)),
    selector: (options, find) => register('selectors', options, find, ({ query }, { context }) => find(query, context)),
    middleware: (options, wrap) =>
      register('middleware', options, wrap, ({ call }, invocation) =>
        wrap(call, (changed = call) => invocation.next(changed), invocation.context),
      ),
    on(name: string, second: HookOptions | Hook, third?: Hook) {
      const [options, hook] = typeof second === 'function' ? [{}, second] : [second, third as Hook];
      register('hooks', { ...options, name, filter: patterns(options.filter) }, hook, hookHandler(hook));
    },
    transport: (options, serve) =>
      register('transports', options, serve, ({ request }, { context }) => serve(request, context)),
    storage: (options, save) =>
      register('storage', options, save, ({ trajectory }, { id }) =>
        save({
          ...trajectory,
          read: (path: string, encoding?: Encoding) => ask('trajectory.read', { within: id, path, encoding }),
        }),
      ),

    fetch: async (url, init) => toResponse(await ask('fetch', { ...init, url: String(url) })),
    secret: (name) => ask('secret', name),
    files: {
      read: (path, encoding) => ask('files.read', { path, encoding }),
      write: (path, content, encoding) => ask('files.write', { path, content, encoding }),
      list: (path) => ask('files.list', { path }),
    },
    store: {
      get: (key) => askNow('store.get', { key }),
      set: (key, value) => askNow('store.set', { key, value }),
      delete: (key) => askNow('store.set', { key }),
      keys: () => askNow('store.keys', {}),
    },
    log: Object.assign((...parts: unknown[]) => log.info(...parts), log),
    metrics: {
      increment: (name, value = 1) => askNow('metric', { name, value, add: true }),
      gauge: (name, value) => askNow('metric', { name, value }),
    },
  };
}

/** JSON would drop a function and empty a RegExp, and the hook would then hear everything. */
function patterns(filter: HookOptions['filter'] = {}) {
  if (typeof filter !== 'object')
    throw new Error('a filter is an object of regular expressions: { tool, url, client }');
  const text = (pattern: string | RegExp) => (pattern instanceof RegExp ? pattern.source : pattern);
  return Object.fromEntries(Object.entries(filter).map(([key, pattern]) => [key, text(pattern)]));
}

function hookHandler(hook: Hook): Handler {
  return async ({ event }, { context }) => {
    const verdict: { stop?: boolean; prevent?: string } = {};
    const stop = () => {
      verdict.stop = true;
    };
    const prevent = (reason?: string) => {
      if (event.name !== 'tool:before') throw new Error('only a tool:before hook can prevent a call');
      verdict.prevent = String(reason || 'it gave no reason');
    };
    await hook({ data: {}, ...event, stop, prevent }, context);
    return verdict;
  };
}

type Fetched = Pick<FetchResponse, 'status' | 'url' | 'headers'> & { text: string; base64: string };

function toResponse({ text, base64, ...head }: Fetched): FetchResponse {
  return {
    ...head,
    ok: head.status >= 200 && head.status < 300,
    text: async () => text,
    json: async () => JSON.parse(text),
    base64: async () => base64,
  };
}
