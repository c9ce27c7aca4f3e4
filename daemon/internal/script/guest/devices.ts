// The mouse and the keyboard. They keep the pointer's place and what is held, and send both with each step,
// so the gate sees just what the page will.
import type { Point } from '../../../../extension/src/shared/protocol';
import { publish } from './errors';
import { sleep, type Tab } from './tab';

export interface ClickOptions {
  button?: 'left' | 'right' | 'middle';
  clickCount?: number;
  modifiers?: string[];
  /** How long the button stays down. */
  delay?: number;
}

const MODIFIER = /^(Shift|ControlOrMeta|Control|Alt|Meta)(Left|Right)?$/;

export class Keyboard {
  private readonly modifiers = new Set<string>();

  constructor(private readonly tab: Tab) {}

  /** The modifiers that are down, if any. */
  held(): string[] | undefined {
    return this.modifiers.size > 0 ? [...this.modifiers] : undefined;
  }

  private chord(key: string): string {
    return [...this.modifiers, key].join('+');
  }

  async press(key: string): Promise<void> {
    if (this.modifiers.size === 0) {
      await this.tab.call('browser_press_key', { key });
      return;
    }
    // A whole chord would press the held modifiers again, and release them.
    await this.down(key);
    await this.up(key);
  }

  async down(key: string): Promise<void> {
    const modifier = MODIFIER.exec(key)?.[1];
    if (modifier) this.modifiers.add(modifier);
    await this.tab.call('browser_key', { phase: 'down', key: this.chord(modifier ?? key) });
  }

  async up(key: string): Promise<void> {
    const modifier = MODIFIER.exec(key)?.[1];
    if (modifier) this.modifiers.delete(modifier);
    await this.tab.call('browser_key', { phase: 'up', key: this.chord(modifier ?? key) });
  }

  async insertText(text: string): Promise<void> {
    await this.tab.call('browser_type', { text, at: 'caret' });
  }

  /** A new line is the Enter key, and so a step of its own for the gate to judge. */
  async type(text: string): Promise<void> {
    for (const part of String(text).split(/(\r\n|[\r\n])/)) {
      if (/[\r\n]/.test(part)) await this.press('Enter');
      else if (part) await this.tab.call('browser_type', { text: part, at: 'caret', slowly: true });
    }
  }
}

export class Mouse {
  /** Actions on locators move the pointer too. */
  point: Point = { x: 0, y: 0 };
  held: ClickOptions['button'] = undefined;

  constructor(
    private readonly tab: Tab,
    private readonly keyboard: Keyboard,
  ) {}

  private async send(phase: string, details: object, modifiers = this.keyboard.held()): Promise<void> {
    await this.tab.call('browser_mouse', { phase, point: this.point, modifiers, ...details }, { timeout: 1000 });
  }

  async move(x: number, y: number, { steps = 1 }: { steps?: number } = {}): Promise<void> {
    const from = this.point;
    const path = Array.from({ length: steps - 1 }, (_, step) => ({
      x: from.x + ((x - from.x) * (step + 1)) / steps,
      y: from.y + ((y - from.y) * (step + 1)) / steps,
    }));
    this.point = { x, y };
    await this.send('move', { path, button: this.held });
  }

  async down({ button = 'left', clickCount, modifiers }: ClickOptions = {}): Promise<void> {
    this.held = button;
    await this.send('down', { button, clicks: clickCount }, modifiers);
  }

  async up({ button = 'left', clickCount, modifiers }: ClickOptions = {}): Promise<void> {
    this.held = undefined;
    await this.send('up', { button, clicks: clickCount }, modifiers);
  }

  async click(x: number, y: number, options: ClickOptions = {}): Promise<void> {
    const { button, clickCount = 1, delay, modifiers = this.keyboard.held() } = options;
    if (!delay && clickCount <= 2) {
      this.point = { x, y };
      const doubleClick = clickCount === 2 || undefined;
      await this.tab.call('browser_click', { target: `point:${x},${y}`, button, modifiers, doubleClick });
      return;
    }
    await this.move(x, y);
    for (let click = 1; click <= clickCount; click++) {
      await this.down({ button, modifiers, clickCount: click });
      if (delay) await sleep(delay);
      await this.up({ button, modifiers, clickCount: click });
    }
  }

  async dblclick(x: number, y: number, options?: ClickOptions): Promise<void> {
    return this.click(x, y, { ...options, clickCount: 2 });
  }

  async wheel(x: number, y: number): Promise<void> {
    await this.send('wheel', { delta: { x, y } });
  }
}

publish(Keyboard, Mouse);
