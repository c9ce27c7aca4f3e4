// Surveys what a frame offers to search with, and notes its text so that a response can be told from it.
import type { SearchBaseline, SearchSurvey, SurveyRequest } from '../../shared/protocol';
import { isDisabled, isEditable, isVisible } from '../dom/flat-tree';
import { elementOf, named } from '../targets/refs';
import { type Box, buttonFor, describeBox, findBoxes, keyOf } from './controls/boxes';
import { isConcealed } from './controls/evidence';
import { findWaysIn } from './controls/openers';
import { hasFrames } from './controls/surroundings';
import { saysLoading, showsSpinner } from './loading';
import { Outline } from './page-text';
import { linksDescription, searchActions } from './url-templates';
import { coverOver, findCover, pageWall } from './walls';

const MOST_BOXES = 6;

function baselineOf({ runs }: Outline): SearchBaseline {
  const content = runs.filter((run) => run.part.zone === 'content' && !run.part.element.closest('form,button,label'));
  return { seen: [...new Set(runs.map((run) => run.hash))], content: [...new Set(content.map((run) => run.hash))] };
}

function ownBox(ref: string): Box[] {
  const field = elementOf(ref);
  return isEditable(field) && isVisible(field) && !isDisabled(field) ? [{ field, score: 1 }] : [];
}

export function survey({ query, box }: SurveyRequest): SearchSurvey {
  const outline = new Outline();
  const cover = findCover(outline);
  const found = box ? ownBox(box) : findBoxes().slice(0, MOST_BOXES);
  const covers = found.map(({ field }) => coverOver(field, cover));
  const ways = findWaysIn(found.flatMap(({ field }) => (!isConcealed(field) && buttonFor(field)) || []));
  const openers = ways.openers.filter((opener) => !coverOver(opener, cover));
  const declares = linksDescription() || searchActions().length > 0;
  const hasWayIn = found.length + ways.openers.length + ways.pages.length > 0;
  const openerCover = openers.length > 0 ? undefined : ways.openers.map((opener) => coverOver(opener, cover))[0];
  const scripted =
    document.querySelector('script:not([type*=json]),body[onload],iframe,meta[http-equiv=refresh i]') !== null;
  const isBlank = scripted && outline.runs.length === 0 && !document.querySelector('input,button,img,iframe,embed');
  return {
    boxes: found.map((each, index) => ({ ...describeBox(each, query), blocked: covers[index] !== undefined })),
    openers: openers.map((opener) => ({ element: named(opener), key: keyOf(opener) })),
    pages: ways.pages,
    declares,
    wall: (covers.find(Boolean) ?? cover ?? openerCover)?.wall ?? (hasWayIn ? undefined : pageWall(outline, declares)),
    loading: found.length === 0 && (isBlank || outline.linesOf().some(saysLoading) || showsSpinner()),
    scripted,
    framed: hasFrames(),
    baseline: baselineOf(outline),
  };
}
