import { expect, test } from 'vitest';
import { parseCode } from '../../../src/worker/link/pairing';

test.each(['7417-ABCD-EFGH-IJKL-MNOP', ' 7417 abcd efgh ijkl mnop\r\n', '7417–A8CD–EFGH–1JKL–MN0P'])(
  'the code %j is understood',
  (code) => {
    expect(parseCode(code)).toEqual({ port: 7417, key: 'ABCDEFGHIJKLMNOP', fresh: true });
  },
);

test.each(['', 'ABCD-EFGH-IJKL-MNOP', '7417-ABCD-EFGH-IJKL', '70000-ABCD-EFGH-IJKL-MNOP'])(
  'the code %j is refused',
  (code) => {
    expect(() => parseCode(code)).toThrow('A code looks like');
  },
);
