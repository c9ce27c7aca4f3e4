import type { FindRequest, Node as TreeNode } from '../../shared/protocol';
import { messageOf, Refusal } from '../../shared/refusal';
import { CONTROLS, closest, contains, isLargerThan, pageRoot } from '../dom/flat-tree';
import { isRendered } from '../dom/visibility';
import { refOf } from '../targets/refs';
import { rowOf } from '../targets/rows';
import { patternFor, textMatches } from '../targets/text-index';
import { compress } from './compress';
import type { Item } from './describe';
import { toTreeNode } from './snapshot';
import { TreeBuilder } from './tree-builder';

const MAX_MATCHES = 25;

function regexFrom(source: string): RegExp {
  const [, body = source, flags = ''] = /^\/(.+)\/([a-z]*)$/s.exec(source) ?? [];
  // Such a pattern can take hours, and would hang the user's tab.
  if (/[+*]\)[+*{]/.test(body)) {
    throw new Refusal(
      'bad_argument',
      'The regex repeats a group that itself repeats, which can hang the page. Simplify it.',
    );
  }
  try {
    return new RegExp(body, [...new Set(`${flags.replace('y', '')}gm`)].join(''));
  } catch (error) {
    throw new Refusal('bad_argument', `The regex is not valid: ${messageOf(error)}. Fix it, or use text.`);
  }
}

/** What is shown around a match: its row, or else its control with that control's label. */
function surroundings(match: Element): Element[] {
  const control = closest(match, CONTROLS);
  const row = rowOf(control ?? match);
  const isWhole = row && !isLargerThan(row, 100);
  return [control ?? match, match.closest('label')?.control, isWhole ? row : undefined].filter((e) => e != null);
}

const flatten = (items: Item[]): Item[] => items.flatMap((item) => [item, ...flatten(item.children)]);

/** True if the tree has the match. It may lie deep in a long text, in a tooltip or among many options, or span lines. */
function isShown(element: Element, pattern: RegExp, lines: Item[]): boolean {
  const block = element.parentElement ?? element;
  const near = lines.filter(({ source }) => contains(block, source) || contains(source, element));
  return near.some(({ name, text }) => `${name}\n${text}`.search(pattern) >= 0);
}

export function find(request: FindRequest): { tree: TreeNode[]; matches: number; omitted: number } {
  const pattern = request.regex ? regexFrom(request.regex) : patternFor(request.text ?? '');
  // Whole words come first, so that they are not the ones left out.
  const found = textMatches(pattern, pageRoot()).sort((a, b) => b.fit - a.fit);
  const byElement = Map.groupBy(found, ({ element }) => element.closest('select') ?? element);
  const matches = [...byElement.keys()].filter(isRendered);
  const builder = new TreeBuilder(pageRoot(), { chars: 8000, nodes: 20_000 });
  const shown: Element[] = [];
  for (const match of matches.slice(0, MAX_MATCHES)) {
    if (builder.spent > 7000) break;
    for (const element of surroundings(match)) builder.add(element, 0.1);
    shown.push(match);
  }
  const items = compress(builder.items(false));
  const lines = flatten(items);
  const tree = items.map((item) => toTreeNode(item));
  for (const element of shown.filter((each) => !isShown(each, pattern, lines))) {
    const excerpts = new Set(
      byElement
        .get(element)
        ?.slice(0, 3)
        .map((match) => match.excerpt()),
    );
    for (const text of excerpts) tree.push({ role: 'match', ref: refOf(closest(element, CONTROLS) ?? element), text });
  }
  return { tree, matches: matches.length, omitted: matches.length - shown.length };
}
