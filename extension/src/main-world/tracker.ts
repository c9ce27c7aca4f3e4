// Runs in the page's own world. For the length of one action it counts the timers, requests and
// frames that descend from the input, and leaves alone whatever was already running. Between actions
// the page has its own functions back, and all that stays is one listener, until the tab is idle.

export interface TrackerStatus {
  /** Work that has an end. */
  waiting: number;
  /** Work that repeats, and may never end. */
  repeating: number;
  /** Timers that are too long to wait for, and may yet bring the action's result. */
  later: number;
  finished: number;
  printed: boolean;
  /** True if the tracker was there before the page's scripts, so that it also sees functions which they saved. */
  seesAll: boolean;
  /** True if the page watches sizes or visibility, and so may act on what a frame draws. */
  watchesLayout: boolean;
}

/** "cause" counts what follows as caused, for an action that sends no trusted event. */
export type TrackerCommand = 'arm' | 'cause' | 'status' | 'disarm' | 'remove';

type Callable = (...args: unknown[]) => unknown;
type Around = (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown;

/**
 * This function is sent to the page as text, so it can use nothing from outside itself.
 * It starts armed. In a document that is loading, all work counts.
 */
export function installTracker(channel: string, atLoad: boolean): void {
  if (atLoad && window !== top) return;
  dispatchEvent(new CustomEvent(channel, { detail: 'remove' }));
  const LONGEST_TIMER_MS = 1000;
  const LATEST_TIMER_MS = 5000;
  const ANSWER_MS = 500;
  const LIFETIME_MS = 55_000;
  const INPUT = `pointerover pointermove pointerdown pointerup mouseover mousedown mouseup click dblclick auxclick
    contextmenu keydown keypress keyup beforeinput input change submit focusin dragstart dragover drop dragend`;

  const [nativeSetTimeout, nativeClearTimeout] = [setTimeout.bind(window), clearTimeout.bind(window)];
  const nativePost = MessagePort.prototype.postMessage;
  const wrappers: [owner: object, name: string, around: Around][] = [];
  const proxies = new WeakMap<object, object>();
  const originals = new WeakMap<object, object>();
  const jobs = new Map<unknown, 'waiting' | 'repeating' | 'later'>();
  const seen = new Set<string>();
  const responses = new WeakSet<object>();
  /** The action that last gave work to each request, socket or worker. */
  const askedIn = new WeakMap<object, unknown>();
  /** The peers that did not answer the last message. */
  const silent = new WeakSet<object>();
  const marks = new MessageChannel();
  const afterMarks: (() => void)[] = [];
  /** Stands for the action in progress. */
  let armed: AbortController | undefined;
  let watchesLayout = false;
  let [isLoad, isCaused, finished, printed, relays, expiry] = [false, false, 0, false, 0, 0];

  const afterQueuedMessages = (then: () => void): void => {
    afterMarks.push(then);
    nativePost.call(marks.port2, 0);
  };
  marks.port1.onmessage = () => afterMarks.shift()?.();
  const endCause = (): void => {
    isCaused = isLoad || relays > 0;
  };
  /** What runs from now to the end of this task, promise callbacks included, descends from the input. */
  const cause = (): void => {
    if (isCaused || !armed) return;
    isCaused = true;
    const { scheduler } = globalThis as { scheduler?: { postTask?(task: () => void, options: object): void } };
    if (scheduler?.postTask) scheduler.postTask(endCause, { priority: 'user-blocking' });
    else afterQueuedMessages(endCause);
  };
  const start = (job: unknown, identity: string, alwaysRepeats = false): void => {
    jobs.set(job, alwaysRepeats || (isLoad && seen.has(identity)) ? 'repeating' : 'waiting');
    if (isLoad) seen.add(identity);
  };
  /** Work that outlived its own action is nobody's. */
  const finish = (job: unknown): boolean => {
    if (jobs.get(job) === 'waiting') finished++;
    if (jobs.has(job)) cause();
    return jobs.delete(job);
  };
  const follow = <Result>(promise: Promise<Result>, identity: string): Promise<Result> => {
    const job = {};
    start(job, identity);
    // A new promise, so that a rejection which the page ignores still counts as unhandled.
    return promise.finally(() => finish(job));
  };

  /** Follows work that reports by events. Their handlers descend from the input too. */
  const followEvents = (work: EventTarget, steps: string[], ends: string[]): void => {
    const listening = { capture: true, signal: armed?.signal };
    for (const type of steps) work.addEventListener(type, cause, listening);
    for (const type of ends) work.addEventListener(type, () => finish(work), listening);
    askedIn.set(work, armed);
    start(work, String(ends));
  };
  /** Many messages get no answer, so the wait is short, and is not repeated for a peer that kept silent. */
  const awaitAnswer = (peer: EventTarget): void => {
    const action = armed;
    if (askedIn.get(peer) === action) return;
    askedIn.set(peer, action);
    const hear = (): void => {
      silent.delete(peer);
      // More may follow, for as long as it keeps changing the page.
      if (finish(peer)) jobs.set(peer, 'repeating');
    };
    peer.addEventListener('message', hear, { signal: action?.signal });
    if (silent.has(peer)) return;
    silent.add(peer);
    start(peer, '');
    nativeSetTimeout(() => armed === action && jobs.get(peer) === 'waiting' && jobs.delete(peer), ANSWER_MS);
  };

  const wrap = (...wrapper: (typeof wrappers)[number]): number => wrappers.push(wrapper);
  const wrapTimer = (name: string, cancel: string, family: string): void => {
    wrap(window, name, (call, [callback, ...rest]) => {
      const delay = family === 'timer' ? Number(rest[0]) || 0 : 0;
      if (!isCaused || typeof callback !== 'function') return call([callback, ...rest]);
      const isInterval = name === 'setInterval';
      if (delay > LONGEST_TIMER_MS) {
        const id = call([callback, ...rest]);
        if (!isInterval && !isLoad && delay <= LATEST_TIMER_MS) jobs.set(family + id, 'later');
        return id;
      }
      const id = call([
        function (this: unknown, ...args: unknown[]): unknown {
          if (finish(family + id) && isInterval) jobs.set(family + id, 'repeating');
          return (callback as Callable).apply(this, args);
        },
        ...rest,
      ]);
      const identity = isLoad ? Function.prototype.toString.call(callback).slice(0, 200) + delay : '';
      start(family + id, identity, family !== 'timer' || (isInterval && isLoad));
      return id;
    });
    wrap(window, cancel, (call, args) => {
      jobs.delete(family + args[0]);
      return call(args);
    });
  };
  wrapTimer('setTimeout', 'clearTimeout', 'timer');
  wrapTimer('setInterval', 'clearInterval', 'timer');
  wrapTimer('requestAnimationFrame', 'cancelAnimationFrame', 'frame');
  wrapTimer('requestIdleCallback', 'cancelIdleCallback', 'idle');
  for (const { prototype } of [IntersectionObserver, ResizeObserver]) {
    wrap(prototype, 'observe', (call, args) => {
      watchesLayout = true;
      return call(args);
    });
  }

  wrap(window, 'fetch', (call, args) => {
    const promise = call(args) as Promise<Response>;
    if (!isCaused || (args[1] as RequestInit | undefined)?.keepalive) return promise;
    const address = args[0] instanceof Request ? args[0].url : String(args[0]);
    return follow(promise, address).then((response) => {
      if (!isLoad) responses.add(response);
      return response;
    });
  });
  for (const name of ['json', 'text', 'blob', 'arrayBuffer', 'formData']) {
    wrap(Response.prototype, name, (call, args, self) =>
      isCaused && responses.has(self as object) ? follow(call(args) as Promise<unknown>, '') : call(args),
    );
  }
  // The worker sees these requests too, and knows their addresses. Here only their callbacks matter.
  wrap(XMLHttpRequest.prototype, 'send', (call, args, self) => {
    const request = self as XMLHttpRequest;
    if (!isCaused || isLoad) return call(args);
    const result = call(args);
    if (request.readyState !== XMLHttpRequest.DONE)
      followEvents(request, ['readystatechange', 'load', 'error'], ['loadend']);
    return result;
  });
  /** Some of these classes exist only on secure pages. */
  const afterCalls = (owner: string, names: string, then: (result: unknown, self: EventTarget) => unknown): void => {
    const prototype = Reflect.get(window, owner)?.prototype;
    for (const name of prototype ? names.split(' ') : []) {
      wrap(prototype, name, (call, args, self) => {
        const result = call(args);
        return (isCaused && then(result, self as EventTarget)) || result;
      });
    }
  };
  const followResult = (result: unknown): unknown => follow(result as Promise<unknown>, 'promise');
  afterCalls('Clipboard', 'write writeText', followResult);
  afterCalls('Blob', 'text arrayBuffer', followResult);
  afterCalls('SubtleCrypto', 'digest encrypt decrypt sign importKey deriveKey deriveBits generateKey', followResult);
  afterCalls('FileReader', 'readAsText readAsDataURL readAsArrayBuffer', (_, reader) =>
    followEvents(reader, ['load', 'error'], ['loadend']),
  );
  afterCalls('IDBFactory', 'open', (request) =>
    followEvents(request as IDBRequest, ['upgradeneeded'], ['success', 'error', 'blocked']),
  );
  afterCalls('IDBDatabase', 'transaction', (transaction) =>
    followEvents(transaction as IDBTransaction, ['success', 'error'], ['complete', 'abort']),
  );
  // It connects in a later task. From then on the worker sees its request.
  wrap(window, 'EventSource', (call, args) => {
    const stream = call(args) as EventSource;
    if (isCaused && !isLoad) followEvents(stream, ['message'], ['open', 'error']);
    return stream;
  });
  afterCalls('WebSocket', 'send', (_, socket) => !isLoad && awaitAnswer(socket));
  afterCalls('Worker', 'postMessage', (_, worker) => !isLoad && awaitAnswer(worker));
  // React schedules its renders and effects with messages to itself.
  wrap(MessagePort.prototype, 'postMessage', (call, args) => {
    const result = call(args);
    if (!isCaused || isLoad) return result;
    const job = {};
    start(job, '', true);
    relays++;
    afterQueuedMessages(() => {
      relays--;
      jobs.delete(job);
      endCause();
    });
    return result;
  });
  // The browser's print dialog would block the tab until the user came.
  wrap(window, 'print', () => {
    printed = true;
  });

  /** A proxy looks native. If the page saves it, it passes calls on, and counts them again in later actions. */
  const proxyFor = (original: Callable, around: Around): object => {
    const apply = (target: Callable, self: unknown, args: unknown[]): unknown => {
      const call = (given: unknown[]): unknown => Reflect.apply(target, self, given);
      if (!armed) return call(args);
      // The page's own listener hears an answer before ours does.
      if (askedIn.get(window.event?.target ?? window) === armed) cause();
      return around(call, args, self);
    };
    const construct = (target: Callable, args: unknown[], kind: NewableFunction): object => {
      const call = (given: unknown[]): object => Reflect.construct(target, given, kind);
      return armed ? (around(call, args, undefined) as object) : call(args);
    };
    const proxy = proxies.get(original) ?? new Proxy(original, { apply, construct });
    proxies.set(original, proxy);
    originals.set(proxy, original);
    return proxy;
  };
  const disarm = (): void => {
    armed?.abort();
    [armed, isLoad, isCaused, printed] = [undefined, false, false, false];
    nativeClearTimeout(expiry);
    jobs.clear();
    seen.clear();
    for (const [owner, name] of wrappers) {
      const original = originals.get(Reflect.get(owner, name));
      if (original) Reflect.set(owner, name, original);
    }
  };
  const arm = (): void => {
    disarm();
    armed = new AbortController();
    expiry = nativeSetTimeout(disarm, LIFETIME_MS);
    for (const [owner, name, around] of wrappers) {
      const original = Reflect.get(owner, name);
      if (typeof original === 'function') Reflect.set(owner, name, proxyFor(original, around));
    }
    const listening = { capture: true, signal: armed.signal };
    for (const type of INPUT.split(/\s+/)) addEventListener(type, (event) => event.isTrusted && cause(), listening);
    for (const type of ['scroll', 'hashchange', 'popstate']) addEventListener(type, cause, listening);
  };

  const obey = (event: Event): void => {
    const command: TrackerCommand = (event as CustomEvent).detail;
    if (command === 'arm') arm();
    if (command === 'cause') cause();
    if (command === 'disarm' || command === 'remove') disarm();
    const count = (kind: string): number => [...jobs.values()].filter((each) => each === kind).length;
    const detail = [
      count('waiting'),
      count('repeating'),
      finished,
      Number(printed),
      Number(atLoad),
      Number(watchesLayout),
      count('later'),
    ].join();
    dispatchEvent(new CustomEvent(`${channel}:answer`, { detail }));
    if (command !== 'remove') return;
    removeEventListener(channel, obey);
    marks.port1.close();
  };
  addEventListener(channel, obey);
  arm();
  [isLoad, isCaused] = [atLoad, atLoad];
}
