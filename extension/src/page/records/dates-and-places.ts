// Dates and places as listings write them.

const MONTH_NAMES = `jan january januar janvier enero feb february februar février febrero mar march märz mars marzo apr april avril abril
  may mai mayo jun june juni juin junio jul july juli juillet julio aug august août agosto sep sept september septembre septiembre
  oct october okt oktober octobre octubre nov november novembre noviembre dec december dez dezember déc décembre diciembre`;
const MONTH = `(?:${MONTH_NAMES.replace(/\s+/g, '|')})\\.?`;
const DATE = new RegExp(
  [
    '\\b\\d{4}[-/.]\\d\\d[-/.]\\d\\d\\b',
    '\\b\\d\\d?[/.]\\d\\d?[/.]\\d{4}\\b',
    '\\d{4}[年년] ?\\d\\d?[月월] ?\\d\\d?[日일]',
    `\\b\\d\\d?(?:\\.|st|nd|rd|th)? (?:de )?${MONTH},? (?:de )?\\d{4}\\b`,
    `\\b${MONTH} \\d\\d?(?:st|nd|rd|th)?,? \\d{4}\\b`,
  ].join('|'),
  'i',
);

const WEEKDAY = '(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\\.?,? ';
/** A date with no year counts only where it starts a line, unlike that of "Free delivery Mon, Jan 5". */
const DAY = new RegExp(`^(?:${WEEKDAY})?(?:${MONTH} \\d\\d?|\\d\\d? ${MONTH})(?=$|,| at\\b)`, 'i');
const PLACE =
  /^\p{Lu}[^$€£]{2,60}, [A-Z]{2}$|^(\p{Lu}\S* ){1,4}(Hall|Cent(er|re)|Arena|Theat(er|re)|Stadium|Club|Park)(,.{2,40})?$/u;

export function dateIn(text: string): string | undefined {
  return (DATE.exec(text) ?? DAY.exec(text))?.[0];
}

export function isPlace(phrase: string): boolean {
  return PLACE.test(phrase);
}
