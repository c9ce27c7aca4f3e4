import { expect, test } from 'vitest';
import { learnRecoveryCodes } from '../../../src/page/dom/masking/recovery-codes';
import { mask, secrets } from '../../../src/page/dom/masking/secrets';
import { flushMutations } from '../../../src/page/dom/mutations';
import { render } from '../render';

const items = (codes, before = () => '') => codes.map((code, at) => `<li>${before(at)}<code>${code}</code>`).join('');

function learnedFrom(html) {
  const known = secrets.values;
  render(html);
  flushMutations();
  learnRecoveryCodes();
  return secrets.values.filter((value) => !known.includes(value));
}

test.each([
  [
    'a list',
    'a1b2c-3d4e5 f6a7b-8c9d0 aabbc-cddee 12345-67890',
    (codes) => `<h2>Recovery codes</h2><ul>${items(codes)}</ul>`,
  ],
  [
    'numbered digits with a space',
    '1234_5678 2345_6789 3456_7890 4567_8901',
    (codes) => `<h1>Your backup codes</h1><p>Use each once.<ol>${items(codes, (at) => `<i>${at + 1}.</i>`)}</ol>`,
  ],
  [
    'lines under a sentence',
    'k3j4m5n6 qwertzui p7r2s4t5 u6v7w2x3',
    (codes) =>
      `<h1>Two-factor authentication</h1><p>Save these <b>recovery</b> codes.<pre>${codes.join('\n')}</pre><a>Download</a>`,
  ],
  [
    'columns',
    'AB12-CD34-EF56 GH78-IJ90-KL12 MN34-OP56-QR78 ST90-UV12-WX34',
    ([a, b, c, d]) => `<h3>Wiederherstellungscodes</h3><textarea readonly>${a}  ${b}\n${c}  ${d}</textarea>`,
  ],
  ['one line', '830114 927465 118273 550921', (codes) => `<h2>バックアップコード</h2><p>${codes.join(', ')}</p>`],
  [
    'one line with spaces alone',
    '730114 827465 218273 650921',
    (codes) => `<h2>Backup codes</h2><p>${codes.join(' ')}</p>`,
  ],
])('recovery codes in %s are masked', (_, written, page) => {
  const codes = written.split(' ').map((code) => code.replace('_', ' '));
  expect(learnedFrom(page(codes))).toEqual(codes);
  expect(codes.map(mask)).toEqual(codes.map(() => '••••'));
});

test.each([
  [
    'vouchers',
    `<h1>Security</h1><h2>Gift codes</h2><ul>${items(['GIFT-1001', 'GIFT-1002', 'GIFT-1003', 'GIFT-1004'])}</ul>`,
  ],
  ['a menu', `<h1>Recovery codes</h1><ul>${items(['Account', 'Profile', 'Billing', 'Devices'])}</ul>`],
  ['dates', `<h1>Recovery codes used</h1><ul>${items(['2026-01-02', '2026-01-09', '2026-02-11', '2026-03-01'])}</ul>`],
  [
    'commits',
    `<h1>Security</h1><ul>${items(['9c5352b', 'f190fc6', '3023fd4', '57a41ba'], () => '<a>Add recovery codes</a>')}</ul>`,
  ],
  [
    'numbers far below',
    `<h1>Recovery codes</h1>${'<p>Some other text'.repeat(30)}<ul>${items(['100001', '100002', '100003', '100004'])}</ul>`,
  ],
])('nothing is masked in %s', (_, html) => {
  expect(learnedFrom(html)).toEqual([]);
});
