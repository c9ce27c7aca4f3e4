// The service worker's entry. Listeners are added at once, so that their events can wake it.
import { NoticeRelease } from '../shared/protocol';
import { watchHandovers } from './handover';
import { onNotice, startLink } from './link/link';
import { watchRecordedTab } from './recording';
import { handleRequest } from './router';
import { watchBrowser } from './tabs/events';
import { watchPopups } from './tabs/popups';
import { releaseCaller } from './tabs/tabs';
import { watchUserFocus } from './tabs/user-focus';
import { startUi } from './ui/page-ports';
import { welcomeOnInstall } from './ui/welcome';
import { watchWrites } from './writes/events';

watchBrowser();
watchHandovers();
watchPopups();
watchRecordedTab();
watchUserFocus();
watchWrites();
onNotice(NoticeRelease, (caller) => void releaseCaller(String(caller)));
startLink(handleRequest);
startUi();
welcomeOnInstall();
