// The service worker's entry. Listeners are added at once, so that their events can wake it.
import { NoticeRelease } from '../shared/protocol';
import { watchBrowser } from './events';
import { watchFront } from './front';
import { onNotice, startLink } from './link';
import { handleRequest } from './requests';
import { releaseCaller } from './tabs';
import { startUi } from './ui';

watchBrowser();
watchFront();
onNotice(NoticeRelease, (caller) => void releaseCaller(String(caller)));
startLink(handleRequest);
startUi();
