// Takes out of a tree the lines that tell a reader nothing new.
import type { Item } from './describe';

const CELLS = /^(cell|gridcell|columnheader|rowheader)$/;
const WRAPPERS = /^(listitem|cell|gridcell|group|figure|generic|blockquote)$/;
const KEPT_WHEN_EMPTY = /^(iframe|canvas|video|audio|dialog|alertdialog|progressbar)$/;

const isPlain = (item: Item): boolean => !item.name && !item.ref && item.states.length === 0;
const isText = (item: Item): boolean => item.role === 'text' && !item.more;
const bare = (text: string): string => text.replace(/[\s:*]+$/, '').toLowerCase();

function repeatsLabel(item: Item, neighbours: (Item | undefined)[]): boolean {
  const said = isText(item) ? item.text : item.role === 'img' && item.ref === 'container' ? item.name : '';
  if (!said) return false;
  // Text with no letter or digit, such as a lone separator, is dropped too.
  if (/^[|·•/\\,.;:–—-]$/.test(said)) return true;
  return neighbours.some((other) => other && other !== item && other.role !== 'img' && bare(other.name) === bare(said));
}

function compressOne(item: Item): Item[] {
  const cells = item.role === 'row' ? item.children : [];
  const isTextRow =
    cells.length > 0 && cells.every((c) => CELLS.test(c.role) && isPlain(c) && c.children.every(isText));
  if (isTextRow) {
    return [
      { ...item, children: [], text: cells.map((cell) => cell.children.map((t) => t.text).join(' ')).join(' | ') },
    ];
  }
  const children = compress(item.children, item);
  const [only] = children.length === 1 ? children : [];
  if (only && isText(only) && !item.text) return [{ ...item, text: only.text, children: [] }];
  if (only && !only.more && isPlain(item) && WRAPPERS.test(item.role)) return [only];
  if (only?.name === item.name && only.ref === 'control') {
    if (item.role === 'generic' || item.role === 'none' || (item.role === 'menuitem' && item.states.length === 0))
      return [only];
    if (item.role === 'heading') return [{ ...item, name: '', children }];
  }
  const isEmpty = children.length === 0 && !item.name && !item.text && !item.more && item.ref !== 'control';
  return isEmpty && !KEPT_WHEN_EMPTY.test(item.role) ? [] : [{ ...item, children }];
}

export function compress(items: Item[], parent?: Item): Item[] {
  const kept = items.flatMap(compressOne);
  return kept.filter((item, index) => !repeatsLabel(item, [parent, kept[index - 1], kept[index + 1]].map(labelled)));
}

/** Only a control or a named group has a label that the page also shows as text. */
function labelled(item: Item | undefined): Item | undefined {
  return item?.role === 'heading' ? undefined : item;
}
