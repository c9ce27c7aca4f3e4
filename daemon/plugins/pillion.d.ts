// The API of a Pillion plugin. Its main file exports one function, which receives a Plugin:
//
//   export default function (p: Plugin) { p.tool({ ... }, handler); }
//
// That function may be async, and may return a function that runs when the plugin is unloaded.

// biome-ignore lint/suspicious/noExplicitAny: a JSON Schema checks these values, and the author knows their type.
export type Values = Record<string, any>;
export type Schema = Record<string, unknown>;
export type Awaitable<T> = T | Promise<T>;

export interface Plugin<Config = Values> {
  readonly name: string;
  readonly version: string;
  /** The options from config.toml, checked against the manifest's schema and with its defaults. */
  readonly config: Config;
  /** The loaded version of each dependency. An optional one that is missing is left out. */
  readonly dependencies: Record<string, string>;

  /** Adds a tool. Its handler returns a Result, a string, or any JSON. */
  tool<Args = Values>(options: ToolOptions, run: (args: Args, ctx: Context) => unknown): void;
  /** Adds a tool that takes a `target`, and gets the element that it names. */
  action<Args = Values>(options: ToolOptions, run: (element: Element, args: Args, ctx: Context) => unknown): void;
  /** Gives "prefix:query" a meaning in any target. Return another target, or nothing for no match. */
  selector(options: SelectorOptions, find: (query: string, ctx: Context) => Awaitable<string | undefined>): void;
  /** Wraps calls. Needs `intercept:NAME`. */
  middleware(options: MiddlewareOptions, wrap: (call: Call, next: Next, ctx: Context) => unknown): void;
  /** Listens for an event. Needs `events:NAME`. */
  on(event: EventName, hook: Hook): void;
  on(event: EventName, options: HookOptions, hook: Hook): void;
  /** Answers HTTP requests under /plugins/PLUGIN/NAME. Needs `route`. */
  transport(options: Named, serve: (request: HttpRequest, ctx: Context) => Awaitable<HttpResponse>): void;
  /** Receives each finished trajectory. Needs `trajectories`. */
  storage(options: Named, save: (trajectory: Trajectory) => unknown): void;

  /** Needs `fetch:HOST` for the address and for each redirect. */
  fetch(url: string | URL, init?: FetchInit): Promise<FetchResponse>;
  /** Needs `secrets:NAME`. */
  secret(name: string): Promise<string>;
  /** Needs `files:read:DIR` or `files:write:DIR`. Paths are full, or start with ~/. */
  readonly files: {
    read(path: string, encoding?: Encoding): Promise<string>;
    write(path: string, content: string, encoding?: Encoding): Promise<void>;
    /** The names in a folder. Those of folders end in a slash. */
    list(path: string): Promise<string[]>;
  };
  /** JSON values that only this plugin sees. They outlast reloads and restarts. */
  readonly store: {
    get<T = unknown>(key: string): T | undefined;
    set(key: string, value: unknown): void;
    delete(key: string): void;
    keys(): string[];
  };
  /** Writes to `pillion logs`. */
  readonly log: Log & ((...parts: unknown[]) => void);
  /** Numbers for `pillion plugin list` and /metrics. They stay in the daemon's memory. */
  readonly metrics: {
    increment(name: string, by?: number): void;
    gauge(name: string, value: number): void;
  };
}

/** What a handler may do while it runs. */
export interface Context {
  /** The name of the client for which the handler runs. */
  readonly client: string;
  /** Calls a tool as that client. Needs `tools:NAME`. A failure throws a CallError. */
  call(tool: string, args?: Values): Promise<Result>;
  /** Runs a function in the page, with the target's element if one is named. Needs `page-script`. */
  // biome-ignore lint/suspicious/noExplicitAny: the element lives in the page, whose types are not loaded here.
  evaluate<T = unknown>(script: string | ((element: any) => Awaitable<T>), target?: string): Promise<T>;
  /** The tools that this plugin may call. */
  tools(): { name: string; description: string; inputSchema: Schema; readOnly: boolean }[];
}

export interface CallError extends Error {
  /** The kind of failure, such as "not_found", "refused" or "held". */
  code: string;
  /** The tool's reply. There is none when the plugin lacked the permission. */
  result?: Result;
}

export interface Named {
  name: string;
  /** In milliseconds. */
  timeout?: number;
}

export interface ToolOptions extends Named {
  description: string;
  inputSchema?: Schema;
  /** What the handler returns must fit this, or the call fails. */
  outputSchema?: Schema;
  /** A promise that is enforced: the tool can call only tools that change nothing. */
  readOnly?: boolean;
  /** Further attempts after a failure, up to 5. Needs readOnly. */
  retries?: number;
  /** Reuses a reply for `ttl` milliseconds, unless it came from calling other tools. Needs readOnly. */
  cache?: { ttl: number };
  /** At most `calls` in `per` milliseconds (a minute by default), for each client. */
  rateLimit?: { calls: number; per?: number };
}

