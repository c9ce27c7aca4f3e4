// Runs in the page's main world. During one action it wraps timers, fetch and similar functions, to count the
// asynchronous work that the input caused. Work that was already running is not counted. Between actions the
// page has its original functions back, and only one event listener stays, until the tab is idle.

export interface TrackerStatus {
  /** Unfinished work that will end, such as a timeout or a fetch. */
  waiting: number;
  /** Work that repeats, and may never end. */
  repeating: number;
  /** Timers that are too long to wait for, and may yet bring the action's result. */
  later: number;
  /** Slow timers that a page set once it had loaded. Most are housekeeping, such as an editor's. */
  deferred: number;
  /** Timers that have set themselves again. They may be counting down to a result, or may never end. */
  looping: number;
  /** WebSockets that a loading page has opened, over which its content may come. */
  sockets: number;
  /** The time until any of the repeating or deferred work can next run. */
  idleMs: number;
  finished: number;
  printed: boolean;
  /** True if the tracker ran before the page's scripts, so that it also sees calls through references which they saved. */
  seesAll: boolean;
  /** True if the page uses a ResizeObserver or an IntersectionObserver, and so may react to the next rendered frame. */
  watchesLayout: boolean;
  /** Open requests for which the browser asks the user. */
  passkeyPrompts: number;
  permissionPrompts: number;
}

/**
 * 'arm' starts tracking an action, and 'disarm' stops. 'cause' treats the current task as caused by the input,
 * for an action that sends no trusted event.
 */
export type TrackerCommand = 'arm' | 'cause' | 'status' | 'disarm' | 'remove';

type Callable = (...args: unknown[]) => unknown;
type Around = (call: (args: unknown[]) => unknown, args: unknown[], self: unknown) => unknown;

/**
 * This function is sent to the page as text, so it can use nothing from outside itself.
 * It starts tracking at once. With atLoad, all of the loading document's work counts as caused.
 */
