import { mask } from '../dom/masking/secrets';
import { type Item, textItem } from './describe';

/** The children of one item. Inline text joins into one line, and neighbouring folds into one. */
export class ItemList {
  private readonly items: Item[] = [];
  private open?: Item;

  addText(source: Node, text: string): void {
    if (!this.open) {
      this.open = textItem(source, '');
      this.items.push(this.open);
    }
    this.open.text += text;
  }

  addSpace(): void {
    if (this.open) this.open.text += ' ';
  }

  breakText(): void {
    if (this.open) this.open.text = mask(this.open.text).replace(/\s+/g, ' ').trim().toWellFormed();
    this.open = undefined;
  }

  push(item: Item): void {
    this.breakText();
    this.items.push(item);
  }

  fold(source: Node): void {
    const last = this.items.at(-1);
    if (last?.more) last.more++;
    else this.push({ ...textItem(source, ''), more: 1, ref: 'container' });
  }

  finish(): Item[] {
    this.breakText();
    return this.items;
  }
}
