// Finds the rows of small boxes in which a page takes one code or card number.
import { labelsOf, referenced, selfAndAncestors, textBefore } from '../flat-tree';

const TEXT_INPUTS = 'input:not([type=hidden],[type=checkbox],[type=radio],[type=submit],[type=button])';
const MAX_BOX_CHARS = 6;
const MAX_BOX_WIDTH = 90;
/** More fields than this in one container make a table or a puzzle. */
const MAX_FIELDS = 24;
const OTHER_PURPOSE = /month|year|exp|zip|postal|cv[vc]|csc|quantity|qty|\b(mm|yy+)\b/i;

function isBox(field: Element): field is HTMLInputElement {
  if (!(field instanceof HTMLInputElement) || !/^(text|tel|number|password)$/.test(field.type)) return false;
  if (field.value.length > MAX_BOX_CHARS || field.maxLength > MAX_BOX_CHARS) return false;
  if (OTHER_PURPOSE.test(`${field.name} ${field.id} ${field.placeholder} ${field.ariaLabel}`)) return false;
  return field.maxLength > 0 || (field.offsetWidth > 0 && field.offsetWidth <= MAX_BOX_WIDTH);
}

/** The run of boxes that this field is one of, in order. Text between two boxes ends the run. */
export function splitBoxesOf(field: Element): HTMLInputElement[] | undefined {
  if (!isBox(field)) return undefined;
  let run = [field];
  for (const around of selfAndAncestors(field).drop(1).take(4)) {
    if (around.childElementCount > MAX_FIELDS * 3) break;
    const fields = [...around.querySelectorAll(TEXT_INPUTS)];
    if (fields.length > MAX_FIELDS || !fields.includes(field)) break;
    const continues = (at: number): boolean => {
      const [before, box] = [fields[at - 1], fields[at]];
      if (!before || !box || !isBox(before) || !isBox(box)) return false;
      const between = textBefore(box);
      return !/\p{L}/u.test(between) || /digit|character|\d/i.test(between);
    };
    let first = fields.indexOf(field);
    let last = first;
    while (continues(first)) first--;
    while (continues(last + 1)) last++;
    run = fields.slice(first, last + 1) as HTMLInputElement[];
    if (run.length < fields.length) break;
  }
  return run.length > 1 ? run : undefined;
}

/** The words that say what a row of boxes is for: its groups' names, the text before it, and its first label. */
export function captionOf([first]: HTMLInputElement[]): string {
  if (!first) return '';
  const groups = selfAndAncestors(first)
    .take(4)
    .flatMap((group) => [
      group.ariaLabel,
      group.localName === 'fieldset' ? group.querySelector('legend')?.textContent : '',
      ...referenced(group, 'aria-labelledby').map((label) => label.textContent),
    ]);
  return [...groups, textBefore(first), ...labelsOf(first).map((label) => label.textContent)]
    .join(' ')
    .replace(/[\s-]+/g, ' ');
}
