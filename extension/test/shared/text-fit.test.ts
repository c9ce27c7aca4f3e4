import { expect, test } from 'vitest';
import { bestFit, Fit } from '../../src/shared/text-fit';

test.each([
  ['Follow', 'Follow us', 'whole'],
  ['Follow', 'Unfollow', 'inside'],
  ['Follow', 'Following', 'start'],
  ['Follow', 'Unfollow or follow', 'whole'],
  ['Item 4', 'Item 43', 'inside'],
  ['Inbox', 'Inbox3', 'whole'],
  ['About', 'HomeAbout', 'whole'],
  ['ändern', 'verändern', 'inside'],
  ['保存', '下書きを保存する', 'whole'],
  ['Follow', 'Share', 'none'],
])('%s in %s fits as %s', (wanted, text, fit) => {
  expect(bestFit(text, new RegExp(wanted, 'gi'))).toBe(Fit[fit]);
});
