// The waiting requests, as the popup and the side panel list them.

import type { Approval } from '../shared/protocol';
import { whoAsks } from '../shared/ui-messages';
import { answerButtons, delayYes } from './answer-buttons';
import { describeApproval, screenshotOf } from './approval-facts';
import { el, listOf } from './dom';
import { askOrAlert } from './worker-port';

/** Returns a function that shows these requests. A brief card leaves the screenshot and "always" to the window. */
export function approvalCards(list: HTMLElement, { isBrief }: { isBrief: boolean }): (approvals: Approval[]) => void {
  const review = () =>
    el('button', { className: 'link', onclick: () => askOrAlert({ review: true }) }, 'Review in a window');
  const show = listOf<Approval>(list, (approval) => ({
    element: el(
      'article',
      { className: 'card asking', ariaLabel: whoAsks(approval) },
      ...describeApproval(approval, 'h2'),
      isBrief ? review() : screenshotOf(approval),
      answerButtons(approval, !isBrief),
    ),
  }));
  let shown: Approval[] = [];
  return (approvals) => {
    show(approvals);
    // The next request moves up, perhaps to just under the pointer.
    if (shown.some(({ id }, index) => approvals[index]?.id !== id)) delayYes(list);
    shown = approvals;
  };
}
