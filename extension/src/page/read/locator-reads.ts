// Reads one value from each element that a locator matches.
import { parseLocator } from '../../shared/locators/parse-locator';
import { splitAtFrames } from '../../shared/locators/steps';
import { type LocatorAnswer, type LocatorRead, type LocatorRequest, Mask } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { isField, isFrame } from '../dom/flat-tree';
import { holdsToken, maskedAttribute, maskedCopy, maskedInnerText, maskedTextContent } from '../dom/masking/masked';
import { mask, shownValueOf } from '../dom/masking/secrets';
import { controlFor, hasVisibleBox, isEnabled, isTicked, isWritable } from '../locators/states';
import { ambiguous, locateAll, matchSteps } from '../targets/locate';
import { nearestTo } from '../targets/nearest';
import { containerRef, describeElement, refOf } from '../targets/refs';

const MAX_CHARACTERS = 8_000_000;

interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

interface FrameElement {
  ref: string;
  name: string;
}

function wrongKind(element: Element, kind: string): Refusal {
  return new Refusal('bad_argument', `The locator matches ${describeElement(element)}, which is not ${kind}.`);
}

function inputValue(element: Element): string {
  const field = controlFor(element);
  if (field instanceof HTMLSelectElement) return mask(field.value);
  if (!isField(field)) throw wrongKind(element, 'an input, a textarea or a select');
  return field.value && holdsToken(field) ? Mask : shownValueOf(field);
}

function selected(element: Element): string[] {
  const select = controlFor(element);
  if (!(select instanceof HTMLSelectElement)) throw wrongKind(element, 'a select');
  return [...select.selectedOptions].map((option) => mask(option.value));
}

function boundingBox(element: Element): Box | null {
  const { x, y, width, height } = element.getBoundingClientRect();
  return element.getClientRects().length > 0 ? { x, y, width, height } : null;
}

function content(): string {
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  return mask(doctype + maskedCopy(document.documentElement).outerHTML);
}

function frame(element: Element): FrameElement {
  if (!isFrame(element)) throw wrongKind(element, 'a frame');
  return { ref: containerRef(element), name: mask(element.name || element.id) };
}

const READS: Record<Exclude<LocatorRead, 'count' | 'nearest'>, (element: Element, name: string) => unknown> = {
  innerText: maskedInnerText,
  textContent: maskedTextContent,
  innerHTML: (element) => mask(maskedCopy(element).innerHTML),
  inputValue,
  attribute: maskedAttribute,
  boundingBox,
  visible: hasVisibleBox,
  enabled: (element) => isEnabled(controlFor(element)),
  editable: (element) => isWritable(controlFor(element)) && isEnabled(controlFor(element)),
  checked: (element) => isTicked(controlFor(element)),
  ref: refOf,
  content,
  title: () => mask(document.title),
  selected,
  frame,
};

export function readLocator({ locator, read, name = '', all }: LocatorRequest): LocatorAnswer {
  const found = locateAll(locator);
  const count = found.length;
  if (read === 'count') return { count };
  if (read === 'nearest') return { count, nearest: nearestTo(locator) };
  if (!Object.hasOwn(READS, read))
    throw new Refusal('internal', `The extension cannot read ${read}. Run pillion install to update it.`);
  if (count > 1 && !all) throw ambiguous(locator, found);
  let size = 0;
  const values = found.map((element) => {
    const value = READS[read](element, name);
    size += typeof value === 'string' ? value.length + 3 : 60;
    if (size > MAX_CHARACTERS)
      throw new Refusal(
        'bad_argument',
        `The ${read} of ${locator} is over ${MAX_CHARACTERS} characters. Read a smaller part.`,
      );
    return typeof value === 'string' ? value.toWellFormed() : value;
  });
  return { count, values };
}

/** The ref of the frame element that the locator enters after this many others, or null if there is none yet. */
export function locateFrame({ locator, depth }: { locator: string; depth: number }): string | null {
  const found = matchSteps(splitAtFrames(parseLocator(locator))[depth] ?? []);
  if (found.length > 1) throw ambiguous(locator, found);
  return found[0] ? frame(found[0]).ref : null;
}
