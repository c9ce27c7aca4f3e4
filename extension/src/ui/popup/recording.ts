// The part of the popup that records a routine.
import type { Recording } from '../../shared/protocol';
import { byId, draw, withCode } from '../dom';
import { askOrAlert } from '../worker-port';

export function drawRecording(recording: Recording | undefined): void {
  const isRunning = recording !== undefined && !recording.result;
  const name = byId<HTMLInputElement>('routine-name');
  name.disabled = isRunning;
  if (isRunning) name.value = recording.name;
  byId('record').textContent = isRunning ? 'Stop' : 'Record';
  const progress = isRunning ? `Do the job in this tab, and then press Stop. Steps so far: ${recording.steps}.` : '';
  draw('recorded', recording ?? '', () => (recording ? withCode(recording.result ?? progress) : []));
  byId('recording').onsubmit = async (event) => {
    event.preventDefault();
    const [tab] = await chrome.tabs.query({ active: true, lastFocusedWindow: true, windowType: 'normal' });
    await askOrAlert({ command: { record: isRunning ? '' : name.value, tab: tab?.id } });
  };
}
