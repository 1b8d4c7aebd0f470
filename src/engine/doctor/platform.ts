import { counted, messageOf } from '../../base/display';
import { groupBy } from '../../base/group-by';
import { placeInMetadata, type Fixture } from '../../model/fixture';
import { tryIsolation } from '../../os/isolation';
import type { Examination } from './examination';
import { configPlace } from './findings';

/** `misfits` has the reason for each fixture that a run here would skip. */
export async function checkPlatform(
  started: readonly Fixture[],
  misfits: readonly string[],
  { project, findings }: Examination,
): Promise<void> {
  for (const [reason, { length }] of groupBy(misfits, (each) => each))
    findings.fact('skipped here', `${counted(length, 'fixture')}: ${reason}`);
  const session = started.find(({ metadata }) => metadata.terminal);
  const library = session && (await (await import('../../os/pty-library')).loadPtyLibrary());
  if (session && typeof library === 'string')
    findings.error(placeInMetadata(session, ['terminal'], 'name'), library);
  if (project.config.network !== 'isolated') return;
  await tryIsolation().then(
    () => findings.fact('network', 'can be isolated'),
    (error: unknown) => findings.error(configPlace(project, 'network'), messageOf(error)),
  );
}
