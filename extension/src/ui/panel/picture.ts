// The live picture of a client's tab. It asks for the next frame only after the last, and only while it can be seen.

import type { Client } from '../clients';
import { el, type Row } from '../dom';
import { ask, askOrAlert } from '../worker-port';

const INTERVAL_MS = 600;

export function livePicture(): Required<Row<Client>> {
  const image = el('img');
  const element = el('button', { className: 'picture', title: 'Go to this tab', hidden: true }, image);
  let tabId: number | undefined;
  let isFollowing = false;

  const isInView = (): boolean => {
    const { top, bottom } = (element.parentElement ?? element).getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const follow = async (): Promise<void> => {
    if (isFollowing) return;
    isFollowing = true;
    while (tabId !== undefined && element.isConnected && !document.hidden) {
      const asked = tabId;
      const { picture } = isInView() ? await ask({ frameOf: asked, isFirst: element.hidden === true }) : {};
      if (picture && asked === tabId) {
        image.src = `data:image/jpeg;base64,${picture}`;
        element.hidden = false;
      }
      await new Promise((resolve) => setTimeout(resolve, INTERVAL_MS));
    }
    isFollowing = false;
  };
  // The worker sends a new view when the panel comes back on show, which starts this again.
  const update = ({ current }: Client): void => {
    if (current?.id !== tabId) element.hidden = true;
    tabId = current?.id;
    image.alt = `Picture of ${current?.title}. Go to this tab`;
    // A new card is put into the page just after its first update.
    queueMicrotask(follow);
  };
  element.onclick = () => tabId !== undefined && askOrAlert({ goTo: tabId });
  return { element, update };
}
