// Locators: finding, reading and acting on elements.
import type { LocatorRead, Point } from '../../../../extension/src/shared/protocol';
import { CallError } from '../../sandbox/guest/host';
import type { ClickOptions } from './devices';
import { indexOfOption, type Offered, type Option, offsetIn, optionsOf, wordFor } from './element-reads';
import { currentLine, publish } from './errors';
import { evaluate, type PageFunction, valueHandle } from './evaluate';
import type { Frame } from './frame';
import { chain, Written } from './locator-text';
import type { Page } from './page';
import type { Tab, Timeout } from './tab';

type Text = string | RegExp;
type Box = Point & { width: number; height: number };
type PointerOptions = Timeout & ClickOptions & { position?: Point; force?: boolean; trial?: boolean };
export type ElementState = 'attached' | 'detached' | 'visible' | 'hidden';

/** Somewhere to look for elements: a page, a frame or other elements. */
export abstract class Scope extends Written {
  abstract readonly tab: Tab;
  abstract page(): Page;

  protected within(method: string, ...args: unknown[]): Locator {
    return new Locator(this.page(), chain(this.source, method, ...args));
  }

  locator(selector: string | Locator, options?: object): Locator {
    return this.within('locator', selector, options);
  }
  getByRole(role: string, options?: object): Locator {
    return this.within('getByRole', role, options);
  }
  getByText(text: Text, options?: object): Locator {
    return this.within('getByText', text, options);
  }
  getByLabel(text: Text, options?: object): Locator {
    return this.within('getByLabel', text, options);
  }
  getByPlaceholder(text: Text, options?: object): Locator {
    return this.within('getByPlaceholder', text, options);
  }
  getByAltText(text: Text, options?: object): Locator {
    return this.within('getByAltText', text, options);
  }
  getByTitle(text: Text, options?: object): Locator {
    return this.within('getByTitle', text, options);
  }
  getByTestId(id: Text): Locator {
    return this.within('getByTestId', id);
  }
  frameLocator(selector: string): FrameLocator {
    return this.locator(selector).contentFrame();
  }
}

export class FrameLocator extends Scope {
  readonly tab: Tab;
  readonly source: string;

  constructor(private readonly host: Locator) {
    super();
    this.tab = host.tab;
    this.source = chain(host.source, 'contentFrame');
  }

  page(): Page {
    return this.host.page();
  }
  owner(): Locator {
    return this.host;
  }
  first(): FrameLocator {
    return this.host.first().contentFrame();
  }
  last(): FrameLocator {
    return this.host.last().contentFrame();
  }
  nth(index: number): FrameLocator {
    return this.host.nth(index).contentFrame();
  }
}

export class Locator extends Scope {
  readonly tab: Tab;

  constructor(
    private readonly owner: Page,
    readonly source: string,
  ) {
    super();
    this.tab = owner.tab;
  }

  page(): Page {
    return this.owner;
  }
  override toString(): string {
    return this.source;
  }
  toJSON(): string {
    return this.source;
  }
  filter(options?: object): Locator {
    return options ? this.within('filter', options) : this;
  }
  visible(): Locator {
    return this.filter({ visible: true });
  }
  and(other: Locator): Locator {
    return this.within('and', other);
  }
  or(other: Locator): Locator {
    return this.within('or', other);
  }
  nth(index: number): Locator {
    return this.within('nth', index);
  }
  first(): Locator {
    return this.within('first');
  }
  last(): Locator {
    return this.within('last');
  }
  describe(): Locator {
    return this;
  }
  contentFrame(): FrameLocator {
    return new FrameLocator(this);
  }

  /** Reads from the one element, waiting for it to be there. */
  protected async one<Value>(read: LocatorRead, options: Timeout = {}, name?: string): Promise<Value> {
    const { source: locator, tab } = this;
    const attempt = async () => (await tab.locate({ locator, read, name })).values?.map((value) => ({ value }))[0];
    return (await tab.until(attempt, locator, { ...options, locator })).value as Value;
  }

  protected async each<Value>(read: LocatorRead): Promise<Value[]> {
    return ((await this.tab.locate({ locator: this.source, read, all: true })).values ?? []) as Value[];
  }

