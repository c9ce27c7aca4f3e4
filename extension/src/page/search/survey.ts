// Surveys what a frame offers to search with, and notes its text so that a response can be told from it.
import type { SearchBaseline, SearchSurvey, SurveyRequest } from '../../shared/protocol';
import { isDisabled, isEditable } from '../dom/flat-tree';
import { isConcealed, isVisible } from '../dom/visibility';
import { DOCUMENT_HASH, PageText } from '../records/page-text';
import { elementOf, identify } from '../targets/refs';
import { type Box, buttonFor, describeBox, findBoxes, keyOf } from './controls/boxes';
import { findEntryPoints } from './controls/openers';
import { findShortcuts } from './controls/shortcuts';
import { hasFrames } from './controls/surroundings';
import { saysLoading, showsSpinner } from './loading';
import { linksDescription, searchActions } from './url-templates';
import { findOverlay, overlayOver, pageWall } from './walls';

const MAX_BOXES = 6;

/** A form's own words. A table in a form, as for acting on many rows at once, is content. */
function isFormText(element: Element): boolean {
  return element.closest('button,label') !== null || (element.closest('form') !== null && !element.closest('td'));
}

function baselineOf({ runs }: PageText): SearchBaseline {
  const content = runs.filter(({ part }) => part.zone === 'content' && !isFormText(part.element));
  const seen = new Set([DOCUMENT_HASH, ...runs.flatMap((run) => [run.hash, run.placedHash])]);
  return { seen: [...seen], content: [...new Set(content.map((run) => run.hash))] };
}

function ownBox(ref: string): Box[] {
  const field = elementOf(ref);
  return isEditable(field) && isVisible(field) && !isDisabled(field) ? [{ field, score: 1 }] : [];
}

export function survey({ query, box }: SurveyRequest): SearchSurvey {
  const pageText = new PageText();
  const overlay = findOverlay(pageText);
  const found = box ? ownBox(box) : findBoxes().slice(0, MAX_BOXES);
  const overlays = found.map(({ field }) => overlayOver(field, overlay));
  const entries = findEntryPoints(found.flatMap(({ field }) => (!isConcealed(field) && buttonFor(field)) || []));
  const openers = entries.openers.filter((opener) => !overlayOver(opener, overlay));
  const declares = linksDescription() || searchActions().length > 0;
  const hasEntryPoint = found.length + entries.openers.length + entries.pages.length > 0;
  const openerOverlay =
    openers.length > 0 ? undefined : entries.openers.map((opener) => overlayOver(opener, overlay))[0];
  const scripted =
    document.querySelector('script:not([type*=json]),body[onload],iframe,meta[http-equiv=refresh i]') !== null;
  const isBlank = scripted && pageText.runs.length === 0 && !document.querySelector('input,button,img,iframe,embed');
  return {
    boxes: found.map((each, index) => ({ ...describeBox(each, query), blocked: overlays[index] !== undefined })),
    openers: openers.map((opener) => ({ element: identify(opener), key: keyOf(opener) })),
    pages: entries.pages,
    ...(scripted && found.length === 0 && !overlay ? findShortcuts(pageText) : { shortcuts: [] }),
    declares,
    wall:
      (overlays.find(Boolean) ?? overlay ?? openerOverlay)?.wall ??
      (hasEntryPoint ? undefined : pageWall(pageText, declares)),
    loading: overlays.every(Boolean) && (isBlank || pageText.linesOf().some(saysLoading) || showsSpinner()),
    scripted,
    framed: hasFrames(),
    baseline: baselineOf(pageText),
  };
}
