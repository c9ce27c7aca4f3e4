// Folds a long run of nameless shapes, such as a chart's cells, which would crowd out the page's content.
import { isElement } from '../dom/flat-tree';
import { type Item, textItem } from './describe';

export const MAX_SHAPES = 24;
const EXAMPLES = 3;

export function isShape({ source, name, text, ref, role }: Item): boolean {
  if (name || text || ref !== 'control' || !isElement(source)) return false;
  return source instanceof SVGGeometryElement || (!source.firstChild && /^(generic|cell|gridcell)$/.test(role));
}

export function foldShapes(items: Item[]): Item[] {
  const kept: Item[] = [];
  let run: Item[] = [];
  const endRun = (): void => {
    const rest = run.length > MAX_SHAPES ? run.splice(EXAMPLES) : [];
    kept.push(...run);
    if (rest[0]) kept.push({ ...textItem(rest[0].source, ''), more: rest.length, ref: 'container' });
    run = [];
  };
  for (const item of items) {
    if (isShape(item)) {
      run.push(item);
      continue;
    }
    endRun();
    kept.push(item.children.length > 0 ? { ...item, children: foldShapes(item.children) } : item);
  }
  endRun();
  return kept;
}