export interface SelectorOptions {
  prefix: string;
  /** Of several strategies with one prefix, the highest is asked first. 50 by default. */
  priority?: number;
  timeout?: number;
}

export interface MiddlewareOptions extends Named {
  /** The highest is outermost. 50 by default. */
  priority?: number;
  /** Narrows the tools that it wraps. A name may end in *. */
  tools?: string[];
  /** Lets calls through when this middleware fails. By default they are refused. */
  optional?: boolean;
}

export interface Call {
  tool: string;
  arguments: Values;
}

/** Passes a call on. A tool that fails gives a Result with isError, and does not throw. */
export type Next = (call?: Call) => Promise<Result>;

export interface Result {
  text: string;
  isError?: boolean;
  /** PNG or JPEG, in base64. */
  images?: { mime: string; bytes: string }[];
  outcome?: Outcome;
}

/** The facts behind a reply. */
export interface Outcome extends Values {
  success?: boolean;
  url?: string;
  code?: string;
  warnings?: string[];
  element?: { role: string; name?: string; ref?: string };
  value?: string;
  changes?: string[];
  data?: unknown;
}

/** What the page says about an element. Use its ref as a target. */
export interface Element {
  ref: string;
  role: string;
  name?: string;
  tag: string;
  type?: string;
  /** The address of the frame that holds it. */
  url: string;
  href?: string;
  editable?: boolean;
  checked?: boolean;
}

export type EventName =
  | `server:${'start' | 'stop'}`
  | `session:${'created' | 'destroyed'}`
  | `tool:${'before' | 'after' | 'error'}`
  | `browser:${'launched' | 'crashed'}`
  | `page:${'load' | 'error'}`
  | `element:${'found' | 'not-found'}`
  | `network:${'request' | 'response'}`
  | `plugin:${'registered' | 'loaded' | 'unloaded' | 'error'}`;

export type Hook = (event: HookEvent, ctx: Context) => unknown;

export interface HookOptions {
  /** The highest runs first. 50 by default. */
  priority?: number;
  /** Regular expressions, in any letter case, that must all match. */
  filter?: Partial<Record<'tool' | 'url' | 'client', string | RegExp>>;
  timeout?: number;
  /** For tool:before: lets the call through when this hook fails. By default it is refused. */
  optional?: boolean;
}

export interface HookEvent {
  name: EventName;
  /** Milliseconds since 1970. */
  time: number;
  client?: string;
  url?: string;
  call?: Call;
  /** Without its images. */
  result?: Result;
  data: Values;
  /** Keeps this event from the hooks that come later. */
  stop(): void;
  /** For tool:before: refuses the call. */
  prevent(reason?: string): void;
}

export interface HttpRequest {
  method: string;
  /** What follows /plugins/PLUGIN/NAME, such as "/" or "/browser_click". */
  path: string;
  query: Record<string, string>;
  /** By lower-case name, without Authorization and Cookie. */
  headers: Record<string, string>;
  body: string;
}

export interface HttpResponse {
  status?: number;
  contentType?: string;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
}

export interface Trajectory {
  id: string;
  /** What result.json holds. */
  result: Values;
  /** The names of the trajectory's files. */
  files: string[];
  read(file: string, encoding?: Encoding): Promise<string>;
}

export type Encoding = 'utf8' | 'base64';

export interface FetchInit {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** How `body` is written. */
  encoding?: Encoding;
}

export interface FetchResponse {
  ok: boolean;
  status: number;
  /** The address after redirects. */
  url: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  text(): Promise<string>;
  json<T = Values>(): Promise<T>;
  base64(): Promise<string>;
}

export type Log = Record<'debug' | 'info' | 'warn' | 'error', (...parts: unknown[]) => void>;

// Besides the language itself, a plugin has only these.
declare global {
  const console: Log & { log(...parts: unknown[]): void };
  function setTimeout(run: (...args: never[]) => unknown, milliseconds?: number): number;
  function setInterval(run: () => unknown, milliseconds?: number): number;
  function clearTimeout(id?: number): void;
  function clearInterval(id?: number): void;

  class URLSearchParams {
    constructor(init?: string | Record<string, string>);
    get(name: string): string | null;
    getAll(name: string): string[];
    has(name: string): boolean;
    append(name: string, value: string): void;
    set(name: string, value: string): void;
    delete(name: string): void;
    [Symbol.iterator](): Iterator<[string, string]>;
  }

  class URL {
    constructor(address: string | URL, base?: string | URL);
    readonly href: string;
    readonly origin: string;
    readonly protocol: string;
    readonly host: string;
    readonly hostname: string;
    readonly port: string;
    readonly search: string;
    readonly searchParams: URLSearchParams;
    pathname: string;
    hash: string;
  }
}
