import { expect, test } from 'vitest';
import { hasEmptyMain } from '../../../src/page/search/loading';
import { render } from '../render';

test.each([
  ['<nav>Menu</nav><main> <div></div> </main>', true],
  ['<div role=main><p hidden>Template</p><script>0</script></div>', true],
  ['<main><p style="display:contents">Text</p></main>', false],
  ['<main><canvas></canvas></main>', false],
  ['<main><input></main>', false],
  ['<main hidden></main>', false],
  ['<nav>Menu</nav>', false],
])('the main region of %s is empty: %s', (html, isEmpty) => {
  render(html);
  expect(hasEmptyMain()).toBe(isEmpty);
});

test('text in a shadow root fills the main region', () => {
  render('<main><div id=host></div></main>');
  document.getElementById('host').attachShadow({ mode: 'open' }).append('Text');
  expect(hasEmptyMain()).toBe(false);
});
