// The settings page.

import type { Settings } from '../../shared/protocol';
import type { View } from '../../shared/ui-messages';
import { byId, draw, el, setText, withCode } from '../dom';
import { help } from '../status';
import { alertOf, connectToWorker } from '../worker-port';
import { onSettings, refresh } from './daemon';
import { drawGrants } from './grants';
import { searchHistory } from './history';
import { drawPlugins } from './plugins';
import { drawRoutines } from './routines';
import { drawSecrets } from './secrets';
import { drawSites } from './sites';
import { drawValues } from './values';

let isConnected = false;
let lastNews = '';

function drawSettings(settings: Settings): void {
  const { file, locked, problems = [] } = settings;
  const notices = locked ? [locked, ...problems] : problems;
  draw('notices', notices, () => notices.map((text) => el('p', {}, ...withCode(text))));
  setText('file', file);
  for (const drawPart of [drawValues, drawSites, drawGrants, drawSecrets, drawRoutines, drawPlugins])
    drawPart(settings);
  for (const fields of document.querySelectorAll<HTMLFieldSetElement>('.changes')) fields.disabled = Boolean(locked);
  showSections(true);
  void searchHistory();
}

function showSections(isShown: boolean): void {
  const wasHidden = byId('sections').hidden;
  for (const part of document.querySelectorAll<HTMLElement>('nav, #sections')) part.hidden = !isShown;
  if (isShown && wasHidden) document.querySelector(':target')?.scrollIntoView();
}

function show({ link, panel }: View): void {
  isConnected = Boolean(panel);
  const isConnecting = !panel && /^connect/.test(link.phase);
  draw('help', [link, isConnecting], () => (isConnecting ? ['Connecting…'] : help(link)));
  if (!panel) {
    alertOf();
    draw('notices', [], () => []);
    showSections(false);
  }
  // An answer may have made a grant or saved a routine, and so may the end of a recording.
  const news = JSON.stringify([isConnected, panel?.approvals.length, panel?.recording?.result, panel?.paused]);
  if (news !== lastNews) refreshIfSeen();
  lastNews = news;
}

function refreshIfSeen(): void {
  if (isConnected && (!document.hidden || byId('sections').hidden)) void refresh();
}

onSettings(drawSettings);
// The files may have changed while the user was in an editor or a terminal.
addEventListener('focus', refreshIfSeen);
document.addEventListener('visibilitychange', refreshIfSeen);
connectToWorker('settings', show);
