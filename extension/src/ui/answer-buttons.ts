// The Approve and Deny buttons. They can appear while the user is clicking or typing elsewhere, and such stray
// input must never approve anything.

import { type Answer, type Approval, AskHandover, AWhileSeconds } from '../shared/protocol';
import { el } from './dom';
import { askOrAlert } from './worker-port';

const ENABLE_DELAY_MS = 600;
const NAVIGATION_KEYS = ['Tab', 'Shift', 'Enter', ' '];
let lastDisturbedAt = 0;

/** Ignores keys on an Approve button just after the window got focus or the user typed. Call it once in a page. */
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

/** Disables the Approve buttons in a part of the page for a moment. */
export function delayYes(part: HTMLElement): void {
  for (const button of part.querySelectorAll('[data-yes]')) {
    button.setAttribute('disabled', '');
    setTimeout(() => button.removeAttribute('disabled'), ENABLE_DELAY_MS);
  }
}

export function answerButtons(approval: Approval, offerAlways: boolean): HTMLElement {
  const button = (label: string, className: string, approve: boolean, lasts: Partial<Answer> = {}) => {
    const answer = { ...lasts, id: approval.id, approve, by: 'extension' };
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
  const { handoverTab } = approval;
  return el(
    'div',
    { className: 'answers' },
    handoverTab !== undefined &&
      el('button', { className: 'wide', onclick: () => askOrAlert({ goTo: handoverTab }) }, 'Go to the tab'),
    button(handover ? 'Decline' : 'Deny', '', false),
    button(handover ? 'Done' : 'Approve once', 'primary', true),
    approval.allows &&
      button(`For the next 10 minutes, allow ${approval.allows}`, 'wide', true, { forSeconds: AWhileSeconds }),
    offerAlways && approval.always && button(approval.always, 'wide', true, { always: true }),
  );
}
