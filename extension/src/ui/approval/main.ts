// The approval window. It shows the oldest request, and closes when none is left.

import { type Approval, AskHandover } from '../../shared/protocol';
import { siteOf, type View } from '../../shared/ui-messages';
import { answerButtons, guardAgainstTyping } from '../answer-buttons';
import { fact, whatWillHappen, whyItAsks } from '../approval-facts';
import { byId, type Child, draw, el } from '../dom';
import { ask, connectToWorker } from '../worker-port';

function show({ link, panel }: View): void {
  const approvals = panel?.approvals ?? [];
  const [approval] = approvals;
  if (!approval && (panel || link.phase === 'stopped')) window.close();
  byId('count').textContent = approvals.length > 1 ? `1 of ${approvals.length}` : '';
  draw('request', approval ?? null, () => (approval ? describe(approval) : [el('p', {}, 'Connecting…')]));
  draw('answers', approval ?? null, () => [approval && answerButtons(approval, true)]);
}

function describe(approval: Approval): Child[] {
  const handover = approval.kind === AskHandover;
  const expires = new Date(approval.expires).toLocaleTimeString([], { timeStyle: 'short' });
  byId('alert').textContent = '';
  return [
    el('p', { className: 'muted' }, `${approval.client} ${handover ? 'needs your help' : 'asks for approval'}`),
    el('h1', {}, approval.action),
    whatWillHappen(approval),
    el(
      'dl',
      {},
      ...fact('Site', el('strong', {}, siteOf(approval.url)), el('span', { className: 'address' }, approval.url)),
      ...(approval.reason ? fact('Why', ...whyItAsks(approval)) : []),
      ...fact('Until', expires),
    ),
    approval.detail && el('pre', { tabIndex: 0, ariaLabel: 'Details', role: 'group' }, approval.detail),
    approval.screenshot && screenshot(approval),
    handover && el('p', { className: 'muted' }, 'Do it in the tab that was brought forward, then press Done.'),
  ];
}

function screenshot(approval: Approval): HTMLElement {
  const image = el('img', { alt: 'The page, with the element outlined', className: 'screenshot' });
  const zoom = el('button', { className: 'zoom', title: 'Zoom', ariaPressed: 'false', hidden: true }, image);
  zoom.onclick = () => zoom.setAttribute('aria-pressed', String(zoom.ariaPressed !== 'true'));
  void ask({ command: { picture: approval.id } }).then(({ picture }) => {
    if (picture) image.src = `data:image/png;base64,${picture}`;
    zoom.hidden = !picture;
  });
  return zoom;
}

guardAgainstTyping();
connectToWorker('approval', show);
