// The read-only functions that the daemon may call by name.

import type { PageQueries } from '../shared/protocol';
import { dropDeferredDiff } from './actions/current-action';
import { findChoice, shownChoice } from './actions/custom-select';
import { fieldChange } from './actions/field-changes';
import { partialTables } from './collect/extent';
import { readList } from './collect/list';
import { readCanvasTerminal } from './dom/copy-events';
import { focusedElement, isField, isLargerThan, pageRoot, queryAll, renderedText, rootsUnder } from './dom/flat-tree';
import { mask, rawValueOf } from './dom/masking/secrets';
import { counts, flushMutations, observe } from './dom/mutations';
import { isLaidOut } from './dom/visibility';
import { pageTools } from './read/page-tools';
import { readQueries } from './read/queries';
import { searchQueries } from './search/queries';
import { linksTo } from './targets/link-facts';

/** The visible text, in shadow roots too. */
export function visibleText(): string {
  const parts = rootsUnder().flatMap((root) => (root === document ? [pageRoot()] : [...root.children]));
  const drawn = parts.filter(isLaidOut);
  const terminal = readCanvasTerminal() ? [rawValueOf(focusedElement() as Element)] : [];
  return mask([...drawn.map(renderedText), ...terminal].join('\n'));
}

/** Scripts can set values and restyle text with no mutation and no event, so those are compared outright. */
let lastSeen = '';
const MAX_ELEMENTS = 4000;

/** Differs whenever what a read would return may differ. It is empty when there is no telling. */
function version(): string {
  // On a larger page, making sure would cost more than reading again.
  if (isLargerThan(document, MAX_ELEMENTS)) return '';
  for (const root of rootsUnder()) observe(root as Document | ShadowRoot);
  flushMutations();
  const fields = queryAll<HTMLInputElement>('input,textarea,select');
  const values = JSON.stringify(fields.map((field) => [field.value, isField(field) && field.checked])) + visibleText();
  if (values !== lastSeen) counts.all++;
  lastSeen = values;
  if (document.readyState !== 'complete' || document.getAnimations().length > 0) return '';
  const rules = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) =>
    sheet.href ? 1 : sheet.cssRules.length,
  );
  return [performance.timeOrigin, counts.all, location.href, scrollX, scrollY, innerWidth, innerHeight, rules].join();
}

export const queries: PageQueries = {
  text: () => visibleText().slice(0, 1_000_000),
  version,
  pageTools,
  dropDiff: dropDeferredDiff,
  linksTo,
  findChoice,
  shownChoice,
  fieldChange,
  list: readList,
  partialTables,
  ...searchQueries,
  ...readQueries,
};
