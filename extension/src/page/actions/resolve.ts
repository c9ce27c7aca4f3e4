import type { ActionKind, Facts, Point, ResolveRequest } from '../../shared/protocol';
import { Refusal } from '../../shared/refusal';
import { catcherAround } from '../dom/drawn-editors';
import {
  CONTROLS,
  elementAt,
  focusedElement,
  isEditable,
  isFrame,
  isLargerThan,
  pageRoot,
  queryAll,
} from '../dom/flat-tree';
import { safeLine, secrets, shownValueOf } from '../dom/masking/secrets';
import { nameOf } from '../dom/names';
import { amountsNear } from '../targets/amounts';
import { factsOf, wordsOf } from '../targets/facts';
import { frameMatrix, mapPoint } from '../targets/frames';
import { hitTest, requireVisible } from '../targets/hit-test';
import { locate, parsePoint } from '../targets/locate';
import { containerRef, describeElement } from '../targets/refs';
import { controlsSetOff } from '../targets/shortcuts';
import { patternFor } from '../targets/text-index';
import { writeLocator } from '../targets/write-locator';
import { controlWithin, optionsFor, requireEnabled, takesText } from './fields';
import { isFileInput, openChooser } from './files';

/** Either the facts, or the frame in which to go on looking. */
export type Resolution = { facts: Facts } | { host: string; point?: Point };

function elementFor({ target, kind }: ResolveRequest): Element {
  if (target) return locate(target);
  if (kind !== 'upload') return focusedElement() ?? pageRoot();
  const chooser = openChooser();
  if (chooser) return chooser;
  throw new Refusal(
    'not_found',
    'No file chooser is open. Click the button that opens one, or give the file input as target.',
  );
}

/** A target that finds a field by some of its words would wipe out the rest of them. */
function requireWholeField(field: Element, target: string): void {
  const words = /^text[:=]\s*(["']?)(.+)\1\s*$/s.exec(target)?.[2];
  if (!words || !isEditable(field)) return;
  const [pattern, text] = [patternFor(words), shownValueOf(field)];
  if (text.search(pattern) < 0 || !text.replace(pattern, '').trim() || nameOf(field).search(pattern) >= 0) return;
  throw new Refusal(
    'bad_argument',
    `That text is only a part of ${describeElement(field)}, and typing would replace all of it, so nothing was typed. Target its ref, and give the part as replace.`,
  );
}

/** A select that the page draws may keep a native one that holds only its value, for the form. */
function isRealSelect(element: Element): boolean {
  return element instanceof HTMLSelectElement && (element.tabIndex >= 0 || element.options.length > 1);
}

/** The control that the action is really for, where the target only wraps it. */
function innerControl(element: Element, { kind, target, keepsText }: ResolveRequest): Element {
  if (kind === 'type' && target) {
    const control = isEditable(element) ? element : (catcherAround(element) ?? controlWithin(element, takesText));
    if (!keepsText) requireWholeField(control, target);
    return control;
  }
  if (kind === 'upload') return controlWithin(element, isFileInput);
  if (kind === 'select') return controlWithin(element, isRealSelect);
  return element;
}

/** What a click would land on. For an element out of view, it is assumed to be the only control inside. */
function clickedElement(element: Element): Element | undefined {
  const { point, hit } = hitTest(element);
  if (point || element.matches(CONTROLS) || isLargerThan(element, 200)) return point && hit;
  const inside = queryAll(CONTROLS, element);
  return inside.length === 1 ? inside[0] : undefined;
}

function requireReady(element: Element, kind?: ActionKind): void {
  if (kind === 'click' || kind === 'drag' || kind === 'type') requireVisible(element);
  if (kind) requireEnabled(element, kind);
}

export function resolve(request: ResolveRequest): Resolution {
  const element = innerControl(elementFor(request), request);
  const point = request.target.startsWith('point:') ? parsePoint(request.target.slice('point:'.length)) : undefined;
  if (isFrame(element) && (point || !request.target)) {
    return { host: containerRef(element), point: point && mapPoint(frameMatrix(element).inverse(), point) };
  }
  if (isFrame(element) && /^(click|drag|drop)$/.test(request.kind ?? '')) {
    throw new Refusal(
      'bad_argument',
      'The target is a frame, so there is no telling what it would hit. Use the ref of an element inside it.',
    );
  }
  if (request.ready && request.target && !point) requireReady(element, request.kind);
  const hit = point
    ? (elementAt(point.x, point.y) ?? undefined)
    : request.kind === 'click'
      ? clickedElement(element)
      : undefined;
  if (request.details && request.kind && point) requireEnabled(element, request.kind);
  const facts = judgedFactsOf(element, request, hit);
  const others = controlsSetOff(element, request.keys ?? []);
  if (others.length > 0)
    facts.setsOff = others.map((other) => judgedFactsOf(other, { target: '', forGate: request.forGate }));
  if (request.details) facts.amounts = amountsNear(others[0] ?? element);
  if (request.locator) facts.locator = writeLocator(element);
  return { facts };
}

function choicesOf(element: Element, { kind, values }: ResolveRequest): string[] | undefined {
  if (!(element instanceof HTMLSelectElement)) return undefined;
  if (kind === 'select') return optionsFor(element, values ?? []).map((option) => safeLine(option.label));
  // Arrow keys and type-ahead can pick any of them.
  if (kind === 'key' || kind === 'type')
    return [...element.options].slice(0, 100).map((option) => safeLine(option.label));
  return undefined;
}

/** For the gate, facts that masking has changed are read a second time without it. */
function judgedFactsOf(element: Element, request: ResolveRequest, hit?: Element): Facts {
  const masked = secrets.maskCount;
  const facts: Facts = { ...factsOf(element, hit, request.details), chosen: choicesOf(element, request) };
  if (request.forGate && secrets.maskCount > masked) {
    facts.unmasked = secrets.suspended(() => ({
      ...wordsOf(element, hit),
      chosen: choicesOf(element, request),
      digest: '',
    }));
  }
  return facts;
}
