// The toolbar popup.

import type { Approval, Finding, PanelAction } from '../../shared/protocol';
import type { LinkState } from '../../shared/ui-messages';
import { siteOf, summarise, type View } from '../../shared/ui-messages';
import { answerButtons, guardAgainstTyping } from '../answer-buttons';
import { whatWillHappen, whyItAsks } from '../approval-facts';
import { byId, type Child, draw, el, withCode } from '../dom';
import { askOrAlert, connectToWorker } from '../worker-port';
import { drawClients } from './clients';
import { drawRecording } from './recording';

const profile = byId<HTMLInputElement>('profile');
const FAILURE_LABELS: Record<string, string> = {
  held: 'held',
  refused: 'refused',
  paused: 'paused',
  outcome_unknown: 'unknown',
};

function show(view: View): void {
  const { link, panel } = view;
  const { status, headline } = summarise(link, panel);
  document.body.dataset.status = status;
  draw('status', headline, () => [headline]);
  draw('help', link, () => help(link));
  byId('pairing').hidden = status !== 'away' || (link.phase === 'stopped' && !link.paired);
  for (const id of ['pause', 'naming', 'work']) byId(id).hidden = !panel;
  const approvals = panel?.approvals ?? [];
  draw('approvals', approvals, () => approvals.map(approvalCard));
  draw('problems', panel?.problems ?? [], () => panel?.problems.map(problemCard) ?? []);
  if (!panel) return;
  byId('pause').textContent = panel.paused ? 'Resume' : 'Pause';
  byId('pause').onclick = () => askOrAlert({ command: { pause: !panel.paused } });
  if (profile.defaultValue !== panel.profile) {
    profile.defaultValue = panel.profile ?? '';
    profile.value = profile.defaultValue;
  }
  draw('actions', panel.actions, () =>
    panel.actions.length > 0 ? panel.actions.map(actionRow) : [el('li', { className: 'muted' }, 'Nothing yet.')],
  );
  drawRecording(panel.recording);
  void drawClients(panel.clients, view.owners);
}

function help({ phase, detail, paired }: LinkState): Child[] {
  const say = (text: string) => el('p', {}, ...withCode(text));
  if (phase === 'refused') return [say(detail ?? '')];
  if (phase === 'unreachable') {
    return [
      say(`This browser cannot reach the Pillion program.${detail ? ` It says: “${detail}”` : ''}`),
      say(
        'Run `pillion install` in a terminal, or `pillion doctor` if you have. If the browser is managed or sandboxed, run `pillion pair` and enter its code here.',
      ),
    ];
  }
  if (phase !== 'stopped') return [];
  return [
    say(detail ?? 'Pillion is not running. It starts when an MCP client needs it.'),
    paired
      ? say('To start it now, run `pillion service start`.')
      : el('button', { className: 'primary', onclick: () => askOrAlert({ start: true }) }, 'Start Pillion'),
  ];
}

function approvalCard(approval: Approval): HTMLElement {
  return el(
    'article',
    { className: 'card asking', ariaLabel: `Request from ${approval.client}` },
    el('p', { className: 'muted' }, `${approval.client} on ${siteOf(approval.url)}`),
    el('h2', {}, approval.action),
    whatWillHappen(approval),
    approval.reason && el('div', {}, ...whyItAsks(approval)),
    approval.detail && el('pre', { tabIndex: 0, ariaLabel: 'Details', role: 'group' }, approval.detail),
    el('button', { className: 'link', onclick: () => askOrAlert({ review: true }) }, 'Review in a window'),
    answerButtons(approval, false),
  );
}

function problemCard({ check, message, fix = '' }: Finding): HTMLElement {
  return el(
    'article',
    { className: 'card problem', ariaLabel: `Problem: ${check}` },
    el('p', {}, el('strong', {}, `${check}: `), ...withCode(message)),
    el('p', { className: 'muted' }, ...withCode(fix)),
  );
}

function actionRow({ time, client, text, site, code }: PanelAction): HTMLElement {
  return el(
    'li',
    {},
    el('span', { className: 'what', title: text }, text),
    code && el('span', { className: 'flag' }, FAILURE_LABELS[code] ?? 'failed'),
    el('time', { dateTime: time }, new Date(time).toLocaleTimeString([], { timeStyle: 'short' })),
    el('span', { className: 'where' }, site ? `${client} on ${site}` : client),
  );
}

profile.onchange = async () => {
  const renamed = await askOrAlert({ command: { rename: profile.value } });
  profile.ariaInvalid = String(!renamed);
  byId('saved').textContent = renamed ? 'Saved' : '';
};
byId('pairing').onsubmit = (event) => {
  event.preventDefault();
  void askOrAlert({ pair: byId<HTMLInputElement>('code').value });
};
guardAgainstTyping();
connectToWorker('popup', show);
