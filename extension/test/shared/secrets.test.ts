import { expect, test } from 'vitest';
import vectors from '../../../protocol/testdata/masking.json';
import { SecretStore } from '../../src/shared/secrets';

function storeOf(secrets, capacity = 8) {
  const store = new SecretStore(capacity);
  for (const secret of secrets) store.add(secret);
  return store;
}

test.each(vectors)('masks $secrets in $text as the daemon does', ({ secrets, text, masked }) => {
  expect(storeOf(secrets).mask(text)).toBe(masked);
});

test('a full store forgets its oldest secret, and a repeated secret takes no room', () => {
  const store = storeOf(['first-1', 'second-2', 'third-3', 'third-3'], 2);
  expect(store.mask('first-1 second-2 third-3')).toBe('first-1 •••• ••••');
});

test('a secret with an unpaired surrogate is masked', () => {
  expect(storeOf(['broken\ud83d']).mask('a broken\ud83d b')).toBe('a •••• b');
});

test("a page's own dots are not counted as masking", () => {
  const store = storeOf(['hunter2!']);
  store.mask('Card •••• 4242');
  expect(store.maskCount).toBe(0);
  store.mask('hunter2!');
  expect(store.maskCount).toBe(1);
});

test('a secret is masked whichever of its characters are percent-encoded', () => {
  let seed = 7;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const alphabet = [...'aZ9 &%+\\"(é✓😀'];
  for (let round = 0; round < 300; round++) {
    const characters = ['k', ...Array.from({ length: 6 + random(12) }, () => alphabet[random(alphabet.length)]), '1'];
    const written = characters.map((each) => (random(2) ? encodeURIComponent(each) : each)).join('');
    expect(storeOf([characters.join('')]).mask(`<${written}>`)).toBe('<••••>');
  }
});
