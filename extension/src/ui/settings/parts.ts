// What the sections share: rows with buttons, and the question before a step that is hard to undo.

import { byId, type Child, draw, el, listOf, onSingleClick, setText } from '../dom';

export interface RowButton {
  text: string;
  press(): unknown;
}

export interface RowContent {
  /** Tells a screen reader which row a button belongs to. */
  name: string;
  text: Child[];
  buttons: RowButton[];
}

/** Returns a function that shows items in a list. A button keeps the focus while its row changes. */
export function rowsOf<Item extends { id: string }>(
  list: HTMLElement,
  describe: (item: Item) => RowContent,
): (items: Item[]) => void {
  return listOf<Item>(list, () => {
    const [about, controls] = [el('div', { className: 'about' }), el('div', { className: 'line' })];
    const showButtons = listOf<RowButton & { id: number; name: string }>(controls, () => {
      const button = el('button', { type: 'button', className: 'small' });
      return {
        element: button,
        update({ text, name, press }) {
          setText(button, text);
          button.ariaLabel = `${text}: ${name}`;
          button.onclick = onSingleClick(press);
        },
      };
    });
    return {
      element: el('li', {}, about, controls),
      update(item) {
        const { name, text, buttons } = describe(item);
        draw(about, item, () => text);
        showButtons(buttons.map((button, id) => ({ ...button, id, name })));
      },
    };
  });
}

export const note = (...text: Child[]): HTMLElement => el('p', { className: 'muted' }, ...text);

/** Asks in a dialog that starts with the focus on Cancel. */
export function confirmed(question: string, consequences: string[], yes: string): Promise<boolean> {
  const dialog = byId<HTMLDialogElement>('confirm');
  setText('question', question);
  draw('consequences', consequences, () => consequences.map((line) => el('li', {}, line)));
  setText('agree', yes);
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}

export function onSubmit(form: HTMLFormElement, submit: () => unknown): void {
  form.onsubmit = (event) => {
    event.preventDefault();
    submit();
  };
}