  async count(): Promise<number> {
    return (await this.tab.locate({ locator: this.source, read: 'count', all: true })).count;
  }
  async all(): Promise<Locator[]> {
    return Array.from({ length: await this.count() }, (_, index) => this.nth(index));
  }
  async allInnerTexts(): Promise<string[]> {
    return this.each('innerText');
  }
  async allTextContents(): Promise<string[]> {
    return this.each('textContent');
  }
  async innerText(options?: Timeout): Promise<string> {
    return this.one('innerText', options);
  }
  async textContent(options?: Timeout): Promise<string | null> {
    return this.one('textContent', options);
  }
  async innerHTML(options?: Timeout): Promise<string> {
    return this.one('innerHTML', options);
  }
  async inputValue(options?: Timeout): Promise<string> {
    return this.one('inputValue', options);
  }
  async getAttribute(name: string, options?: Timeout): Promise<string | null> {
    return this.one('attribute', options, name);
  }
  async boundingBox(options?: Timeout): Promise<Box | null> {
    const box = await this.one<Box | null>('boundingBox', options);
    return box && { x: box.x, y: box.y, width: box.width, height: box.height };
  }
  async isVisible(): Promise<boolean> {
    return (await this.tab.locate({ locator: this.source, read: 'visible' })).values?.[0] === true;
  }
  async isHidden(): Promise<boolean> {
    return !(await this.isVisible());
  }
  async isEnabled(options?: Timeout): Promise<boolean> {
    return this.one('enabled', options);
  }
  async isDisabled(options?: Timeout): Promise<boolean> {
    return !(await this.isEnabled(options));
  }
  async isEditable(options?: Timeout): Promise<boolean> {
    return this.one('editable', options);
  }
  async isChecked(options?: Timeout): Promise<boolean> {
    return this.one('checked', options);
  }

  /** With mode "ai" the snapshot has refs, which locator() takes. */
  async ariaSnapshot(options: Timeout & { mode?: string; ref?: boolean; depth?: number } = {}): Promise<string> {
    const target = await this.one<string>('ref', options);
    const refs = options.mode === 'ai' || options.ref;
    return this.tab.read('snapshot', { target, refs, urls: !refs, depth: options.depth });
  }

  async waitFor({ state = 'visible', timeout }: Timeout & { state?: ElementState } = {}): Promise<void> {
    if (!/^(attached|detached|visible|hidden)$/.test(state))
      throw new Error(`state is attached, detached, visible or hidden, not ${JSON.stringify(state)}.`);
    const { source: locator, tab } = this;
    const attempt = async (): Promise<true | undefined> => {
      const { count, values } = await tab.locate({ locator, read: 'visible' });
      const isShown = values?.[0] === true;
      return { attached: count > 0, detached: count === 0, visible: isShown, hidden: !isShown }[state] || undefined;
    };
    const isAwaited = state === 'attached' || state === 'visible';
    await tab.until(attempt, `${locator} to be ${state}`, { timeout, locator: isAwaited ? locator : undefined });
  }

  async evaluate(run: PageFunction, argument?: unknown, options?: Timeout): Promise<unknown> {
    return evaluate(this.tab, { locator: this.source, pass: 'one' }, run, argument, options);
  }
  async evaluateAll(run: PageFunction, argument?: unknown): Promise<unknown> {
    return evaluate(this.tab, { locator: this.source, pass: 'all' }, run, argument);
  }

  /** A handle is a locator of a ref, which goes on naming that very element. */
  async elementHandle(options?: Timeout): Promise<ElementHandle> {
    return new ElementHandle(this.owner, chain('', 'locator', await this.one('ref', options)));
  }
  async elementHandles(): Promise<ElementHandle[]> {
    return (await this.each('ref')).map((ref) => new ElementHandle(this.owner, chain('', 'locator', ref)));
  }

  private async act(tool: string, args: object, options: Timeout = {}): Promise<void> {
    await this.tab.call(tool, { target: this.source, ...args }, { timeout: options.timeout });
  }

