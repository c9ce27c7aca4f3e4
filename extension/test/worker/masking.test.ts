import { expect, test } from 'vitest';
import { maskFacts, maskPlainPasswords, maskSecrets, rememberSecret, typedSecrets } from '../../src/worker/masking';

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

test('only the gate is given facts as they were before masking', () => {
  const facts = { name: 'Delete example' };
  expect(maskFacts(facts)).toEqual({ name: 'Delete ••••' });
  expect(maskFacts(facts, true).unmasked).toEqual(facts);
});

test('a filled-in password is masked everywhere, a code on its own site, and a plain word only in a body', () => {
  const address = 'https://login.bank.test';
  for (const value of ['Filled-in-1', '482913', 'summer']) rememberSecret({ value, address, isPassword: true });
  const text = 'Filled-in-1 482913 summer';
  expect(maskSecrets(text, 'https://www.bank.test/')).toBe('•••• •••• summer');
  expect(maskSecrets(text, 'https://shop.test/')).toBe('•••• 482913 summer');
  expect(maskPlainPasswords('p=summer&q=summer+sale', address)).toBe('p=••••&q=summer+sale');
});
