import { expect, test } from 'vitest';
import { isAllowed } from '../../src/shared/sites';

test.each([
  ['any web address when there are no rules', {}, 'https://shop.test/cart', true],
  ['no browser page', {}, 'chrome://settings', false],
  ['no local file', {}, 'file:///notes.txt', false],
  ['no malformed address', {}, 'shop.test', false],
  ['a blob by its origin', { allow: [['shop.test']] }, 'blob:https://shop.test/1234', true],
  ['no blob of a denied site', { deny: ['bank.test'] }, 'blob:https://bank.test/1234', false],
  ['no subdomain of a denied site', { deny: ['bank.test'] }, 'https://www.bank.test/', false],
  ['no denied site written with capitals and a final dot', { deny: ['bank.test'] }, 'https://BANK.test./', false],
  ['a site whose name only ends like a denied one', { deny: ['bank.test'] }, 'https://riverbank.test/', true],
  ['no denied site, even on the allow list', { allow: [['a.test']], deny: ['x.a.test'] }, 'https://x.a.test/', false],
  ['a site that is on every allow list', { allow: [['a.test', 'b.test'], ['b.test']] }, 'https://b.test/', true],
  ['no site that one allow list omits', { allow: [['a.test', 'b.test'], ['b.test']] }, 'https://a.test/', false],
  ['nothing when an allow list is empty', { allow: [null] }, 'https://a.test/', false],
  ["not the daemon's own port", { ownPort: 7417 }, 'http://localhost:7417/', false],
  ["not the daemon's own port over IPv6", { ownPort: 7417 }, 'http://[::1]:7417/', false],
  ['another local port', { ownPort: 7417 }, 'http://localhost:3000/', true],
  ["the daemon's port number on another host", { ownPort: 7417 }, 'http://a.test:7417/', true],
])('the site rules allow %s', (_, rules, address, allowed) => {
  expect(isAllowed(rules, address)).toBe(allowed);
});
