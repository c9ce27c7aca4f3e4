// getByRole: elements by their role, accessible name and ARIA states.
import type { RoleStep } from '../../shared/locators/steps';
import { maskedAttribute } from '../dom/masking/masked';
import { fullNameOf, nameOf } from '../dom/names';
import { checkedOf, roleOf, tagsWithRole } from '../dom/roles';
import { setOf } from '../dom/text/words';
import { isEnabled, isInAccessibilityTree } from './states';
import { normalized, textTest } from './text';
import { descendants, type Scope, type ShadowAccess } from './tree';

const NEVER_NAMED =
  setOf(`caption code definition deletion emphasis generic insertion mark none paragraph strong subscript
  suggestion superscript term time`);
const SYNONYMS: Record<string, string> = { presentation: 'none', image: 'img' };
/** Snapshots give these a role, as Chrome does. ARIA in HTML gives them none. */
const WITHOUT_ROLE = setOf('summary iframe frame video audio canvas s g image address hgroup');

/** The role that Playwright gives an element, which is the snapshot's role but for these cases. */
function playwrightRole(element: Element): string | undefined {
  const role = roleOf(element);
  const authored = element.getAttribute('role')?.trim();
  if (authored === 'form' || authored === 'region') return authored;
  if (authored) return role;
  const tag = element.localName;
  if (tag === 'svg') return 'img';
  if (tag === 'aside') return 'complementary';
  if (tag === 'html') return 'document';
  if (tag === 'form') return element.matches('[aria-label],[aria-labelledby]') ? role : undefined;
  if (tag === 'section') return element.matches('[aria-label],[aria-labelledby]') ? 'region' : undefined;
  if (tag === 'img') return element.matches('[title]:not([title=""]),[tabindex]') ? 'img' : role;
  if (role === 'textbox' && tag !== 'input' && tag !== 'textarea') return undefined;
  return role === 'generic' || WITHOUT_ROLE.has(tag) || element.matches('input[type=hidden]') ? undefined : role;
}

function playwrightName(element: Element, withHidden?: boolean): string {
  const name = normalized(fullNameOf(element, withHidden));
  if (name) return name;
  if (element.matches('input[type=file]')) return 'Choose File';
  return element.localName === 'img' ? normalized(maskedAttribute(element, 'title') ?? '') : '';
}

function tristate(element: Element, attribute: string): boolean | 'mixed' {
  const value = element.getAttribute(attribute);
  return value === 'mixed' ? value : value === 'true';
}

function levelOf(element: Element): number {
  return Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? element.getAttribute('aria-level'));
}

const STATES = {
  checked: (element: Element) => checkedOf(element) ?? false,
  pressed: (element: Element) => tristate(element, 'aria-pressed'),
  selected: (element: Element) =>
    element instanceof HTMLOptionElement ? element.selected : tristate(element, 'aria-selected'),
  expanded: (element: Element) =>
    element.hasAttribute('aria-expanded') ? tristate(element, 'aria-expanded') : undefined,
  disabled: (element: Element) => !isEnabled(element),
  level: levelOf,
};

export function* byRole(step: RoleStep, scope: Scope, shadow: ShadowAccess): Generator<Element> {
  const role = Object.hasOwn(SYNONYMS, step.role) ? (SYNONYMS[step.role] as string) : step.role;
  const states = (Object.keys(STATES) as (keyof typeof STATES)[]).filter((state) => step[state] !== undefined);
  const isWanted = (element: Element): boolean =>
    states.every((state) => STATES[state](element) === step[state]) &&
    (step.includeHidden || isInAccessibilityTree(element));
  const isNamed = step.name && textTest(step.name);
  const candidates = (): Generator<Element> => descendants(scope, ['[role]', ...tagsWithRole(role)].join(), shadow);
  let isFound = false;
  for (const element of candidates()) {
    if (playwrightRole(element) !== role || !isWanted(element)) continue;
    if (isNamed && !isNamed(NEVER_NAMED.has(role) ? '' : playwrightName(element, step.includeHidden))) continue;
    isFound = true;
    yield element;
  }
  // A role and name copied from a snapshot must find their element, even where Playwright would call it something else.
  if (isFound || !isNamed || step.name instanceof RegExp || !step.name?.text) return;
  yield* candidates().filter((element) => roleOf(element) === role && isWanted(element) && isNamed(nameOf(element)));
}
