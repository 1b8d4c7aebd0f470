import { PROTOCOL_NAMES } from '../../peers/protocols';
import type { Driver } from '../driver';

const can = { runsProgram: false, takesAdditions: true, explainsRequests: false, ownsProgram: false };

/** Has the config's harness command replay a fixture. Its options are that command. */
export const commandHarness: Driver<string[]> = {
  name: 'command harness',
  claim: ({ config: { harness } }) =>
    harness && harness.command ? { ok: true, value: { can, options: harness.command } } : undefined,
  eventKinds: ['file', ...PROTOCOL_NAMES],
  async examine({ config: { harness } }, _used, doctor) {
    if (harness && harness.command)
      await doctor.checkCommand(
        harness.command,
        ['harness', 'command'],
        'Build it, or correct the harness\'s "command".',
      );
  },
  load: () => import('./run'),
};
