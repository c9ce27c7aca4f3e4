// The browser puts a window that does not take the focus behind the one that has it. Only a page can measure the
// screen, so the approval window moves itself to where it can be seen.
import { APPROVAL_WINDOW } from '../../shared/ui-messages';

/** Does nothing if the screen has no room on either side. */
export async function moveBesideBrowser(): Promise<void> {
  const [own, { left = 0, top, width = 0 }] = await Promise.all([
    chrome.windows.getCurrent(),
    chrome.windows.getLastFocused({ windowTypes: ['normal'] }),
  ]);
  if (own.id === undefined || own.type !== 'popup' || own.focused) return;
  const { availLeft = 0, availWidth } = screen as Screen & { availLeft?: number };
  const place = [left + width, left - APPROVAL_WINDOW.width].find(
    (x) => x >= availLeft && x + APPROVAL_WINDOW.width <= availLeft + availWidth,
  );
  if (place !== undefined) await chrome.windows.update(own.id, { left: place, top, ...APPROVAL_WINDOW });
}
