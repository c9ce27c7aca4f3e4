// The page's half of auto-search. Each query only reads; daemon/internal/search acts on the answers.
import { elementOf } from '../refs';
import { formAddress } from './boxes';
import { declaredTemplates } from './declared';
import { planFilter } from './filters';
import { nextChange } from './loading';
import { look } from './look';
import { suggestionFor } from './suggestions';
import { survey } from './survey';

export const searchQueries = {
  searchSurvey: survey,
  searchDeclared: declaredTemplates,
  searchLook: look,
  searchFilter: planFilter,
  searchWatch: ({ ms }: { ms: number }) => nextChange(ms),
  searchFormAddress: ({ box, query }: { box: string; query: string }) => formAddress(elementOf(box), query),
  searchSuggestion: ({ field, value }: { field: string; value: string }) => suggestionFor(elementOf(field), value),
};
