// The read-only functions that the daemon may call by name.
import { isField, queryAll, rootsUnder } from './dom';
import { counts, flushMutations, observe } from './mutations';
import { findChoice, shownChoice } from './options';
import { readQueries } from './read/queries';
import { searchQueries } from './search/queries';
import { mask } from './secrets';
import { pageRoot } from './snapshot';

/** The visible text, in shadow roots too. */
export function visibleText(): string {
  const parts = rootsUnder().flatMap((root) => (root === document ? [pageRoot()] : [...root.children]));
  const drawn = parts.filter((part) => part.checkVisibility());
  return mask(drawn.map((part) => (part instanceof HTMLElement ? part.innerText : part.textContent)).join('\n'));
}

let fieldValues = '';

/** Differs whenever what a read would return may differ. It is empty when there is no telling. */
function version(): string {
  for (const root of rootsUnder()) observe(root as Document | ShadowRoot);
  flushMutations();
  // A script can set a value with no mutation and no event.
  const fields = queryAll<HTMLInputElement>('input,textarea,select');
  const values = JSON.stringify(fields.map((field) => [field.value, isField(field) && field.checked]));
  if (values !== fieldValues) counts.all++;
  fieldValues = values;
  if (document.readyState !== 'complete' || document.getAnimations().length > 0) return '';
  const rules = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => (sheet.href ? 1 : sheet.cssRules.length));
  return [performance.timeOrigin, counts.all, location.href, scrollX, scrollY, innerWidth, innerHeight, rules].join();
}

export const queries: Record<string, (args: never) => unknown> = {
  text: () => visibleText().slice(0, 1_000_000),
  version,
  findChoice,
  shownChoice,
  ...searchQueries,
  ...readQueries,
};
