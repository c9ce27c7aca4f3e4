import { expect, test } from 'vitest';
import { Validation } from '../../../src/page/actions/validation';
import { render } from '../render';

function messagesAfter(check) {
  const field = render('<form><input id=it><button>Go</button></form>');
  const validation = new Validation(document.querySelector('button'));
  check(field);
  return validation.finish(false).map(({ message }) => message);
}

test('a field that the browser rejects is invalid', () => {
  expect(messagesAfter((field) => Object.assign(field, { required: true }).reportValidity())).toHaveLength(1);
});

test('a field that is required only while a script tests it is not', () => {
  const probe = (field) => {
    Object.assign(field, { required: true }).checkValidity();
    field.required = false;
  };
  expect(messagesAfter(probe)).toEqual([]);
});

test('a message that the page shows and then clears is kept', () => {
  const warn = (field) => {
    field.setCustomValidity('That name is taken.');
    field.reportValidity();
    field.setCustomValidity('');
  };
  expect(messagesAfter(warn)).toEqual(['That name is taken.']);
});
