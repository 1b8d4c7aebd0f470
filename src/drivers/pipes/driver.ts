import { PROTOCOLS } from '../../model/traffic';
import type { Driver } from '../driver';

/** Starts the program with pipes for its streams. */
export const pipes: Driver = {
  name: 'pipes',
  eventKinds: ['file', 'screen', 'resize', 'wait', ...PROTOCOLS],
  load: async () => ({ ...(await import('./replay')), ...(await import('./record')) }),
};
