// Runs in the page's own world, for the length of one action. It counts the timers, requests and
// frames that descend from the input, and leaves alone whatever was already running.

export interface TrackerStatus {
  /** Work that has an end. */
  waiting: number;
  /** Work that repeats, and may never end. */
  repeating: number;
  finished: number;
  printed: boolean;
}

type Callable = (...args: unknown[]) => unknown;

/**
 * This function is sent to the page as text, so it can use nothing from outside itself.
 * In a document that is loading, all work counts.
 */
export function installTracker(channel: string, isLoad: boolean): void {
  if (isLoad && window !== top) return;
  dispatchEvent(new CustomEvent(channel, { detail: 'stop' }));
  const LONGEST_TIMER_MS = 1000;
  const LIFETIME_MS = isLoad ? 40_000 : 55_000;
  const INPUT =
    'pointermove pointerdown mousedown pointerup mouseup click dblclick auxclick contextmenu keydown keypress keyup beforeinput input change submit focusin dragstart dragover drop dragend pointerover mouseover';

  const [nativeSetTimeout, nativeClearTimeout] = [setTimeout.bind(window), clearTimeout.bind(window)];
  const nativePost = MessagePort.prototype.postMessage;
  const stop = new AbortController();
  const undo: (() => void)[] = [];
  const jobs = new Map<unknown, 'waiting' | 'repeating'>();
  const seen = new Set<string>();
  const responses = new WeakSet<object>();
  const marks = new MessageChannel();
  const afterMarks: (() => void)[] = [];
  let [isCaused, finished, printed, relays] = [isLoad, 0, false, 0];

  const finish = (job: unknown): void => {
    if (jobs.get(job) === 'waiting') finished++;
    jobs.delete(job);
  };
  const afterQueuedMessages = (then: () => void): void => {
    afterMarks.push(then);
    nativePost.call(marks.port2, 0);
  };
  marks.port1.onmessage = () => afterMarks.shift()?.();

  /** What runs from now to the end of this task, promise callbacks included, descends from the input. */
  const cause = (): void => {
    if (isCaused || stop.signal.aborted) return;
    isCaused = true;
    const end = (): void => {
      isCaused = relays > 0;
    };
    const { scheduler } = globalThis as { scheduler?: { postTask?(task: () => void, options: object): void } };
    if (scheduler?.postTask) scheduler.postTask(end, { priority: 'user-blocking' });
    else afterQueuedMessages(end);
  };
  const start = (job: unknown, identity: string, alwaysRepeats = false): void => {
    jobs.set(job, alwaysRepeats || (isLoad && seen.has(identity)) ? 'repeating' : 'waiting');
    if (isLoad) seen.add(identity);
  };
  const follow = <Result>(promise: Promise<Result>, identity: string): Promise<Result> => {
    const job = {};
    start(job, identity);
    // A new promise, so that a rejection which the page ignores still counts as unhandled.
    return promise.finally(() => {
      finish(job);
      cause();
    });
  };

  const wrap = (
    owner: object,
    name: string,
    around: (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown,
  ): void => {
    const original = Reflect.get(owner, name);
    if (typeof original !== 'function') return;
    // A proxy looks native, and passes calls on if the page keeps it.
    const proxy = new Proxy(original, {
      apply(target, self, args) {
        const call = (given: unknown[]): unknown => Reflect.apply(target, self, given);
        return stop.signal.aborted ? call(args) : around(call, args, self);
      },
    });
    Reflect.set(owner, name, proxy);
    undo.push(() => Reflect.get(owner, name) === proxy && Reflect.set(owner, name, original));
  };

  const wrapTimer = (name: string, cancel: string, family: string): void => {
    wrap(window, name, (call, [callback, ...rest]) => {
      const delay = family === 'timer' ? Number(rest[0]) || 0 : 0;
      if (!isCaused || typeof callback !== 'function' || delay > LONGEST_TIMER_MS) return call([callback, ...rest]);
      const isInterval = name === 'setInterval';
      const id = call([
        function (this: unknown, ...args: unknown[]): unknown {
          const wasCounted = jobs.has(family + id);
          finish(family + id);
          if (isInterval && wasCounted) jobs.set(family + id, 'repeating');
          cause();
          return (callback as Callable).apply(this, args);
        },
        ...rest,
      ]);
      const identity = isLoad ? Function.prototype.toString.call(callback).slice(0, 200) + delay : '';
      start(family + id, identity, family === 'frame' || (isInterval && isLoad));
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
      responses.has(self as object) ? follow(call(args) as Promise<unknown>, '') : call(args),
    );
  }
  // The worker sees these requests too, and knows their addresses. Here only their callbacks matter.
  wrap(XMLHttpRequest.prototype, 'send', (call, args, self) => {
    const request = self as XMLHttpRequest;
    if (!isCaused || isLoad) return call(args);
    for (const type of ['readystatechange', 'load', 'error'])
      request.addEventListener(type, cause, { capture: true, signal: stop.signal });
    request.addEventListener('loadend', () => finish(request), { once: true });
    const result = call(args);
    if (request.readyState !== XMLHttpRequest.DONE) start(request, '');
    return result;
  });
  // React schedules its renders and effects with messages to itself.
  wrap(MessagePort.prototype, 'postMessage', (call, args) => {
    const result = call(args);
    if (!isCaused || isLoad) return result;
    const job = {};
    start(job, '', true);
    relays++;
    afterQueuedMessages(() => {
      jobs.delete(job);
      isCaused = --relays > 0;
    });
    return result;
  });
  // The browser's print dialog would block the tab until the user came.
  wrap(window, 'print', () => {
    printed = true;
  });

  const listening = { capture: true, signal: stop.signal };
  for (const type of INPUT.split(' ')) addEventListener(type, (event) => event.isTrusted && cause(), listening);
  for (const type of ['scroll', 'hashchange', 'popstate']) addEventListener(type, cause, listening);

  const remove = (): void => {
    stop.abort();
    nativeClearTimeout(expiry);
    marks.port1.close();
    for (const step of undo) step();
  };
  const expiry = nativeSetTimeout(remove, LIFETIME_MS);
  addEventListener(
    channel,
    (event) => {
      const command = (event as CustomEvent).detail;
      if (command === 'start') cause();
      const waiting = [...jobs.values()].filter((kind) => kind === 'waiting').length;
      const detail = [waiting, jobs.size - waiting, finished, Number(printed)].join();
      dispatchEvent(new CustomEvent(`${channel}:answer`, { detail }));
      if (command === 'stop') remove();
    },
    listening,
  );
}
