// Trusted input through the debugger, with synthetic events when the debugger is shut out.
import type { Action, Point, Report } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { callPage } from '../frames/call-page';
import { frameOfRef, localTarget, pointInTab } from '../frames/frame-tree';
import { typedSecrets } from '../masking';
import { ignore } from '../signal';
import { type CallContext, obstacle } from '../tabs/call-context';
import type { Frame } from '../tabs/tab-state';
import { type Chord, characterKey, modifierBits, parseChord } from './key-chords';

const BUTTONS = ['left', 'middle', 'right'];
const BUTTON_BITS = [1, 4, 2];
const MAX_STEPS = 1000;
const DRAG_STEPS = 6;
/** Past this, typing a second time key by key would take too long. */
const LONGEST_RETYPE = 200;

type Command = [method: string, params: object];

function mouse(type: string, point: Point, more: object = {}): Command {
  return ['Input.dispatchMouseEvent', { type, ...point, ...more }];
}

function keystroke({ key, code, keyCode, text, modifiers, commands }: Chord): Command[] {
  const shared = { key, code, windowsVirtualKeyCode: keyCode, modifiers };
  return [
    [
      'Input.dispatchKeyEvent',
      { ...shared, type: text ? 'keyDown' : 'rawKeyDown', text, unmodifiedText: text, commands },
    ],
    ['Input.dispatchKeyEvent', { ...shared, type: 'keyUp' }],
  ];
}

/** Text never becomes an Enter or a Tab key, which could send a message or move on past the gate. */
function character(text: string): Command[] {
  return text.length > 1 || /\p{Cc}/u.test(text) ? [['Input.insertText', { text }]] : keystroke(characterKey(text));
}

export class Input {
  constructor(
    private readonly ctx: CallContext,
    private readonly frame: Frame,
    private readonly action: Action,
  ) {}

  /** Sends commands together, which is twice as fast as in turn. Returns false if the debugger is gone. */
  private async send(commands: Command[]): Promise<boolean> {
    const { debugger: link } = this.ctx.tab;
    if (!link.isAttached) return false;
    try {
      await this.ctx.guard(Promise.all(commands.map(([method, params]) => link.send(method, params))));
      return true;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await this.ctx.until(() => !link.isAttached, 100);
      this.ctx.check();
      if (link.isAttached) throw error;
      return false;
    }
  }

  private warnOfFallback(): void {
    const warning = `the input was synthetic, which some pages ignore. Trusted input needs the debugger, which ${obstacle(this.ctx.tab.debugger.obstacle)}.`;
    if (!this.ctx.warnings.includes(warning)) this.ctx.warnings.push(warning);
  }

  /** Sends by script only those events that did not arrive before the debugger was lost. */
  private async fakePointer(types: string[], button = 0): Promise<void> {
    const seen = await callPage(this.ctx, this.frame, 'eventsSeen', null);
    const left = types.slice(types.findLastIndex((type) => seen.includes(type)) + 1);
    if (left.length === 0) return;
    this.warnOfFallback();
    await callPage(this.ctx, this.frame, 'fakePointer', {
      types: left,
      button,
      modifiers: modifierBits(this.action.modifiers),
    });
  }

  async hover(point: Point): Promise<void> {
    if (!(await this.send([mouse('mouseMoved', point)])))
      await this.fakePointer(['pointerover', 'mouseover', 'mouseenter', 'pointermove', 'mousemove']);
  }

  async click(point: Point): Promise<void> {
    const { button = 'left', double } = this.action;
    const index = BUTTONS.indexOf(button);
    const modifiers = modifierBits(this.action.modifiers);
    const presses = (double ? [1, 2] : [1]).flatMap((clickCount) => [
      mouse('mousePressed', point, { button, buttons: BUTTON_BITS[index], clickCount, modifiers, force: 0.5 }),
      mouse('mouseReleased', point, { button, clickCount, modifiers }),
    ]);
    if (await this.send([mouse('mouseMoved', point, { modifiers }), ...presses])) return;
    const last = [double ? ['click', 'dblclick'] : ['click'], ['auxclick'], ['contextmenu']][index] ?? [];
    await this.fakePointer(['pointerdown', 'mousedown', 'pointerup', 'mouseup', ...last], index);
  }

  /**
   * A finger lets go after the page has begun to submit. A release ahead of that makes a form that watches keyup
   * count itself as edited, and ask whether to leave.
   */
  private async sendEnter(chord: Chord): Promise<boolean> {
    const { ctx, frame } = this;
    const [down, up] = keystroke(chord) as [Command, Command];
    const commits = ctx.tab.commitsOf(frame);
    if (!(await this.send([down]))) return false;
    await callPage(ctx, frame, 'awaitFrames', 1).catch(ignore);
    if (!ctx.tab.isBlocked && ctx.tab.commitsOf(frame) === commits) await this.send([up]);
    return true;
  }

  async press(chord: Chord): Promise<void> {
    const wasAttached = this.ctx.tab.debugger.isAttached;
    if (await (chord.key === 'Enter' ? this.sendEnter(chord) : this.send(keystroke(chord)))) return;
    if (wasAttached && (await callPage(this.ctx, this.frame, 'eventsSeen', null)).includes('keydown')) return;
    this.warnOfFallback();
    await callPage(this.ctx, this.frame, 'fakeKeys', { key: chord, modifiers: chord.modifiers });
  }

