import type { FindRequest, Node as TreeNode } from '../../shared/protocol';
import { messageOf, Refusal } from '../../shared/refusal';
import { CONTROLS, closest, isLargerThan, pageRoot } from '../dom/flat-tree';
import { isRendered } from '../dom/visibility';
import { rowOf } from '../targets/rows';
import { elementsMatching, patternFor } from '../targets/text-index';
import { compress } from './compress';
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

export function find(request: FindRequest): { tree: TreeNode[]; matches: number; omitted: number } {
  const pattern = request.regex ? regexFrom(request.regex) : patternFor(request.text ?? '');
  const found = elementsMatching(pattern, pageRoot()).map((match) => match.closest('select') ?? match);
  const matches = [...new Set(found)].filter(isRendered);
  const builder = new TreeBuilder(pageRoot(), { chars: 8000, nodes: 20_000 });
  let shown = 0;
  for (const match of matches.slice(0, MAX_MATCHES)) {
    if (builder.spent > 7000) break;
    for (const element of surroundings(match)) builder.add(element, 0.1);
    shown++;
  }
  const tree = compress(builder.items(false)).map((item) => toTreeNode(item));
  return { tree, matches: matches.length, omitted: matches.length - shown };
}
