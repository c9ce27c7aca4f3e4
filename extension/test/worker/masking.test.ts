import { expect, test } from 'vitest';
import { maskFacts, maskSecrets, typedSecrets } from '../../src/worker/masking';

typedSecrets.add('example');

test.each([
  ['nested text', { tree: [{ children: [{ text: 'an example' }] }] }, { tree: [{ children: [{ text: 'an ••••' }] }] }],
  ['a bare message', 'No example here', 'No •••• here'],
  [
    "a URL's path and query, but not its host",
    { url: 'https://example.test/example?q=example' },
    { url: 'https://example.test/••••?q=••••' },
  ],
  ['no file bytes or digest', { bytes: 'example=', digest: 'example' }, { bytes: 'example=', digest: 'example' }],
  ['no value of another type', { count: 3, tab: null, closed: false }, { count: 3, tab: null, closed: false }],
])('an answer is masked in %s', (_, answer, masked) => {
  expect(maskSecrets(answer)).toEqual(masked);
});

test.each([
  [{ name: 'Delete example' }, true],
  [{ name: 'Delete', title: 'example' }, false],
  [{ name: 'Card •••• 4242' }, false],
  [{ name: 'Delete', obscured: true }, true],
])('the facts %j are marked as obscured: %s', (facts, obscured) => {
  expect(maskFacts(facts).obscured).toBe(obscured);
});
