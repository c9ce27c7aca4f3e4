// Writes the locator by which a routine or a replay finds an element again, as a person would: by its label,
// or its role and name, and by its row. Places in the DOM are the last resort, since a redesign changes them.
import { Mask } from '../../shared/protocol';
import { closest, collapseSpace, DIALOGS, isEditable, labelsOf, selfAndAncestors, textNodesIn } from '../dom/flat-tree';
import { mask } from '../dom/masking/secrets';
import { authoredNameOf, contentOf, nameOf } from '../dom/names';
import { roleOf } from '../dom/roles';
import { isVisible } from '../dom/visibility';
import { locateAll } from './locate';
import { rowOf } from './rows';

const LONGEST_NAME = 80;
/** Ids and classes that a framework numbers or hashes differ at the next visit. */
const GENERATED = /\d{2,}|[:«]|^[a-f\d-]{16,}$|[-_]\d+$/i;

const quoted = (text: string): string => JSON.stringify(text);
const isUsable = (text: string | null | undefined): text is string =>
  Boolean(text) && (text as string).length <= LONGEST_NAME && !mask(text as string).includes(Mask);

/** "Inbox (3)" will have another count tomorrow. */
function* spellings(name: string): Generator<string> {
  const words = /^(\D+?)\s*\(\d+\)$/.exec(name)?.[1];
  if (words) yield `/^${words.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&')}\\s*(\\(\\d+\\))?$/`;
  yield quoted(name);
}

function* byAttributes(element: Element): Generator<string> {
  const tag = CSS.escape(element.localName);
  for (const name of ['data-testid', 'name', 'id', 'title']) {
    const value = element.getAttribute(name);
    if (!isUsable(value) || (name === 'id' && GENERATED.test(value))) continue;
    yield name === 'data-testid'
      ? `getByTestId(${quoted(value)})`
      : `locator(${quoted(`${tag}[${name}=${quoted(value)}]`)})`;
  }
}

/** The ways to name the element by itself, the most lasting first. */
function* ownLocators(element: Element): Generator<string> {
  const role = roleOf(element);
  const name = nameOf(element);
  const hasRole = !/^(generic|none|presentation|iframe|)$/.test(role);
  if (isUsable(name)) {
    if (labelsOf(element).length > 0) yield `getByLabel(${quoted(name)}, { exact: true })`;
    for (const spelling of hasRole ? spellings(name) : [])
      yield `getByRole(${quoted(role)}, { name: ${spelling}${spelling.startsWith('"') ? ', exact: true' : ''} })`;
  }
  // An editor's text is what the routine is about to replace.
  const text = isEditable(element) ? '' : contentOf(element, LONGEST_NAME + 2);
  if (isUsable(text)) yield `getByText(${quoted(text)}, { exact: true })`;
  yield* byAttributes(element);
  if (hasRole) yield `getByRole(${quoted(role)})`;
  const tag = CSS.escape(element.localName);
  const classes = [...element.classList].filter(
    (each) => !GENERATED.test(each) && !/focus|active|hover|empty|open|select/i.test(each),
  );
  if (classes[0]) yield `locator(${quoted(`${tag}.${CSS.escape(classes[0])}`)})`;
  yield `locator(${quoted(tag)})`;
}

function namesOnly(locator: string, element: Element): boolean {
  const found = locateAll(locator);
  return found.length === 1 && found[0] === element;
}

/** A row is known by a whole phrase that no other row has, so that "Basic" is not found in "Basic Plus". */
function rowLocator(row: Element): string | undefined {
  const role = roleOf(row);
  const kind = row.classList[0] && !GENERATED.test(row.classList[0]) ? `.${CSS.escape(row.classList[0])}` : '';
  const rows = /^(row|listitem|article|option|treeitem)$/.test(role)
    ? `getByRole(${quoted(role)})`
    : `locator(${quoted(CSS.escape(row.localName) + kind)})`;
  const phrases = textNodesIn(row)
    .filter(
      ({ parentElement }) => parentElement !== null && !parentElement.closest('button') && isVisible(parentElement),
    )
    .map((node) => collapseSpace(node.parentElement?.textContent ?? ''))
    .filter((phrase) => isUsable(phrase) && /\p{L}/u.test(phrase))
    .take(6);
  return phrases
    .map((phrase) => `${rows}.filter({ has: getByText(${quoted(phrase)}, { exact: true }) })`)
    .find((locator) => namesOnly(locator, row));
}

/** The dialog, the form or the landmark around an element, nearest first. */
function* regionLocators(element: Element): Generator<string> {
  for (const around of selfAndAncestors(element).drop(1)) {
    const role = around === closest(element, DIALOGS) ? 'dialog' : roleOf(around);
    const name = authoredNameOf(around);
    if (/^(dialog|form|region|group|navigation|main|banner|toolbar|menu|tabpanel|search)$/.test(role))
      yield `getByRole(${quoted(role)}${isUsable(name) ? `, { name: ${quoted(name)}, exact: true }` : ''})`;
    else if (isUsable(around.id) && !GENERATED.test(around.id)) yield `locator(${quoted(`#${CSS.escape(around.id)}`)})`;
  }
}

/** Returns "" for an element that no locator reaches, such as one in a closed shadow root. */
export function writeLocator(element: Element): string {
  const own = ownLocators(element)
    .filter((locator) => locateAll(locator).includes(element))
    .toArray();
  const row = rowOf(element);
  // A button in a row is that row's, even while the list has no other. A link with the row's own words needs no row.
  const saysWhichRow = row === element || (element.matches('a[href]') && namesOnly(own[0] ?? 'locator("a")', element));
  const inRow = row && !saysWhichRow && !isEditable(element) ? rowLocator(row) : undefined;
  const scopes = inRow
    ? [`${inRow}.`]
    : [
        '',
        ...regionLocators(element)
          .take(4)
          .map((region) => `${region}.`),
      ];
  for (const locator of own) {
    for (const scope of scopes) {
      const unique = [scope + locator, `${scope}${locator}.filter({ visible: true })`].find((each) =>
        namesOnly(each, element),
      );
      if (unique) return unique;
    }
  }
  const best = own[0] && (scopes[0] ?? '') + own[0];
  return best ? `${best}.nth(${locateAll(best).indexOf(element)})` : '';
}
