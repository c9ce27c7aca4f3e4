// The page's half of auto-search. Each query only reads; daemon/internal/search acts on the answers.
import { elementOf } from '../targets/refs';
import { formAddress } from './controls/boxes';
import { suggestionFor } from './controls/suggestions';
import { planFilter } from './filters/plan';
import { nextChange } from './loading';
import { look } from './observe';
import { survey } from './survey';
import { declaredTemplates } from './url-templates';

export const searchQueries = {
  searchSurvey: survey,
  searchDeclared: declaredTemplates,
  searchLook: look,
  searchFilter: planFilter,
  searchWatch: ({ ms }: { ms: number }) => nextChange(ms),
  searchFormAddress: ({ box, query }: { box: string; query: string }) => formAddress(elementOf(box), query),
  searchSuggestion: ({ field, value }: { field: string; value: string }) => suggestionFor(elementOf(field), value),
};