  /** Presses an arrow key to learn the size of a step, and then as often as it takes. */
  private async stepTo(wanted: number): Promise<void> {
    const read = async (): Promise<number> => Number((await callPage(this.ctx, this.frame, 'readBack', false))?.value);
    const start = await read();
    if (start === wanted) return;
    const key = parseChord(start < wanted ? 'ArrowRight' : 'ArrowLeft');
    await this.press(key);
    const now = await read();
    const left = Math.min(Math.round((wanted - now) / (now - start)), MAX_STEPS);
    for (let step = 0; step < left && now !== start; step++) await this.press(key);
  }

  private async fill(slowly: boolean): Promise<void> {
    const { ctx, frame } = this;
    const { mode, text } = await callPage(ctx, frame, 'startTyping', null);
    if (mode === 'done') return;
    if (mode === 'steps') return this.stepTo(Number(text));
    const characters = [...text];
    // The last character is a real key, for pages that listen for keyup.
    const [head, last] = [characters.slice(0, -1).join(''), characters.at(-1)];
    const atOnce: Command[] =
      last === undefined
        ? keystroke(parseChord('Delete'))
        : [...(head ? [['Input.insertText', { text: head }] as Command] : []), ...character(last)];
    let isSent = true;
    for (const commands of last !== undefined && (slowly || mode === 'keys') ? characters.map(character) : [atOnce]) {
      isSent &&= await this.send(commands);
    }
    if (isSent) return;
    // Typing replaces the value, so it is safe to start again.
    this.warnOfFallback();
    if ((await callPage(ctx, frame, 'startTyping', null)).mode !== 'done')
      await callPage(ctx, frame, 'fakeKeys', { text, modifiers: 0 });
  }

  /** Fills report with the value as it stood before any submit. */
  async type(report: Partial<Report>): Promise<void> {
    const { ctx, frame, action } = this;
    const text = action.text ?? '';
    ctx.tab.hasDraft = true;
    if (action.secret) typedSecrets.add(text);
    await this.fill(action.slowly ?? false);
    let read = await callPage(ctx, frame, 'readBack', false);
    // A short plain word would be blanked out of every later page.
    if (read?.sensitive && !/^\p{L}{1,11}$/u.test(text)) typedSecrets.add(text);
    if (read?.fit === 'other' && read.mayTakeKeys && !action.slowly && text.length <= LONGEST_RETYPE) {
      // Some input masks understand only one key at a time.
      await this.fill(true);
      read = await callPage(ctx, frame, 'readBack', false);
    }
    if (read) Object.assign(report, { value: read.value, sensitive: read.sensitive, differs: read.fit !== 'same' });
    if (!action.submit) return;
    const reason = await callPage(ctx, frame, 'startSubmit', null);
    if (reason) ctx.warnings.push(`Enter was not pressed, because ${reason}.`);
    report.submitted = !reason;
    if (!reason) await this.press(parseChord('Enter'));
  }

  async drag(from: Point): Promise<Point> {
    const { ctx, action } = this;
    const { tab } = ctx;
    const destination = action.destination ?? '';
    const frame = await frameOfRef(ctx, destination.split('@')[0] ?? '');
    const held = { button: 'left', buttons: 1, force: 0.5 };
    const move = async (point: Point): Promise<void> => {
      const { dragData: data } = tab;
      if (data) await ctx.send('Input.dispatchDragEvent', { type: 'dragOver', ...point, data });
      else await ctx.send(...mouse('mouseMoved', point, held));
      await callPage(ctx, this.frame, 'awaitFrames', 1);
    };
    const target = await localTarget(ctx, frame, destination);
    await callPage(ctx, frame, 'checkDestination', target);
    tab.dragData = undefined;
    await ctx.send('Input.setInterceptDrags', { enabled: true });
    let at = from;
    let isPlaced = false;
    try {
      await this.send([mouse('mouseMoved', from), mouse('mousePressed', from, { ...held, clickCount: 1 })]);
      await callPage(ctx, this.frame, 'confirm', null);
      // Aimed before the drag starts, for then a ghost may cover the destination.
      const to = await pointInTab(ctx, frame, target, (await callPage(ctx, frame, 'aim', target)).point as Point);
      await callPage(ctx, this.frame, 'awaitFrames', 1);
      for (const nudge of [3, 8])
        await move({
          x: from.x + nudge * Math.sign(to.x - from.x),
          y: from.y + nudge * (Math.sign(to.y - from.y) || 1),
        });
      await callPage(ctx, this.frame, 'awaitFrames', 2);
      if (tab.dragData) await ctx.send('Input.dispatchDragEvent', { type: 'dragEnter', ...to, data: tab.dragData });
      // Sortable lists would swap with each item on the way, so only the last stretch is travelled.
      const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
      for (let step = DRAG_STEPS; step >= 0; step--) {
        const back = Math.min(1, (step * 1.5) / distance);
        at = { x: to.x - (to.x - from.x) * back, y: to.y - (to.y - from.y) * back };
        await move(at);
      }
      isPlaced = true;
      return to;
    } finally {
      const { dragData: data, debugger: link } = tab;
      link.post('Input.setInterceptDrags', { enabled: false });
      await this.send([
        data
          ? ['Input.dispatchDragEvent', { type: isPlaced ? 'drop' : 'dragCancel', ...at, data }]
          : mouse('mouseReleased', isPlaced ? at : { x: -1, y: -1 }, { button: 'left', clickCount: 1 }),
      ]);
    }
  }
}
