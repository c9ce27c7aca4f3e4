// The page's half of auto-search. Each query only reads; daemon/internal/search acts on the answers.
import type { PageQueries } from '../../shared/protocol';
import { awaitChange } from '../dom/mutations';
import { elementOf } from '../targets/refs';
import { formAddress } from './controls/boxes';
import { suggestionFor } from './controls/suggestions';
import { planFilter } from './filters/plan';
import { observeSearch } from './observe';
import { survey } from './survey';
import { declaredTemplates } from './url-templates';

export const searchQueries = {
  searchSurvey: survey,
  searchDeclared: declaredTemplates,
  searchObservation: observeSearch,
  searchFilter: planFilter,
  nextChange: awaitChange,
  searchFormAddress: ({ ref, text }) => formAddress(elementOf(ref), text),
  searchSuggestion: ({ ref, text }) => suggestionFor(elementOf(ref), text),
} satisfies Partial<PageQueries>;
