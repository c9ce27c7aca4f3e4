// The buttons that answer a request. A yes must be meant: no click or key that was aimed elsewhere may give one.

import { type Approval, AskHandover } from '../shared/protocol';
import { el } from './dom';
import { askOrAlert } from './worker-port';

const ENABLE_DELAY_MS = 600;
const NAVIGATION_KEYS = ['Tab', 'Shift', 'Enter', ' '];
let lastDisturbedAt = 0;

/** Call once in a page that shows answers. */
export function guardAgainstTyping(): void {
  const disturb = () => {
    lastDisturbedAt = performance.now();
  };
  const guard = (event: KeyboardEvent) => {
    if (!NAVIGATION_KEYS.includes(event.key) || event.repeat) disturb();
    const onYes = event.target instanceof HTMLElement && 'yes' in event.target.dataset;
    if (onYes && event.key !== 'Tab' && performance.now() - lastDisturbedAt < ENABLE_DELAY_MS) event.preventDefault();
  };
  addEventListener('focus', disturb);
  addEventListener('keydown', guard, true);
  addEventListener('keyup', guard, true);
}

export function answerButtons(approval: Approval, offerAlways: boolean): HTMLElement {
  const button = (label: string, className: string, approve: boolean, always = false) => {
    const answer = { id: approval.id, approve, always, by: 'extension' };
    const made = el(
      'button',
      { className, disabled: approve, onclick: () => askOrAlert({ command: { answer } }) },
      label,
    );
    if (approve) {
      made.dataset.yes = '';
      setTimeout(() => made.removeAttribute('disabled'), ENABLE_DELAY_MS);
    }
    return made;
  };
  const handover = approval.kind === AskHandover;
  return el(
    'div',
    { className: 'answers' },
    button(handover ? 'Decline' : 'Deny', '', false),
    button(handover ? 'Done' : 'Approve once', 'primary', true),
    offerAlways && approval.always && button(approval.always, 'wide', true, true),
  );
}
