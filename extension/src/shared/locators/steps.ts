// A parsed locator: a list of steps, each of which turns the elements found so far into the next ones.

/** Plain text matches a part in any letter case, unless it is exact. */
export type TextMatch = RegExp | { text: string; exact: boolean };

export interface RoleStep {
  kind: 'role';
  role: string;
  name?: TextMatch;
  checked?: boolean | 'mixed';
  pressed?: boolean | 'mixed';
  disabled?: boolean;
  expanded?: boolean;
  selected?: boolean;
  includeHidden?: boolean;
  level?: number;
}

/** Which text is compared: that of the smallest element that has it, all that is inside, or a run of the element's own. */
export type TextExtent = 'smallest' | 'inside' | 'own';

export type Step =
  | RoleStep
  | { kind: 'css'; list: CssSelector[] }
  | { kind: 'xpath'; path: string }
  | { kind: 'ref'; ref: string }
  | { kind: 'text'; match: TextMatch; extent: TextExtent }
  | { kind: 'label'; match: TextMatch }
  | { kind: 'attribute'; name: string; match: TextMatch }
  | { kind: 'hasText' | 'hasNotText'; match: TextMatch }
  | { kind: 'has' | 'hasNot' | 'and' | 'or' | 'within'; inner: Step[] }
  | { kind: 'visible'; visible: boolean }
  | { kind: 'nth'; index: number }
  | { kind: 'frame' };

/** One CSS selector, from left to right. */
export type CssSelector = Compound[];

export interface Compound {
  /** How it relates to the compound before it. */
  combinator: ' ' | '>' | '+' | '~';
  /** The part that the browser can match by itself. */
  native: string;
  tests: CssTest[];
}

export type CssTest =
  | { kind: 'scope' | 'visible' }
  | { kind: 'is' | 'not' | 'has'; list: CssSelector[] }
  | { kind: 'nthMatch'; list: CssSelector[]; position: number }
  | { kind: 'text'; match: TextMatch; extent: TextExtent }
  /** A test of an attribute's value, such as [href^="/a"]. */
  | { kind: 'comparison'; name: string; source: string }
  /** A native pseudo-class, such as :nth-child(2 of [a=b]), whose argument compares these attributes. */
  | { kind: 'nativeComparison'; names: string[]; source: string };

/** The steps for each document that the locator passes through, outermost first. */
export function splitAtFrames(steps: Step[]): Step[][] {
  const segments: Step[][] = [[]];
  for (const step of steps) {
    if (step.kind === 'frame') segments.push([]);
    else segments.at(-1)?.push(step);
  }
  return segments;
}
