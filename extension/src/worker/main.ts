import { Refusal } from '../refusal';
import { startLink } from './link';
import { startUi } from './ui';

startLink((method) => Promise.reject(new Refusal('internal', `Unknown request ${method}.`)));
startUi();
