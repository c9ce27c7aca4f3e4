// Presses keys and types text.
import type { PageApi } from '../../page/api';
import type { Action, PageReport, Phase } from '../../shared/protocol';
import { isRefusal } from '../../shared/refusal';
import { isPlainWord, isShortNumber } from '../../shared/secrets';
import { type InputCommand, insertText, keystroke } from '../cdp/input';
import { type Chord, characterKey, modifierKeys, parseChord } from '../cdp/key-chords';
import { callPage } from '../frames/call-page';
import type { Frame } from '../frames/frame';
import { typedSecrets } from '../masking';
import { ignore } from '../signal';
import type { CallContext } from '../tabs/call-context';
import type { ActionState } from './action-state';
import { canSendInput, requireTrustedInput, sendInput, warnOfSyntheticInput } from './send-input';

const MAX_SLIDER_STEPS = 1000;
/** Past this, typing a second time key by key would take too long. */
const MAX_RETYPE_CHARS = 200;
/** Past this, a terminal or a canvas gets the text in one piece. */
const MAX_BURST_CHARS = 2000;

type Plan = Awaited<ReturnType<PageApi['startTyping']>>;

/** Text never becomes an Enter or a Tab key, which could submit or move the focus without the gate having judged it. */
function character(text: string): InputCommand[] {
  return text.length > 1 || /\p{Cc}/u.test(text) ? [insertText(text)] : keystroke(characterKey(text));
}

/** A chord's modifiers are keys too, and some pages learn only from their events that they are held. */
function chordEvents(chord: Chord): [down: InputCommand[], up: InputCommand[]] {
  const [down, up] = keystroke(chord);
  const keys = modifierKeys(chord);
  return [
    [...keys.map(({ pressed }) => keystroke(pressed)[0]), down],
    [up, ...keys.map(({ released }) => keystroke(released)[1]).reverse()],
  ];
}

/**
 * Releases Enter a frame later, as a person would, after the page has begun to submit. An earlier release makes
 * a form that watches keyup count itself as edited, and ask whether to leave.
 */
async function sendEnter(ctx: CallContext, frame: Frame, chord: Chord): Promise<boolean> {
  const [down, up] = chordEvents(chord);
  const commits = ctx.tab.commitsOf(frame);
  if (!(await sendInput(ctx, ...down))) return false;
  await callPage(ctx, frame, 'awaitFrames', 1).catch(ignore);
  if (!ctx.tab.isBlocked && ctx.tab.commitsOf(frame) === commits) await sendInput(ctx, ...up);
  return true;
}

export async function press(ctx: CallContext, frame: Frame, key: string, phase?: Phase): Promise<void> {
  const chord = parseChord(key);
  if (phase) {
    await requireTrustedInput(ctx, 'Holding a key');
    await sendInput(ctx, keystroke(chord)[phase === 'up' ? 1 : 0]);
    return;
  }
  const wasTrusted = canSendInput(ctx);
  if (await (chord.key === 'Enter' ? sendEnter(ctx, frame, chord) : sendInput(ctx, ...chordEvents(chord).flat())))
    return;
  if (wasTrusted && (await callPage(ctx, frame, 'eventsSeen', null)).includes('keydown')) return;
  warnOfSyntheticInput(ctx);
  await callPage(ctx, frame, 'syntheticKeys', { key: chord, modifiers: chord.modifiers });
}

/** Presses an arrow key once to learn the size of a step, and then as often as it takes. */
async function moveSlider(ctx: CallContext, frame: Frame, wanted: number): Promise<void> {
  const read = async (): Promise<number> => Number((await callPage(ctx, frame, 'readBack', false))?.value);
  const start = await read();
  if (start === wanted) return;
  const key = start < wanted ? 'ArrowRight' : 'ArrowLeft';
  await press(ctx, frame, key);
  const now = await read();
  const steps = Math.min(Math.round((wanted - now) / (now - start)), MAX_SLIDER_STEPS);
  for (let step = 0; step < steps && now !== start; step++) await press(ctx, frame, key);
}

/** The batches of events that replace the selection with text. */
function typingBatches({ mode, text }: Plan, slowly: boolean): InputCommand[][] {
  const characters = [...text];
  if (text === '') return [keystroke(parseChord('Delete'))];
  if (slowly || mode === 'keys') return characters.map(character);
  if (mode === 'burst' && text.length <= MAX_BURST_CHARS) return [characters.flatMap(character)];
  if (mode !== 'text') return [[insertText(text)]];
  // The last character is a real key, for pages that listen for keyup.
  const last = character(characters.pop() ?? '');
  return [characters.length > 0 ? [insertText(characters.join('')), ...last] : last];
}

/** Returns false if trusted input is unavailable. */
async function send(ctx: CallContext, plan: Plan, slowly: boolean): Promise<boolean> {
  let isSent = true;
  for (const batch of plan.mode === 'done' ? [] : typingBatches(plan, slowly))
    isSent &&= await sendInput(ctx, ...batch);
  return isSent;
}

