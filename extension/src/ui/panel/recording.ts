// The part of the side panel that records a routine.

import type { Recording } from '../../shared/protocol';
import { frontTab } from '../clients';
import { byId, draw, setText, withCode } from '../dom';
import { askOrAlert } from '../worker-port';
import { announce } from './news';

export function drawRecording(recording: Recording | undefined): void {
  const isRunning = recording !== undefined && !recording.result;
  const name = byId<HTMLInputElement>('routine-name');
  name.readOnly = isRunning;
  if (isRunning) name.value = recording.name;
  setText('record', isRunning ? 'Stop recording' : 'Record');
  draw('recorded', recording, () => {
    if (recording?.result) announce(recording.result);
    return recording ? withCode(recording.result ?? `Do the job in the tab. Steps so far: ${recording.steps}.`) : [];
  });
  byId('recording').onsubmit = async (event) => {
    event.preventDefault();
    const tab = isRunning ? undefined : await frontTab();
    await askOrAlert({ command: { record: isRunning ? '' : name.value, tab: tab?.id } });
  };
}
