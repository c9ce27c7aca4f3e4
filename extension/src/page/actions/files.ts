// Files are built in the page from bytes, so the extension needs no access to file URLs.
import type { Action, Point, File as Upload } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { elementAt } from '../dom/flat-tree';
import { describeElement } from '../targets/refs';
import { dispatchChange } from './fields';
import { channel } from './tracker-channel';

let chooser: HTMLInputElement | undefined;

export function isFileInput(element: Element): element is HTMLInputElement {
  return element instanceof HTMLInputElement && element.type === 'file';
}

export function setChooser(input: HTMLInputElement | undefined): void {
  chooser = input;
}

/** The input whose file chooser is open. A script may have made it, and never put it in the page. */
export function openChooser(): HTMLInputElement | undefined {
  return chooser;
}

function transferOf(files: Upload[] = []): DataTransfer {
  const transfer = new DataTransfer();
  for (const { name, mime, bytes } of files) {
    const binary = atob(bytes ?? '');
    const content = new Uint8Array(binary.length);
    for (let index = 0; index < binary.length; index++) content[index] = binary.charCodeAt(index);
    transfer.items.add(new File([content], name, { type: mime }));
  }
  return transfer;
}

export function checkUpload(input: Element, files: Upload[]): void {
  if (!isFileInput(input))
    throw new Refusal(
      'bad_argument',
      `${describeElement(input)} is no file input. Click it first, or use browser_drop.`,
    );
  if (files.some((file) => file.path) && !input.webkitdirectory) {
    throw new Refusal('bad_argument', `${describeElement(input)} takes files, not a folder. Name each file.`);
  }
  if (files.length > 1 && !input.multiple && !input.webkitdirectory) {
    throw new Refusal(
      'bad_argument',
      `${describeElement(input)} takes one file, and got ${files.length}. Send them one at a time.`,
    );
  }
}

/** With no files, this cancels the input's chooser if that is open, and otherwise clears the input. */
export function upload(input: HTMLInputElement, files: Upload[]): void {
  const isChoosing = chooser === input;
  chooser = undefined;
  if (files.length === 0 && isChoosing) {
    input.dispatchEvent(new Event('cancel', { bubbles: true }));
    return;
  }
  const dataTransfer = transferOf(files);
  input.files = dataTransfer.files;
  if (files.some((file) => file.path)) {
    // A File cannot be made with a path, so the main world adds it, where the page will look.
    dataTransfer.setData('text/plain', JSON.stringify(files.map((file) => file.path ?? '')));
    dispatchEvent(new DragEvent(`${channel.name}:paths`, { dataTransfer }));
  }
  dispatchChange(input);
}

export function drop(element: Element, point: Point, action: Action): void {
  const dataTransfer = transferOf(action.files);
  for (const [type, text] of Object.entries(action.data ?? {})) dataTransfer.setData(type, text);
  const target = elementAt(point.x, point.y) ?? element;
  const init = { dataTransfer, clientX: point.x, clientY: point.y, bubbles: true, cancelable: true, composed: true };
  const isAccepted = (type: string): boolean => !target.dispatchEvent(new DragEvent(type, init));
  isAccepted('dragenter');
  if (isAccepted('dragover')) {
    isAccepted('drop');
    return;
  }
  isAccepted('dragleave');
  throw new Refusal(
    'not_reached',
    `${describeElement(element)} does not accept drops. Target the drop zone, or use browser_file_upload.`,
  );
}
