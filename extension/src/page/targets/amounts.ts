// The prices that an approval depends on.
import { isLargerThan, pageRoot, renderedText, selfAndAncestors } from '../dom/flat-tree';
import { safeLine } from '../dom/masking/secrets';
import { priceIn } from '../dom/text/prices';

const TOTAL = /total|\bdue\b|to pay|amount|summe|gesamt|montant|importe?\b|totaal|razem|итого|合計|合计|总计|합계/i;
const MAX_LINES = 20;
/** Past this many elements, a group is the whole page and no longer the control's surroundings. */
const MAX_GROUP = 600;

/** A price on a line of its own is joined to the words above it. */
function pricedLines(element: Element): string[] {
  const lines = renderedText(element)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.flatMap((line, index) => {
    const price = priceIn(line);
    const above = lines[index - 1] ?? '';
    if (!price) return [];
    return price.length + 3 >= line.length && above.length < 60 && !priceIn(above) ? `${above} ${line}` : line;
  });
}

/** The page's totals, and then the prices in the smallest group around the element that has any beside the element's own. */
export function amountsNear(element: Element): string[] {
  let near: string[] = [];
  const own = element.matches('body,html') ? 0 : pricedLines(element).length;
  for (const around of selfAndAncestors(element)) {
    if (near.length > own || isLargerThan(around, MAX_GROUP)) break;
    near = pricedLines(around);
  }
  // The last total is the one to be paid.
  const totals = pricedLines(pageRoot())
    .filter((line) => line.length < 100 && TOTAL.test(line))
    .reverse();
  const aroundPrice = (line: string): string => {
    const safe = safeLine(line, 5000);
    return safeLine(safe.slice(Math.max(0, safe.indexOf(priceIn(safe) ?? '') - 80)));
  };
  return [...new Set([...totals.slice(0, MAX_LINES), ...near.slice(0, MAX_LINES)].map(aroundPrice))];
}