  /** The point for a pointer action that is sent through the raw mouse. Unless forced, it waits as a click does. */
  private async pointFor({ position, timeout, force }: PointerOptions, mustBeEnabled = false): Promise<Point> {
    await this.scrollIntoViewIfNeeded({ timeout });
    const attempt = async (): Promise<Point | undefined> => {
      const offset = (await this.evaluate(offsetIn, { position, force }, { timeout })) as Point | null;
      const box = await this.boundingBox({ timeout });
      if (!box || !offset || (mustBeEnabled && !force && !(await this.isEnabled()))) return undefined;
      return { x: box.x + offset.x, y: box.y + offset.y };
    };
    return this.tab.until(attempt, `${this.source} to be visible, enabled and uncovered`, { timeout });
  }

  async click(options: PointerOptions = {}): Promise<void> {
    const { button, modifiers = this.owner.keyboard.held(), clickCount = 1, position, force, trial, delay } = options;
    if (!position && !force && !trial && !delay && clickCount <= 2)
      return this.act('browser_click', { button, modifiers, doubleClick: clickCount === 2 || undefined }, options);
    const { x, y } = await this.pointFor(options, true);
    if (!trial) await this.owner.mouse.click(x, y, options);
  }
  async dblclick(options?: PointerOptions): Promise<void> {
    return this.click({ ...options, clickCount: 2 });
  }
  async tap(options?: PointerOptions): Promise<void> {
    return this.click(options);
  }
  async hover(options: PointerOptions = {}): Promise<void> {
    const { mouse } = this.owner;
    if (!options.position && !options.force && !mouse.held) return this.act('browser_hover', {}, options);
    // What is being dragged often lies under the pointer.
    const { x, y } = await this.pointFor({ ...options, force: options.force || mouse.held !== undefined });
    await mouse.move(x, y);
  }
  async dragTo(
    other: Locator,
    options: Timeout & { sourcePosition?: Point; targetPosition?: Point; steps?: number } = {},
  ): Promise<void> {
    const { timeout, sourcePosition, targetPosition, steps = 5 } = options;
    if (!sourcePosition && !targetPosition) {
      await this.tab.call('browser_drag', { startTarget: this.source, endTarget: other.source }, { timeout });
      return;
    }
    const { mouse } = this.owner;
    await this.hover({ timeout, position: sourcePosition });
    await mouse.down();
    const { x, y } = await other.pointFor({ timeout, position: targetPosition, force: true });
    await mouse.move(x, y, { steps });
    await mouse.up();
  }
  async scrollIntoViewIfNeeded(options?: Timeout): Promise<void> {
    return this.act('browser_scroll', {}, options);
  }
  async highlight(): Promise<void> {
    // The user does not watch the agent's tab.
  }

  async focus(options?: Timeout): Promise<void> {
    return this.act('browser_focus', {}, options);
  }
  async blur(options?: Timeout): Promise<void> {
    return this.act('browser_focus', { phase: 'blur' }, options);
  }
  async selectText(options?: Timeout): Promise<void> {
    return this.act('browser_focus', { phase: 'select' }, options);
  }
  async fill(text: string, options?: Timeout): Promise<void> {
    if (typeof text !== 'string') throw new Error(`fill takes a string, not ${typeof text}.`);
    return this.act('browser_type', { text }, options);
  }
  async clear(options?: Timeout): Promise<void> {
    return this.fill('', options);
  }
  async press(key: string, options?: Timeout): Promise<void> {
    await this.focus(options);
    await this.owner.keyboard.press(key);
  }
  async pressSequentially(text: string, options?: Timeout): Promise<void> {
    await this.focus(options);
    await this.owner.keyboard.type(text);
  }
  async type(text: string, options?: Timeout): Promise<void> {
    return this.pressSequentially(text, options);
  }

  async setChecked(checked: boolean, options: PointerOptions = {}): Promise<void> {
    if ((await this.isChecked(options)) === checked) return;
    const url = this.tab.url;
    await this.click(options);
    if (options.trial) return;
    // The click may have removed the box, or led to another page.
    const { values } = await this.tab.locate({ locator: this.source, read: 'checked', all: true });
    if (url === this.tab.url && values?.length === 1 && values[0] !== checked)
      throw new CallError(`Clicking ${this.source} did not change its state.`, 'not_reached');
  }
  async check(options?: PointerOptions): Promise<void> {
    return this.setChecked(true, options);
  }
  async uncheck(options?: PointerOptions): Promise<void> {
    return this.setChecked(false, options);
  }