/**
 * A code editor has a selection of its own, so this works as a user does: select all, then paste. If what the editor
 * draws is not plainly the text, it selects all again and reads a copy.
 */
async function typeInEditor(ctx: CallContext, frame: Frame, { at }: Partial<Action>): Promise<void> {
  const selectAll = async (step: 'selected' | 'copy'): Promise<void> => {
    await press(ctx, frame, 'ControlOrMeta+a');
    // The editor mirrors its selection in its field when it next draws.
    await callPage(ctx, frame, 'awaitFrames', 1);
    await callPage(ctx, frame, 'editorStep', step);
  };
  const moveToEnd = (): Promise<void> => press(ctx, frame, 'ArrowRight');
  if (at !== 'caret') {
    await selectAll('selected').catch(async (error) => {
      // Left selected, the whole text would be lost to the next key.
      if (isRefusal(error, 'not_found', 'ambiguous', 'bad_argument')) await moveToEnd();
      throw error;
    });
  }
  if (at === 'end') await moveToEnd();
  const plan = (await callPage(ctx, frame, 'editorStep', 'paste')) as Plan;
  if (!(await send(ctx, plan, false))) {
    warnOfSyntheticInput(ctx);
    await callPage(ctx, frame, 'syntheticKeys', { text: plan.text, modifiers: 0 });
  }
  await callPage(ctx, frame, 'editorStep', 'draw');
  if (at === 'caret' || (await callPage(ctx, frame, 'readBack', false))?.fit === 'same') return;
  await selectAll('copy');
  await moveToEnd();
}

async function fill(ctx: CallContext, frame: Frame, request: Partial<Action>, slowly: boolean): Promise<void> {
  const wasTrusted = canSendInput(ctx);
  const plan = await callPage(ctx, frame, 'startTyping', null);
  if (plan.mode === 'steps') return moveSlider(ctx, frame, Number(plan.text));
  if (plan.mode === 'clear') {
    await send(ctx, plan, false);
    await callPage(ctx, frame, 'awaitFrames', 1);
    return fill(ctx, frame, request, slowly);
  }
  if (plan.mode === 'slide') {
    await sendInput(ctx, ...keystroke(parseChord(plan.text)));
    return callPage(ctx, frame, 'finishSlide', null);
  }
  if (plan.mode === 'editor') return typeInEditor(ctx, frame, request);
  if (await send(ctx, plan, slowly)) return;
  // Typing that replaces the value can safely start again. Typing that adds to it cannot.
  if ((request.at || request.replace || plan.mode === 'burst') && wasTrusted)
    throw new Error('the debugger was detached');
  warnOfSyntheticInput(ctx);
  if ((await callPage(ctx, frame, 'startTyping', null)).mode !== 'done')
    await callPage(ctx, frame, 'syntheticKeys', { text: plan.text, modifiers: 0 });
}

/** What a value that was read back adds to the report. */
export function valueReport(read: Awaited<ReturnType<PageApi['readBack']>>): Partial<PageReport> {
  if (!read) return {};
  const unverified = read.fit === 'unverified';
  return { value: read.value, sensitive: read.sensitive, differs: !unverified && read.fit !== 'same', unverified };
}

/** Reports the field's value as it stood before any submit. */
export async function typeText(ctx: CallContext, { frame, request, report }: ActionState): Promise<void> {
  const { text = '', slowly = false } = request;
  ctx.tab.hasDraft = true;
  if (request.secret) typedSecrets.add(text);
  await fill(ctx, frame, request, slowly);
  let read = await callPage(ctx, frame, 'readBack', false);
  // The page script reports the rest, which is masked only on its own site.
  if (read?.sensitive && !isPlainWord(text) && !isShortNumber(text)) typedSecrets.add(text);
  if (read?.fit === 'other') {
    // An editor or a framework may draw the value a frame later.
    await callPage(ctx, frame, 'awaitFrames', 1);
    read = await callPage(ctx, frame, 'readBack', false);
  }
  if (read?.fit === 'other' && read.mayTakeKeys && !slowly && text.length <= MAX_RETYPE_CHARS) {
    // Some input masks understand only one key at a time.
    await fill(ctx, frame, request, true);
    read = await callPage(ctx, frame, 'readBack', false);
    if (read?.fit === 'other' && text) {
      await callPage(ctx, frame, 'pasteInField', null);
      await callPage(ctx, frame, 'awaitFrames', 1);
      read = await callPage(ctx, frame, 'readBack', false);
    }
  }
  // There is nothing to read if the page has put another element in the field's place.
  Object.assign(report, read ? valueReport(read) : { unverified: true });
  const awaitEcho = async (): Promise<void> => {
    if (report.unverified) await callPage(ctx, frame, 'awaitTerminal', null).catch(ignore);
  };
  if (!request.submit) return awaitEcho();
  const reason = await callPage(ctx, frame, 'startSubmit', null);
  report.submitted = !reason;
  if (reason) ctx.warnings.push(`Enter was not pressed, because ${reason}.`);
  else await press(ctx, frame, 'Enter');
  await awaitEcho();
}
