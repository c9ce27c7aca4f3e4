import { expect, test } from 'vitest';
import { needsUser } from '../../../src/page/dom/login';
import { render } from '../render';

test.each([
  ['<input><input type=password>', 'login'],
  ['<form><input><input><input type=password><button>Log in</button></form>', 'login'],
  ['<form><input><input type=password><button>Weiter</button></form>', 'login'],
  ['<form><input><input type=password><button>Save</button></form>', undefined],
  ['<div><input><input><input type=password><button>OK</button></div>', undefined],
  ['<input type=password hidden>', undefined],
  ['<input type=password autocomplete=new-password>', undefined],
  ['<input autocomplete=one-time-code>', 'code'],
  ['<div class=h-captcha>Check</div><input type=password>', 'captcha'],
])('%s needs the user for %s', (html, need) => {
  render(html);
  expect(needsUser()).toBe(need);
});
