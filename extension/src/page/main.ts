// The page script's entry. It is injected into the isolated world of a frame when the agent first needs it.
import type { Error as Failure, SiteRules } from '../shared/protocol';
import { messageOf, Refusal } from '../shared/refusal';
import { isAllowed } from '../shared/sites';
import { setChooser } from './actions/files';
import { sendNewTabsTo } from './actions/new-tabs';
import { channel } from './actions/tracker-channel';
import { api, type PageApi, stopWatching } from './api';
import { markListener } from './dom/clickable';
import { otherNumbersIn } from './dom/masking/card-numbers';
import { learnRecoveryCodes } from './dom/masking/recovery-codes';
import {
  announce,
  learnBeforeMasking,
  learnPasswords,
  listenForMasking,
  secrets,
  sensitivityOf,
} from './dom/masking/secrets';
import { observe, queryObserved } from './dom/mutations';
import { acceptNodesOfOtherFrames } from './dom/realms';
import { inheritedOrigin } from './targets/facts';
import { elementOf, knowsRef, type RefRange, setRefRange } from './targets/refs';

export interface PageCall {
  name: keyof PageApi;
  args: unknown;
  channel: string;
  sites: SiteRules;
  refRange?: RefRange;
  /** What sensitive fields have held, perhaps on other pages. */
  typedSecrets?: string[];
  /** A call that a blocked page gets round to after this time is dropped: its caller has been told that it failed. */
  deadline: number;
}

export interface PageAnswer {
  value?: unknown;
  error?: Failure;
  /** The first ref number that is still free. */
  next?: number;
}

export interface PageScript {
  stopWatching(): void;
  /** When this frame last had a real key or button press, from Date.now(). The worker knows whether it was the agent's. */
  lastInputOn: number;
  /** These are for the debugger, which can hand over nodes. */
  element(ref: string): Element | undefined;
  setChooser(input: HTMLInputElement): void;
  markListener(node: Node): void;
}

declare global {
  var pillionPage: PageScript | undefined;
}

/** Checked here, on the document itself, so that no navigation can slip between the check and the read. */
function requireAllowedSite(sites: SiteRules): void {
  const own = /^(https?|blob):/.test(location.protocol) ? location.href : inheritedOrigin();
  const around = [...location.ancestorOrigins].filter((origin) => origin !== 'null');
  if (![own, ...around].every((address) => isAllowed(sites, address))) {
    throw new Refusal('refused', "The user's site rules do not allow this page. Open another address.");
  }
}

async function answer(call: PageCall): Promise<PageAnswer> {
  const { name, args, sites, refRange, deadline } = call;
  try {
    if (Date.now() > deadline) throw new Refusal('timeout', 'The page was too busy to answer in time.');
    channel.name = call.channel;
    requireAllowedSite(sites);
    observe(document);
    for (const secret of call.typedSecrets ?? []) secrets.add(secret);
    if (refRange) {
      setRefRange(refRange);
      learnPasswords(queryObserved);
    }
    const value = await (api[name] as (args: unknown) => unknown)(args);
    const otherNumbers = otherNumbersIn(JSON.stringify(value) ?? '');
    if (otherNumbers.length > 0) announce({ otherNumbers });
    return { value, next: refRange?.next };
  } catch (error) {
    const code = error instanceof Refusal ? error.code : 'internal';
    const message =
      error instanceof Refusal ? error.message : `Pillion's page script failed in ${name}: ${messageOf(error)}`;
    return { error: { code, message }, next: refRange?.next };
  }
}

function serve(port: chrome.runtime.Port): void {
  let isOpen = true;
  const stopListening = listenForMasking((masking) => port.postMessage({ masking }));
  sendNewTabsTo((newTab) => port.postMessage({ newTab }));
  port.onDisconnect.addListener(() => {
    isOpen = false;
    stopListening();
  });
  port.onMessage.addListener(async ({ id, call }: { id: number; call: PageCall }) => {
    const reply = { id, answer: await answer(call) };
    if (isOpen) port.postMessage(reply);
  });
}

/** The user may fill in a password and leave the page between two calls. */
function learnFromUser({ type, target }: Event): void {
  if (type === 'change' && target instanceof HTMLInputElement) sensitivityOf(target);
  else learnPasswords((selector) => [...document.querySelectorAll(selector)]);
}

// An element with that id would also show up as this global.
if (typeof globalThis.pillionPage?.stopWatching !== 'function') {
  acceptNodesOfOtherFrames();
  learnBeforeMasking(learnRecoveryCodes);
  chrome.runtime.onConnect.addListener(serve);
  for (const type of ['change', 'submit']) addEventListener(type, learnFromUser, { capture: true, passive: true });
  globalThis.pillionPage = {
    stopWatching,
    element: (ref) => (knowsRef(ref) ? elementOf(ref) : undefined),
    setChooser,
    markListener,
    lastInputOn: 0,
  };
  const noteInput = (event: Event): void => {
    if (event.isTrusted && globalThis.pillionPage) globalThis.pillionPage.lastInputOn = Date.now();
  };
  for (const type of ['pointerdown', 'keydown']) addEventListener(type, noteInput, { capture: true, passive: true });
}
