// What the debugger does to a tab only while the agent acts, so that the user's own clicks there work as ever.
import { installTracker } from '../../main-world/tracker';
import { CHANNEL } from '../frames/call-page';
import { ignore } from '../signal';
import type { TabState } from '../tabs/tab-state';

/** Actions come in runs, and a file chooser may open a moment after its click. */
const LINGER_MS = 500;

interface Armed {
  script: Promise<{ identifier: string } | undefined>;
  timer?: ReturnType<typeof setTimeout>;
  /** Changes when the debugger attaches anew or a frame joins, either of which must be armed again. */
  key: string;
}

const armed = new WeakMap<TabState, Armed>();

function disarm(tab: TabState): void {
  const link = tab.debugger;
  link.postEverywhere('Page.setInterceptFileChooserDialog', { enabled: false });
  void armed.get(tab)?.script.then((script) => script && link.post('Page.removeScriptToEvaluateOnNewDocument', script));
  armed.delete(tab);
}

/** Holds back file choosers, and has the next document tracked from its first script on. */
export function arm(tab: TabState): void {
  const link = tab.debugger;
  const key = [link.attachments, ...link.children].join();
  const current = armed.get(tab);
  clearTimeout(current?.timer);
  if (current?.key === key) return;
  if (current?.key.split(',')[0] === String(link.attachments)) disarm(tab);
  armed.delete(tab);
  if (!link.isAttached) return;
  link.postEverywhere('Page.setInterceptFileChooserDialog', { enabled: true });
  const source = `(${installTracker})(${JSON.stringify(CHANNEL)}, true)`;
  armed.set(tab, {
    key,
    script: link.send<{ identifier: string }>('Page.addScriptToEvaluateOnNewDocument', { source }).catch(ignore),
  });
}

export function disarmSoon(tab: TabState): void {
  const current = armed.get(tab);
  if (current) current.timer = setTimeout(disarm, LINGER_MS, tab);
}
