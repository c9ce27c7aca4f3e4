// A field for recipients or tags turns what is typed into a chip beside it, and empties itself.
import { isLargerThan, renderedText, selfAndAncestors } from '../../dom/flat-tree';

export class Chips {
  private readonly group?: Element;
  private readonly before: string;

  /** Looks at the field's surroundings before the typing. */
  constructor(private readonly field: Element) {
    const around = selfAndAncestors(field).drop(1).take(4).toArray();
    this.group = around.findLast((each) => !isLargerThan(each, 300));
    this.before = this.group ? renderedText(this.group) : '';
  }

  /** True if the text left the field for a chip. The field may keep the end of it, which is no chip yet. */
  took(text: string, value: string): boolean {
    const { group, field, before } = this;
    if (!group || !text.trim().endsWith(value.trim())) return false;
    const now = renderedText(group);
    const count = (within: string, word: string): number => within.toLowerCase().split(word).length;
    const words = text
      .slice(0, text.trimEnd().length - value.trim().length)
      .toLowerCase()
      .match(/[\p{L}\p{N}]{2,}/gu);
    // A chip may show a contact's name in place of the address, so one word is enough. A complaint repeats words too.
    const isShown = words?.some((word) => count(now, word) > count(before, word)) ?? false;
    return isShown && field.getAttribute('aria-invalid') !== 'true';
  }
}
