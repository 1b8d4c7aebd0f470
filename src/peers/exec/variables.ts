import path from 'node:path';
import { isWithin } from '../../os/disk';
import type { PeerContext } from '../line';

/** The environment of the fixture's current command, without and with what Retake's peers and clock add. */
export interface CommandEnvironment {
  own: NodeJS.ProcessEnv;
  whole: NodeJS.ProcessEnv;
}

/** Names that say what a program acts on, such as KUBECONFIG, AWS_PROFILE and PGHOST. */
const CHOOSES_TARGET =
  /^(?:\w*_)?ENV$|(?:CONFIG|CONTEXT|PROFILE|REGION|NAMESPACE|HOST|ENVIRONMENT|STAGE|WORKSPACE|PROJECT|CLUSTER|DATABASE)$/;

/**
 * Those of a call that are stored and compared. The rest may hold anything, secrets included, and what the program
 * has merely inherited differs between machines.
 */
export function comparedVariables(
  env: Readonly<Record<string, string>>,
  { whole }: CommandEnvironment,
  { name: program, config: { matchEnv = [] }, givenVariables }: PeerContext,
): Record<string, string> | undefined {
  const prefix = `${program.toUpperCase().replace(/\W/g, '_')}_`;
  const isUsual = (name: string) => name.startsWith(prefix) || CHOOSES_TARGET.test(name);
  // A program that takes away its fixture's choice of target has chosen another.
  const removed = givenVariables.flatMap((name) =>
    whole[name] && !(name in env) ? [[name, ''] as const] : [],
  );
  const compared = [...Object.entries(env), ...removed]
    .filter(([name, value]) => matchEnv.includes(name) || (isUsual(name) && value !== whole[name]))
    .filter(([name]) => !matchEnv.includes(`!${name}`))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return compared.length > 0 ? Object.fromEntries(compared) : undefined;
}

/** The caller's, without what leads to Retake. A replay does not run the real program, so nothing that it does may be recorded. */
export function realEnvironment(
  env: Readonly<Record<string, string>>,
  { own, whole }: CommandEnvironment,
  standIns: string,
): NodeJS.ProcessEnv {
  const added = Object.keys({ ...own, ...whole }).filter(
    (name) => whole[name] !== own[name] && env[name] === whole[name],
  );
  const folders = env.PATH?.split(path.delimiter).filter((folder) => !isWithin(standIns, folder));
  return {
    ...env,
    ...Object.fromEntries(added.map((name) => [name, own[name]])),
    PATH: folders?.join(path.delimiter),
  };
}
