// The header and the notices that the popup and the side panel share: the link, the pause and any problems.

import type { Finding, Panel } from '../shared/protocol';
import { type LinkState, PAUSED_BY_CANCEL, summarise, type View } from '../shared/ui-messages';
import { byId, type Child, draw, el, onSingleClick, setText, withCode } from './dom';
import { askOrAlert } from './worker-port';

export function drawStatus({ link, panel }: View): void {
  const { status, headline } = summarise(link, panel);
  document.body.dataset.status = status;
  setText('status', headline);
  draw('help', link, () => help(link));
  drawPauseNotice(panel);
  draw('problems', panel?.problems, () => panel?.problems.map(problemCard) ?? []);
  setText('pause', panel ? (panel.paused ? 'Resume' : 'Pause') : '');
  byId('pause').onclick = onSingleClick(() => askOrAlert({ command: { pause: !panel?.paused } }));
  byId('settings').onclick = () => chrome.runtime.openOptionsPage();
}

export function drawPauseNotice(panel: Panel | undefined): void {
  draw('paused', [panel?.paused, panel?.pausedByCancel], () => [
    panel?.paused &&
      el(
        'div',
        { className: 'card notice' },
        el('strong', {}, 'Pillion is paused'),
        el('p', {}, panel.pausedByCancel ? PAUSED_BY_CANCEL : 'No agent can do anything until you resume.'),
        el('button', { className: 'primary', onclick: () => askOrAlert({ command: { pause: false } }) }, 'Resume'),
      ),
  ]);
}

export function help({ phase, detail, paired }: LinkState): Child[] {
  const say = (text: string) => el('p', {}, ...withCode(text));
  if (phase === 'refused') return [say(detail ?? '')];
  if (phase === 'unreachable') {
    return [
      say(`This browser cannot reach the Pillion program.${detail ? ` It says: “${detail}”` : ''}`),
      say(
        "Run `pillion install` in a terminal, or `pillion doctor` if you have. If the browser is managed or sandboxed, run `pillion pair` and enter its code in the extension's popup.",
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

function problemCard({ check, message, fix = '' }: Finding): HTMLElement {
  return el(
    'article',
    { className: 'card problem', ariaLabel: `Problem: ${check}` },
    el('p', {}, el('strong', {}, `${check}: `), ...withCode(message)),
    el('p', { className: 'muted' }, ...withCode(fix)),
  );
}
