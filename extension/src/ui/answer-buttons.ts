// The buttons that answer a request. A yes must be meant: no click or key that was aimed elsewhere may give one.

import { type Approval, AskHandover } from '../shared/protocol';
import { el } from './dom';
import { attempt } from './worker-port';

const armingMs = 600;
const steering = ['Tab', 'Shift', 'Enter', ' '];
let disturbed = 0;

/** Call once in a page that shows answers. */
export function guardAgainstTyping(): void {
  const disturb = () => {
    disturbed = performance.now();
  };
  const guard = (event: KeyboardEvent) => {
    if (!steering.includes(event.key) || event.repeat) disturb();
    const onYes = event.target instanceof HTMLElement && 'yes' in event.target.dataset;
    if (onYes && event.key !== 'Tab' && performance.now() - disturbed < armingMs) event.preventDefault();
  };
  addEventListener('focus', disturb);
  addEventListener('keydown', guard, true);
  addEventListener('keyup', guard, true);
}

export function answerButtons(approval: Approval, offerAlways: boolean): HTMLElement {
  const button = (label: string, className: string, approve: boolean, always = false) => {
    const answer = { id: approval.id, approve, always, by: 'extension' };
    const made = el('button', { className, disabled: approve, onclick: () => attempt({ command: { answer } }) }, label);
    if (approve) {
      made.dataset.yes = '';
      setTimeout(() => made.removeAttribute('disabled'), armingMs);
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