  async selectOption(wanted: Option | Locator | (Option | Locator)[] | null, options: Timeout = {}): Promise<string[]> {
    const line = currentLine;
    const asked: Option[] = [];
    for (const option of [wanted ?? []].flat())
      asked.push(option instanceof Locator ? ((await option.evaluate(indexOfOption)) as Option) : option);
    const offered = (await this.evaluate(optionsOf, undefined, options)) as Offered[];
    const values = asked.map((option) => wordFor(option, offered));
    const target = this.source;
    const { outcome } = await this.tab.call('browser_select_option', { target, values }, { ...options, line });
    if (outcome.navigated) return values;
    const chosen = await this.tab.locate({ locator: target, read: 'selected' }).catch(() => undefined);
    return (chosen?.values?.[0] as string[] | undefined) ?? values;
  }

  async setInputFiles(files: unknown, options?: Timeout): Promise<void> {
    return this.act('browser_file_upload', { paths: pathsOf(files) }, options);
  }

  async screenshot(options: object = {}): Promise<string> {
    return this.owner.screenshot({ ...options, target: this.source });
  }
}

export function pathsOf(files: unknown): unknown[] {
  const paths = [files].flat();
  if (paths.every((path) => typeof path === 'string')) return paths;
  throw new Error("Scripts upload only files that exist. Give each file's absolute path.");
}

/** The older shorthands that look for elements in a page, a frame or a handle. They take the first match. */
export const handleQueries = {
  async $(this: Scope, selector: string): Promise<ElementHandle | null> {
    return (await this.locator(selector).first().elementHandles())[0] ?? null;
  },
  async $$(this: Scope, selector: string): Promise<ElementHandle[]> {
    return this.locator(selector).elementHandles();
  },
  async $eval(this: Scope, selector: string, run: PageFunction, argument?: unknown): Promise<unknown> {
    return this.locator(selector).first().evaluate(run, argument, { timeout: 1 });
  },
  async $$eval(this: Scope, selector: string, run: PageFunction, argument?: unknown): Promise<unknown> {
    return this.locator(selector).evaluateAll(run, argument);
  },
  async waitForSelector(
    this: Scope,
    selector: string,
    options: Timeout & { state?: ElementState } = {},
  ): Promise<ElementHandle | null> {
    const first = this.locator(selector).first();
    await first.waitFor(options);
    return /^(hidden|detached)$/.test(options.state ?? '') ? null : ((await first.elementHandles())[0] ?? null);
  },
};

export class ElementHandle extends Locator {
  asElement(): ElementHandle {
    return this;
  }
  async dispose(): Promise<void> {
    // A ref costs nothing to keep.
  }
  async waitForElementState(state: string, options?: Timeout): Promise<void> {
    const test = { enabled: this.isEnabled, disabled: this.isDisabled, editable: this.isEditable }[state];
    if (!test) return this.waitFor({ ...options, state: state === 'hidden' ? state : 'visible' });
    await this.tab.until(async () => (await test.call(this)) || undefined, `${this.source} to be ${state}`, options);
  }
  async getProperty(name: string): Promise<object> {
    return valueHandle(await this.evaluate((element: Record<string, unknown>) => element[name]));
  }
  /** Unlike a locator's, this gives a promise of a frame. */
  override contentFrame(): never {
    const find = async (): Promise<Frame | null> => {
      if (!(await this.evaluate(({ tagName }: { tagName: string }) => tagName.endsWith('FRAME')))) return null;
      const facts = await this.one<{ ref: string } | null>('frame');
      return (
        (facts &&
          this.page()
            .frames()
            .find((frame) => frame.ref === facts.ref)) ??
        null
      );
    };
    return find() as never;
  }
}

Object.assign(ElementHandle.prototype, handleQueries);
publish(Written, Scope, Locator, ElementHandle);
