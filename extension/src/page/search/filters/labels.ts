// Matches the labels and values that a caller writes with those on a page.
import { identifierWords, plainWords, setOf, wordsIn } from '../../dom/text/words';

/** Words that name the same thing in a filter's label. The first of each row stands for the rest. */
const SYNONYMS = [
  'min minimum from start starting after since earliest low lowest begin checkin arrival depart departure von ab desde de',
  'max maximum to end ending before until latest high highest under checkout return bis hasta',
  'place location city where near town ort stadt wo ville lieu ou ciudad donde ubicacion cidade onde dove citta waar plaats где город',
  'date when day datum wann quand fecha cuando quando дата',
  'price cost budget preis prix precio preco prezzo prijs pris cena цена',
  'category genre type kind department section kategorie categorie categoria',
  'sort order sorting sortieren sortierung trier tri ordenar ordina sorteren сортировка',
  'color colour farbe couleur colore kleur цвет',
  'brand manufacturer marke hersteller marque marca merk бренд',
].map((row) => row.split(' '));

const FILLERS = setOf('by the a an of only filter select choose show your range');

function singular(word: string): string {
  return word.length > 3 ? word.replace(/ies$/, 'y').replace(/(?<!s)s$/, '') : word;
}

function termsOf(text: string): string[] {
  const words = identifierWords(text)
    .replace(/ check (in|out) /g, ' check$1 ')
    .replace(' up to ', ' to ');
  return wordsIn(words)
    .filter((word) => !FILLERS.has(word))
    .map(singular);
}

const sense = (term: string): string => SYNONYMS.find((row) => row.includes(term))?.[0] ?? term;

/**
 * How well a control's own label, with the words around it, fits the label that was asked for. Zero unless
 * every word asked for is there. The same word beats a synonym, and the label beats its surroundings.
 */
export function labelFit(wanted: string, own: string, around = ''): number {
  const [asked, label, context] = [termsOf(wanted), termsOf(own), termsOf(around)];
  const worth = (term: string): number => {
    if (label.includes(term)) return 4;
    if (context.includes(term)) return 2.5;
    if (label.map(sense).includes(sense(term))) return 2;
    return context.map(sense).includes(sense(term)) ? 1 : 0;
  };
  const worths = asked.map(worth);
  if (worths.length === 0 || worths.includes(0)) return 0;
  const extra = label.filter((term) => !asked.map(sense).includes(sense(term))).length;
  return worths.reduce((sum, each) => sum + each, 0) / asked.length / (1 + extra / 8);
}

/** The one choice that a value names: exactly, or else as its beginning or some of its words. Counts as in "Jazz (12)" are ignored. */
export function choose<Choice>(
  value: string,
  choices: Choice[],
  wordings: (choice: Choice) => string[],
): Choice | undefined {
  const wanted = plainWords(value);
  const tests: ((wording: string) => boolean)[] = [
    (wording) => wording.trim().toLowerCase() === value.toLowerCase(),
    (wording) => wanted.trim() !== '' && plainWords(wording.replace(/\s*\([\d,. ]+\)\s*$/, '')) === wanted,
    (wording) => wanted.trim() !== '' && plainWords(wording).startsWith(wanted),
    (wording) => wanted.trim() !== '' && plainWords(wording).includes(wanted),
  ];
  for (const [rank, test] of tests.entries()) {
    const matches = choices.filter((choice) => wordings(choice).some(test));
    if (matches.length > 0) return matches.length === 1 || rank < 2 ? matches[0] : undefined;
  }
  return undefined;
}

export function switchOf(value: string): boolean | undefined {
  if (/^(true|yes|on|1|checked)$/i.test(value)) return true;
  return /^(false|no|off|0|unchecked)$/i.test(value) ? false : undefined;
}

/** The two ends of "10-50", "10 to 50" or "2027-01-01..2027-01-31". */
export function endsOf(value: string): [string, string] | undefined {
  const match =
    /^(.+?)(?:\s*\.\.\s*|\s+(?:to|-)\s+|\s*–\s*)(.+)$/.exec(value) ?? /^(\D?[\d.,]+)-(\D?[\d.,]+)$/.exec(value);
  return match?.[1] && match[2] ? [match[1], match[2]] : undefined;
}

/** Writes an ISO date as a text field's hint, such as "dd/mm/yyyy" or "TT.MM.JJJJ", asks. Other values stay as they are. */
export function inHintedFormat(value: string, hint: string): string {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(value) ?? [];
  const format = /\b(dd|tt|jj|mm|yyyy|jjjj|aaaa)([./-])(dd|mm)\2(yyyy|jjjj|aaaa|yy|dd)\b/i.exec(hint)?.[0];
  if (!year || !month || !day || !format) return value;
  return format.toLowerCase().replace(/[a-z]+/g, (part) => {
    if (part.length === 4) return year;
    if (part === 'yy') return year.slice(2);
    return part === 'mm' ? month : day;
  });
}
