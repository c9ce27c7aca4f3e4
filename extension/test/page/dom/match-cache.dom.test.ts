import { expect, test } from 'vitest';
import { observe, queryObserved, stopObserving } from '../../../src/page/dom/mutations';

test('cached matches equal a fresh search after any run of mutations', () => {
  let seed = 7;
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const selector = 'input:not([type=hidden]),[role=dialog]';
  document.body.innerHTML = '<div></div>';
  observe(document);
  const pick = (tags) => {
    const all = [document.body, ...document.body.querySelectorAll(tags)];
    return all[below(all.length)];
  };
  const notBody = (element) => (element === document.body ? undefined : element);
  const mutations = [
    () =>
      pick('div').insertAdjacentHTML('afterbegin', ['<div></div>', '<input>', '<div><input></div>', 'text'][below(4)]),
    () => notBody(pick('div,input'))?.remove(),
    () => notBody(pick('input'))?.setAttribute('type', ['hidden', 'text'][below(2)]),
    () => notBody(pick('div'))?.setAttribute('role', ['dialog', 'note'][below(2)]),
    () => document.body.append(notBody(pick('div,input')) ?? ''),
  ];
  for (let round = 0; round < 600; round++) {
    for (let count = below(4); count > 0; count--) mutations[below(7) % mutations.length]();
    const [cached, fresh] = [queryObserved(selector), [...document.querySelectorAll(selector)]];
    expect(cached.length === fresh.length && cached.every((each, at) => each === fresh[at])).toBe(true);
  }
  stopObserving();
});
