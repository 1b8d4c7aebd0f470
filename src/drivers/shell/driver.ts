import { formatFor } from '../../formats/formats';
import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

/** Gives the commands of a transcript to one shell. */
export const shell: Driver = {
  name: 'shell',
  claim: (_, file) =>
    formatFor({ path: file }).transcripts && {
      ok: true,
      value: {
        can: { runsProgram: true, takesAdditions: true, explainsRequests: true, ownsProgram: false },
        options: undefined,
      },
    },
  eventKinds: ['file', ...PROTOCOL_NAMES],
  load: () => import('./run'),
};
