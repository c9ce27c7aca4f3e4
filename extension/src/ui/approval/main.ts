// The approval window. It shows the oldest request, and closes when none is left.

import type { View } from '../../shared/ui-messages';
import { answerButtons, guardAgainstTyping } from '../answer-buttons';
import { describeApproval, screenshotOf } from '../approval-facts';
import { byId, draw, el } from '../dom';
import { drawPauseNotice } from '../status';
import { connectToWorker } from '../worker-port';
import { moveBesideBrowser } from './placement';

function show({ link, panel, hasDebuggingBar }: View): void {
  const approvals = panel?.approvals ?? [];
  const [approval] = approvals;
  if (!approval && (panel || link.phase === 'stopped')) window.close();
  byId('count').textContent = approvals.length > 1 ? `1 of ${approvals.length}` : '';
  byId('about-bar').hidden = !hasDebuggingBar || panel?.paused === true;
  drawPauseNotice(panel);
  draw('request', approval, () => {
    byId('alert').textContent = '';
    return approval ? [...describeApproval(approval, 'h1'), screenshotOf(approval)] : [el('p', {}, 'Connecting…')];
  });
  draw('answers', approval, () => [approval && answerButtons(approval, true)]);
}

guardAgainstTyping();
moveBesideBrowser().catch(() => {}); // No other window may be open.
connectToWorker('approval', show);
