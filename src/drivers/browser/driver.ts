import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

/** Starts the program as a server, and uses it through a browser. */
export const browser: Driver = {
  name: 'browser',
  marker: { key: 'browser', fixtures: 'browser flows' },
  eventKinds: ['action', 'page', 'uncaught', 'file', ...PROTOCOL_NAMES],
  load: () => import('./runs'),
};
