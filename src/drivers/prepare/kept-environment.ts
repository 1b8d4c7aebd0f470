import type { KeptEnvironment } from '../../model/run';
import { withAdditions } from '../../os/additions';
import { shimsFor, withShims } from './child-programs';
import type { PreparedRun } from './prepare';
import type { RunFolders } from './run-folders';

/**
 * For a person's shell in the run's folder. The peers' addresses and stand-ins stay in it, though nothing answers there
 * any more: without them, a call would go to the real server or program.
 */
export function keptEnvironmentOf(prepared: PreparedRun, paths: RunFolders): KeptEnvironment {
  const shims = prepared.shims ?? shimsFor(prepared, paths);
  const env = withAdditions(shims ? withShims(prepared.env, shims, '') : prepared.env, prepared.additions);
  const sentences = [
    'This is the scratch folder as the replay left it, with its environment.',
    prepared.traffic && 'Its peers have stopped, so calls to them fail.',
    prepared.wrapper && "This shell's network is not isolated.",
  ];
  // A terminal has a width of its own.
  return { env: { ...env, COLUMNS: undefined }, note: sentences.filter(Boolean).join(' ') };
}
