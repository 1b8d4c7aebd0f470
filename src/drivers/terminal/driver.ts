import { PROTOCOLS } from '../../model/traffic';
import type { Driver } from '../driver';

/** Starts the program on a pseudo-terminal. */
export const terminal: Driver = {
  name: 'terminal',
  marker: { key: 'terminal', fixtures: 'terminal sessions' },
  eventKinds: ['file', 'screen', 'resize', 'wait', ...PROTOCOLS],
  load: async () => ({ ...(await import('./replay')), ...(await import('./record/run')) }),
};