export function installTracker(channel: string, atLoad: boolean): void {
  if (atLoad && window !== top) return;
  dispatchEvent(new CustomEvent(channel, { detail: 'remove' }));
  const BRIEF_TIMER_MS = 200;
  const LONGEST_TIMER_MS = 1000;
  const LATEST_TIMER_MS = 5000;
  const ANSWER_MS = 500;
  const PROMPT_MS = 300;
  const LIFETIME_MS = 55_000;
  const INPUT = `pointerover pointermove pointerdown pointerup mouseover mousedown mouseup click dblclick auxclick
    contextmenu keydown keypress keyup beforeinput input change submit focusin dragstart dragover drop dragend`;

  const [nativeSetTimeout, nativeClearTimeout] = [setTimeout.bind(window), clearTimeout.bind(window)];
  const nativePost = MessagePort.prototype.postMessage;
  const wrappers: [owner: object, name: string, around: Around][] = [];
  const proxies = new WeakMap<object, object>();
  const originals = new WeakMap<object, object>();
  const jobs = new Map<unknown, 'waiting' | 'repeating' | 'later' | 'deferred' | 'looping' | 'socket'>();
  /** When each timer will next fire. */
  const dueAt = new Map<unknown, number>();
  /** These outlast their action. */
  const prompts = new Map<object, 'passkey' | 'permission'>();
  const seenDuringLoad = new Set<string>();
  const responses = new WeakSet<object>();
  /** For each request, socket or worker, the action that last used it. */
  const lastUsedIn = new WeakMap<object, unknown>();
  /** The peers that did not answer the last message. */
  const silentPeers = new WeakSet<object>();
  const markerChannel = new MessageChannel();
  const markerCallbacks: (() => void)[] = [];
  /** Identifies the action in progress. Aborting it removes that action's listeners. */
  let currentAction: AbortController | undefined;
  let watchesLayout = false;
  /** The timeout whose callback is running. */
  let firing: { callback: unknown; delay: number } | undefined;
  let [isLoad, isCaused, finished, printed, pendingMessages, expiry] = [false, false, 0, false, 0, 0];

  const afterQueuedMessages = (then: () => void): void => {
    markerCallbacks.push(then);
    nativePost.call(markerChannel.port2, 0);
  };
  markerChannel.port1.onmessage = () => markerCallbacks.shift()?.();
  const endCause = (): void => {
    isCaused = isLoad || pendingMessages > 0;
  };
  /** Treats what runs from now to the end of this task, promise callbacks included, as caused by the input. */
  const cause = (): void => {
    if (isCaused || !currentAction) return;
    isCaused = true;
    const { scheduler } = globalThis as { scheduler?: { postTask?(task: () => void, options: object): void } };
    if (scheduler?.postTask) scheduler.postTask(endCause, { priority: 'user-blocking' });
    else afterQueuedMessages(endCause);
  };
  const start = (job: unknown, identity: string, alwaysRepeats = false): void => {
    jobs.set(job, alwaysRepeats || (isLoad && seenDuringLoad.has(identity)) ? 'repeating' : 'waiting');
    if (isLoad) seenDuringLoad.add(identity);
  };
  /** Returns false for work that an earlier action started, whose callbacks do not count as caused. */
  const finish = (job: unknown): boolean => {
    if (jobs.get(job) === 'waiting' || jobs.get(job) === 'deferred') finished++;
    if (jobs.has(job)) cause();
    return jobs.delete(job);
  };
  const follow = <Result>(promise: Promise<Result>, identity: string): Promise<Result> => {
    const job = {};
    start(job, identity);
    // A new promise, so that a rejection which the page ignores still counts as unhandled.
    return promise.finally(() => finish(job));
  };

  /** Follows work that reports by events. Their handlers count as caused by the input too. */
  const followEvents = (work: EventTarget, steps: string[], ends: string[]): void => {
    const listening = { capture: true, signal: currentAction?.signal };
    for (const type of steps) work.addEventListener(type, cause, listening);
    for (const type of ends) work.addEventListener(type, () => finish(work), listening);
    lastUsedIn.set(work, currentAction);
    start(work, String(ends));
  };
  /** Many messages get no answer, so the wait is short, and is not repeated for a peer that kept silent. */
  const awaitAnswer = (peer: EventTarget): void => {
    const action = currentAction;
    if (lastUsedIn.get(peer) === action) return;
    lastUsedIn.set(peer, action);
    const onMessage = (): void => {
      silentPeers.delete(peer);
      // More messages may follow, and are waited for as long as they keep changing the page.
      if (finish(peer)) jobs.set(peer, 'repeating');
    };
    peer.addEventListener('message', onMessage, { signal: action?.signal });
    if (silentPeers.has(peer)) return;
    silentPeers.add(peer);
    start(peer, '');
    nativeSetTimeout(() => currentAction === action && jobs.get(peer) === 'waiting' && jobs.delete(peer), ANSWER_MS);
  };

  const sourceOf = (callback: unknown): string =>
    typeof callback === 'function' ? Function.prototype.toString.call(callback).slice(0, 200) : '';
  const hasLoaded = (): boolean =>
    Boolean((performance.getEntriesByType('navigation')[0] as PerformanceNavigationTiming | undefined)?.loadEventEnd);

  const wrap = (...wrapper: (typeof wrappers)[number]): number => wrappers.push(wrapper);
  const wrapTimer = (name: string, cancel: string, family: string): void => {
    wrap(window, name, (call, [callback, ...rest]) => {
      const delay = family === 'timer' ? Number(rest[0]) || 0 : 0;
      if (!isCaused) return call([callback, ...rest]);
      const [isTimeout, isInterval] = [name === 'setTimeout', name === 'setInterval'];
      if (delay > LONGEST_TIMER_MS) {
        const id = call([callback, ...rest]);
        if (!isInterval && !isLoad && delay <= LATEST_TIMER_MS) jobs.set(family + id, 'later');
        return id;
      }
      const noteRun = (): void => {
        if (!finish(family + id) || !isInterval) return;
        jobs.set(family + id, 'repeating');
        dueAt.set(family + id, performance.now() + delay);
      };
      function noted(this: unknown, ...args: unknown[]): unknown {
        noteRun();
        firing = isTimeout ? { callback, delay } : undefined;
        try {
          return (callback as Callable).apply(this, args);
        } finally {
          firing = undefined;
        }
      }
      // Older pages give a timer its code as text. That cannot be wrapped, so a second timer runs just after it.
      const isText = typeof callback !== 'function';
      const id = call([isText ? callback : noted, ...rest]);
      if (isText) nativeSetTimeout(noteRun, delay);
      dueAt.set(family + id, performance.now() + delay);
      start(family + id, isLoad ? sourceOf(callback) + delay : '', family !== 'timer' || (isInterval && isLoad));
      if (isLoad && delay > BRIEF_TIMER_MS && jobs.get(family + id) === 'waiting' && hasLoaded())
        jobs.set(family + id, 'deferred');
      if (!isLoad && isTimeout && firing?.delay === delay && sourceOf(firing.callback) === sourceOf(callback))
        jobs.set(family + id, 'looping');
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
  // The extension's worker sees these requests too, and knows their addresses. Here only their callbacks matter.
  wrap(XMLHttpRequest.prototype, 'send', (call, args, self) => {
    const request = self as XMLHttpRequest;
    if (!isCaused || isLoad) return call(args);
    const result = call(args);
    if (request.readyState !== XMLHttpRequest.DONE)
      followEvents(request, ['readystatechange', 'load', 'error'], ['loadend']);
    return result;
  });
  /** Wraps methods of a class, if it exists: some do only on secure pages. */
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
  const tellCopied = (detail: string): boolean => dispatchEvent(new CustomEvent(`${channel}:copied`, { detail }));
  const textOfItems = async ([item]: ClipboardItem[]): Promise<string> =>
    item?.types.includes('text/plain') ? (await item.getType('text/plain')).text() : `(${item?.types})`;
  for (const name of window.Clipboard ? ['write', 'writeText'] : []) {
    wrap(Clipboard.prototype, name, (call, args) => {
      const writing = call(args) as Promise<void>;
      if (isLoad) return writing;
      const told = writing.then(async () => {
        tellCopied(name === 'write' ? await textOfItems(args[0] as ClipboardItem[]).catch(() => '') : String(args[0]));
      });
      return isCaused ? followResult(told) : told;
    });
  }

  /** A request that the browser settles by itself ends within a moment. One that stays open is waiting for the user. */
  const watchPrompt = (kind: 'passkey' | 'permission', answer: Promise<unknown>, permission?: string): void => {
    const job = {};
    let isOpen = true;
    if (isCaused) start(job, '');
    const close = (): void => {
      isOpen = false;
      prompts.delete(job);
      finish(job);
    };
    answer.then(close, close);
    nativeSetTimeout(async () => {
      const asked = permission && navigator.permissions.query({ name: permission as PermissionName });
      const state = asked
        ? await asked.then(
            (status) => status.state,
            () => 'prompt',
          )
        : 'prompt';
      if (!isOpen || state !== 'prompt') return;
      prompts.set(job, kind);
      jobs.delete(job);
    }, PROMPT_MS);
  };
  const wrapPrompts = (
    owner: object | undefined,
    names: string,
    watch: (answer: Promise<unknown>, options: Record<string, unknown>) => void,
  ): void => {
    for (const name of owner ? names.split(' ') : []) {
      wrap(owner as object, name, (call, args) => {
        const answer = call(args) as Promise<unknown>;
        watch(answer, Object(args[0]));
        // A new promise, so that a rejection which the page ignores still counts as unhandled.
        return answer.then((value) => value);
      });
    }
  };
  const prototypeOf = (name: string): object | undefined => Reflect.get(window, name)?.prototype;
  wrapPrompts(prototypeOf('CredentialsContainer'), 'get create', (answer, { publicKey, mediation }) => {
    // A conditional request only offers passkeys among a field's suggestions.
    if (publicKey && mediation !== 'conditional') watchPrompt('passkey', answer);
  });
  wrapPrompts(prototypeOf('MediaDevices'), 'getUserMedia', (answer, { video }) =>
    watchPrompt('permission', answer, video ? 'camera' : 'microphone'),
  );
  const PERMISSIONS: [owner: object | undefined, methods: string, permission?: string][] = [
    [window.Notification, 'requestPermission', 'notifications'],
    [prototypeOf('PushManager'), 'subscribe', 'notifications'],
    [prototypeOf('Clipboard'), 'read readText', 'clipboard-read'],
    [prototypeOf('Navigator'), 'requestMIDIAccess', 'midi'],
    [prototypeOf('MediaDevices'), 'getDisplayMedia'],
    [prototypeOf('Serial'), 'requestPort'],
    ...['USB', 'HID', 'Bluetooth'].map((name): [object | undefined, string] => [prototypeOf(name), 'requestDevice']),
  ];
  // A page that asks as it loads seldom needs the answer.
  for (const [owner, names, permission] of PERMISSIONS)
    wrapPrompts(owner, names, (answer) => !isLoad && watchPrompt('permission', answer, permission));
  for (const name of window.Geolocation ? ['getCurrentPosition', 'watchPosition'] : []) {
    wrap(Geolocation.prototype, name, (call, args) => {
      const [onFound, onError, ...rest] = args;
      if (isLoad || typeof onFound !== 'function') return call(args);
      const { promise, resolve } = Promise.withResolvers<void>();
      const after = (callback: unknown) => (result: unknown) => {
        resolve();
        if (typeof callback === 'function') callback(result);
      };
      watchPrompt('permission', promise, 'geolocation');
      return call([after(onFound), after(onError), ...rest]);
    });
  }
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
  // An EventSource connects in a later task. From then on the extension's worker sees its request.
  wrap(window, 'EventSource', (call, args) => {
    const stream = call(args) as EventSource;
    if (isCaused && !isLoad) followEvents(stream, ['message'], ['open', 'error']);
    return stream;
  });
  wrap(window, 'WebSocket', (call, args) => {
    const socket = call(args) as WebSocket;
    if (!isLoad) return socket;
    jobs.set(socket, 'socket');
    socket.addEventListener('close', () => jobs.delete(socket), { signal: currentAction?.signal });
    return socket;
  });
  afterCalls('WebSocket', 'send', (_, socket) => !isLoad && awaitAnswer(socket));
  afterCalls('Worker', 'postMessage', (_, worker) => !isLoad && awaitAnswer(worker));
  // React schedules its renders and effects with messages to itself.
  wrap(MessagePort.prototype, 'postMessage', (call, args) => {
    const result = call(args);
    if (!isCaused || isLoad) return result;
    const job = {};
    start(job, '', true);
    pendingMessages++;
    afterQueuedMessages(() => {
      pendingMessages--;
      jobs.delete(job);
      endCause();
    });
    return result;
  });
  // The page script cancels this event if it has the tab opened in the background.
  const mayOpen = (source: EventTarget, detail?: string): boolean =>
    source.dispatchEvent(new CustomEvent(`${channel}:open`, { cancelable: true, detail }));
  wrap(HTMLFormElement.prototype, 'submit', (call, args, self) =>
    self instanceof HTMLFormElement && !mayOpen(self) ? undefined : call(args),
  );
  wrap(window, 'open', (call, args) => {
    const [url = '', target, features = ''] = args.map((arg) => String(arg ?? ''));
    const isDetachedTab = /^(_blank)?$/i.test(target ?? '') && /^([\s,]*no(opener|referrer))+\s*$/i.test(features);
    return url && isDetachedTab && !mayOpen(window, JSON.stringify([url, features])) ? null : call(args);
  });
  // The browser's print dialog would block the tab until the user came.
  wrap(window, 'print', () => {
    printed = true;
  });

  /** A Proxy still looks like a native function. One that the page saves keeps working, and counts in later actions. */
  const proxyFor = (original: Callable, around: Around): object => {
    const apply = (target: Callable, self: unknown, args: unknown[]): unknown => {
      const call = (given: unknown[]): unknown => Reflect.apply(target, self, given);
      if (!currentAction) return call(args);
      // The page's listener for a response runs before ours, so the cause is noted here.
      if (lastUsedIn.get(window.event?.target ?? window) === currentAction) cause();
      return around(call, args, self);
    };
    const construct = (target: Callable, args: unknown[], kind: NewableFunction): object => {
      const call = (given: unknown[]): object => Reflect.construct(target, given, kind);
      return currentAction ? (around(call, args, undefined) as object) : call(args);
    };
    const proxy = proxies.get(original) ?? new Proxy(original, { apply, construct });
    proxies.set(original, proxy);
    originals.set(proxy, original);
    return proxy;
  };
  const disarm = (): void => {
    currentAction?.abort();
    [currentAction, isLoad, isCaused, printed] = [undefined, false, false, false];
    nativeClearTimeout(expiry);
    jobs.clear();
    dueAt.clear();
    seenDuringLoad.clear();
    for (const [owner, name] of wrappers) {
      const original = originals.get(Reflect.get(owner, name));
      if (original) Reflect.set(owner, name, original);
    }
  };
  const arm = (): void => {
    disarm();
    currentAction = new AbortController();
    expiry = nativeSetTimeout(disarm, LIFETIME_MS);
    for (const [owner, name, around] of wrappers) {
      const original = Reflect.get(owner, name);
      if (typeof original === 'function') Reflect.set(owner, name, proxyFor(original, around));
    }
    const listening = { capture: true, signal: currentAction.signal };
    for (const type of INPUT.split(/\s+/)) addEventListener(type, (event) => event.isTrusted && cause(), listening);
    for (const type of ['scroll', 'hashchange', 'popstate']) addEventListener(type, cause, listening);
  };

  const onCommand = (event: Event): void => {
    const command: TrackerCommand = (event as CustomEvent).detail;
    if (command === 'arm') arm();
    if (command === 'cause') cause();
    if (command === 'disarm' || command === 'remove') disarm();
    const count = (kind: string): number =>
      [...jobs.values(), ...prompts.values()].filter((each) => each === kind).length;
    const nextDue = [...jobs]
      .filter(([, kind]) => kind === 'repeating' || kind === 'deferred')
      .reduce((soonest, [job]) => Math.min(soonest, dueAt.get(job) ?? 0), Infinity);
    const detail: TrackerStatus = {
      waiting: count('waiting'),
      repeating: count('repeating'),
      later: count('later'),
      deferred: count('deferred'),
      looping: count('looping'),
      sockets: count('socket'),
      idleMs: Math.max(0, nextDue - performance.now()),
      finished,
      printed,
      seesAll: atLoad,
      watchesLayout,
      passkeyPrompts: count('passkey'),
      permissionPrompts: count('permission'),
    };
    dispatchEvent(new CustomEvent(`${channel}:answer`, { detail }));
    if (command !== 'remove') return;
    removeEventListener(channel, onCommand);
    markerChannel.port1.close();
  };
  addEventListener(channel, onCommand);
  arm();
  [isLoad, isCaused] = [atLoad, atLoad];
}
