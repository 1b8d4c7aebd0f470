import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

/** Starts the program on a pseudo-terminal. */
export const terminal: Driver = {
  name: 'terminal',
  marker: { key: 'terminal', fixtures: 'terminal sessions' },
  eventKinds: ['run', 'file', 'screen', 'resize', 'wait', ...PROTOCOL_NAMES],
  load: async () => ({ ...(await import('./replay')), ...(await import('./record/run')) }),
};
