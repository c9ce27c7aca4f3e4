// The welcome page: the steps to a first request, each ticked off when it is seen to be done.

import type { View } from '../../shared/ui-messages';
import { byId, type Child, draw, el, withCode } from '../dom';
import { askOrAlert, connectToWorker } from '../worker-port';

function drawStep(id: string, done: boolean, text: string, action?: Child): void {
  byId(id).closest('li')?.classList.toggle('done', done);
  draw(id, text, () => [el('p', {}, ...withCode(text)), action]);
}

function drawBrowser({ link, panel }: View): void {
  if (panel) {
    drawStep('browser', true, `Connected to the Pillion program, as the profile “${panel.profile}”.`);
  } else if (link.phase === 'stopped' && !link.paired) {
    const start = el('button', { onclick: () => askOrAlert({ start: true }) }, 'Start Pillion');
    drawStep('browser', false, 'The Pillion program is not running.', start);
  } else if (link.phase === 'connecting' || link.phase === 'connected') {
    drawStep('browser', false, 'Connecting…');
  } else {
    const advice = 'Run `pillion install` in a terminal. If you have, click Pillion’s icon to see what is wrong.';
    drawStep('browser', false, `This browser is not connected to the Pillion program. ${advice}`);
  }
}

function drawClients({ panel }: View): void {
  const names = [...new Set(panel?.clients.map(({ name }) => name))];
  const advice =
    'No client is connected yet. Quit yours completely and open it again, so that it finds Pillion. ' +
    '`pillion doctor` lists the clients that are set up.';
  drawStep('client', names.length > 0, names.length > 0 ? `Connected: ${names.join(', ')}.` : advice);
}

async function drawPin(): Promise<void> {
  const { isOnToolbar } = await chrome.action.getUserSettings();
  const how = isOnToolbar ? 'Pinned.' : 'Click the puzzle piece in the toolbar, then the pin beside Pillion.';
  drawStep('pin', isOnToolbar, `${how} The icon shows when an agent needs you, and has the Pause button.`);
}

byId('copy').onclick = async () => {
  byId('copied').textContent = await navigator.clipboard.writeText(byId('prompt').textContent).then(
    () => 'Copied. Paste it into your client.',
    () => 'The browser refused. Select the text and copy it.',
  );
};
// The event came with Chrome 130.
chrome.action.onUserSettingsChanged?.addListener(drawPin);
addEventListener('focus', drawPin);
void drawPin();
connectToWorker('welcome', (view) => {
  drawBrowser(view);
  drawClients(view);
});
