// Finds the recovery codes that a page lists as plain text. Each of them opens the account without its second factor.
import { isLargerThan, textNodesIn } from '../flat-tree';
import { counts, newRoots, queryObserved } from '../mutations';
import { plainWords, wordList } from '../text/words';
import { learnCode } from './secrets';

const NAMES = `recovery code*, backup code*, back up code*, scratch code*, emergency code*, backup token*, backup verification code*,
  wiederherstellungscode*, backupcode*, ersatzcode*, codes de récupération, codes de secours, códigos de recupera*,
  códigos de respaldo, códigos de backup, codici di recupero, codici di backup, herstelcode*, резервные коды, коды восстановления,
  恢复码, 恢复代码, 备用码, リカバリーコード, バックアップコード, 복구 코드, 백업 코드`;
const RECOVERY_CODES = wordList(NAMES);
/** The headings under which a sentence may introduce the codes. */
const SECTIONS = wordList(
  `${NAMES}, factor, faktor*, facteurs, two step, 2 step, 2fa, mfa, authenti*, autentica*, security`,
);
const HEADINGS = 'title,h1,h2,h3,h4,h5,h6,legend,summary,[role=heading]';

const MIN_CODES = 4;
/** A page that hands out codes is small, and a large one must not pay for the search. */
const MAX_PAGE_ELEMENTS = 5000;
/** The codes come within this many lines of the words that name them. */
const MAX_LINES_BETWEEN = 20;

/** One run of letters and digits, groups with dashes, or groups that each hold a digit with single spaces. */
const CODE = /^(?=.{6,40}$)(?:[a-z\d]{3,}(?:-[a-z\d]{3,})*|(?:(?=[a-z]*\d)[a-z\d]{3,5}(?: |$)){2,})$/i;
/** A word such as "Download" may follow codes of its length. */
const WORD = /^[A-Z][a-z]+$/;
const BULLET = /^(?:\d{1,2}[.)]?|[-*•,])(?:\s+|$)/;

/** Returns nothing unless the line holds codes and no other words. */
function codesIn(line: string): string[] {
  const parts = CODE.test(line) ? [line] : line.split(/[\s,;]+/).filter(Boolean);
  return parts.every((part) => CODE.test(part) && !WORD.test(part)) ? parts : [];
}

function linesOf(root: Node): string[] {
  return [...textNodesIn(root)]
    .filter((text) => !text.parentElement?.matches('script,style'))
    .flatMap((text) => text.data.split('\n').map((line) => line.trim().replace(BULLET, '')))
    .filter(Boolean);
}

interface Run {
  firstLine: number;
  shape: string;
  codes: string[];
}

/** Codes of one shape with nothing between them. */
function runsIn(lines: string[]): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  for (const [at, line] of lines.entries()) {
    const codes = codesIn(line);
    if (codes.length === 0) run = undefined;
    for (const code of codes) {
      const shape = code.replace(/[a-z\d]/gi, 'x');
      if (run?.shape !== shape) {
        run = { firstLine: at, shape, codes: [] };
        runs.push(run);
      }
      run.codes.push(code);
    }
  }
  return runs;
}

function recoveryCodesIn(root: Node): string[] {
  const lines = linesOf(root);
  const isNamed = ({ firstLine }: Run): boolean =>
    RECOVERY_CODES.test(plainWords(lines.slice(Math.max(0, firstLine - MAX_LINES_BETWEEN), firstLine).join(' ')));
  // A menu's words may happen to be of one length, but have no digits.
  return runsIn(lines)
    .filter(({ codes }) => codes.length >= MIN_CODES && codes.some((code) => /\d/.test(code)))
    .filter(isNamed)
    .flatMap(({ codes }) => codes);
}

let searchedAt = -1;

/** Masks the page's recovery codes from now on. It costs nothing until the page changes or a shadow root is found. */
export function learnRecoveryCodes(): void {
  const hasChanged = searchedAt !== counts.all;
  if (!hasChanged && newRoots.length === 0) return;
  searchedAt = counts.all;
  const unsearched = newRoots.splice(0);
  if (isLargerThan(document, MAX_PAGE_ELEMENTS)) return;
  const headings = hasChanged
    ? queryObserved(HEADINGS)
    : unsearched.flatMap((root) => [...root.querySelectorAll(HEADINGS)]);
  const roots = headings
    .filter((heading) => SECTIONS.test(plainWords(heading.textContent)))
    .map((heading) => heading.getRootNode());
  for (const code of [...new Set(roots)].flatMap(recoveryCodesIn)) learnCode(code);
}
