import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

/** Starts the program with pipes for its streams. */
export const pipes: Driver = {
  name: 'pipes',
  eventKinds: ['run', 'file', 'screen', 'resize', 'wait', ...PROTOCOL_NAMES],
  load: async () => ({ ...(await import('./replay')), ...(await import('./record')) }),
};
