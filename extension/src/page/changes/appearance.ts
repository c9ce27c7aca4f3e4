// What a click or a key may change that the tree does not show. It is reported only when the diff is empty.
import type { Change } from '../../shared/protocol';
import { safeLine } from '../dom/secrets';
import { identify } from '../targets/refs';

const INTERACTION_CLASSES = /focus|hover|ripple|mouse|touched|dirty|pristine|^css-/i;

function classesOf(...elements: (Element | null)[]): string[] {
  return elements.flatMap((each) => [...(each?.classList ?? [])]).filter((name) => !INTERACTION_CLASSES.test(name));
}

function classChanges(before: string[], now: string[]): string[] {
  const describe = (verb: string, names: string[], others: string[]): string[] =>
    names.filter((name) => !others.includes(name)).map((name) => `${verb} the class ${name}`);
  return [...describe('gained', now, before), ...describe('lost', before, now)];
}

export class Appearance {
  /** Many pages show that something is on or chosen by a class alone. */
  private readonly own: string[];
  private readonly page = classesOf(document.documentElement, document.body);
  private readonly title = document.title;
  private readonly top = scrollY;

  constructor(private readonly element: Element) {
    const parent = element.parentElement;
    this.own = element === document.body ? [] : classesOf(element, parent === document.body ? null : parent);
  }

  changes(): Change[] {
    const now = new Appearance(this.element);
    const own = this.element.isConnected ? classChanges(this.own, now.own) : [];
    const page = classChanges(this.page, now.page);
    if (now.title !== this.title) page.push(`has the title ${now.title}`);
    if (Math.abs(now.top - this.top) >= 1) page.push(`scrolled to y=${Math.round(now.top)}`);
    return [
      ...(own.length > 0 ? [{ ...identify(this.element), text: safeLine(own.join(', ')) }] : []),
      ...(page.length > 0 ? [{ role: 'page', text: safeLine(page.join(', ')) }] : []),
    ].map((node) => ({ added: true, node }));
  }
}
