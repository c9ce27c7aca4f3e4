// Notices when the page changes a field after it was filled, as on leaving it or on a choice in another field.

import type { FieldChange } from '../../shared/protocol';
import { isEditable, isElement } from '../dom/flat-tree';
import { rawValueOf, safeLine, shownValueOf } from '../dom/masking/secrets';
import { checkedOf } from '../dom/roles';
import { nodeOf } from '../targets/refs';
import { choiceIn } from './custom-select';

const lastSeen = new WeakMap<Element, string>();

function stateOf(field: Element): { raw: string; shown: string } {
  const checked = checkedOf(field);
  if (checked === undefined && (isEditable(field) || field instanceof HTMLSelectElement))
    return { raw: rawValueOf(field), shown: safeLine(shownValueOf(field), 300) };
  const shown = checked === undefined ? choiceIn(field) : String(checked);
  return { raw: shown, shown };
}

/** Compares a field with how it was at the last call. */
export function fieldChange(ref: string): FieldChange {
  const field = nodeOf(ref);
  if (!isElement(field)) return { changed: false };
  const { raw, shown } = stateOf(field);
  const before = lastSeen.get(field) ?? raw;
  lastSeen.set(field, raw);
  return { changed: raw !== before, shown };
}
