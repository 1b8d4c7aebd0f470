import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

/** Starts the program on an X display of its own, and uses it with pointer and keys. */
export const desktop: Driver = {
  name: 'desktop',
  marker: { key: 'desktop', fixtures: 'desktop flows' },
  eventKinds: ['action', 'screenshot', 'file', ...PROTOCOL_NAMES],
  load: () => import('./runs'),
};
