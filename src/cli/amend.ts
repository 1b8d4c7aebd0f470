import type { Command } from 'commander';
import { counted, visible } from '../base/display';
import {
  AMEND_WARNING,
  applyAmendments,
  previewAmendments,
  proposeAmendments,
  type Refusal,
} from '../engine/amend';
import { withPool, type Pool } from '../engine/pool';
import { parseJobs } from '../engine/record/options';
import { agrees } from '../engine/record/person';
import { EXIT, worstOf } from './exit-status';
import { PATHS } from './options';
import { ConsolePerson } from './person';
import { findTargets, openProjects, shownPath } from './targets';

interface Flags {
  yes?: boolean;
  dryRun?: boolean;
  allowChanged?: boolean;
  jobs?: number;
}

export function addCommand(program: Command): void {
  program
    .command('amend')
    .summary('update recorded requests whose fields changed, offline')
    .description(
      'For fixtures that make the same calls, in the same order and with the same outcome, but with other request fields: show the fields, ask, and write the new requests where a replay then passes. The responses stay as recorded.',
    )
    .argument(...PATHS)
    .option('-y, --yes', 'do not ask')
    .option('--dry-run', 'only show the fields')
    .option('--allow-changed', 'also keep an edit after which only text differs, for "retake bless"')
    .option('-j, --jobs <count>', 'replays at once (default: one for each core)', parseJobs)
    .action(async (paths: string[], flags: Flags) => {
      process.exitCode = await withPool(flags.jobs, (pool) => amend(paths, flags, pool));
    });
}

async function amend(paths: string[], flags: Flags, pool: Pool): Promise<number> {
  const person = new ConsolePerson(false);
  const { signal } = person;

  const report = (refused: readonly Refusal[]) =>
    refused.map(({ path, reason, errored, changed }) => {
      const remedy = changed ? ' Record it again, or run "retake amend --allow-changed" and then bless.' : '';
      person.say(`Not amended: ${shownPath(path)}: ${reason}${remedy}`);
      return errored ? EXIT.errored : EXIT.failed;
    });
  const { fixtures, projects, complaint } = findTargets(paths);
  if (complaint) return person.refuse(complaint);

  const { proposals, refused } = await proposeAmendments(fixtures, projects, pool, signal);
  if (signal.aborted) return person.refuse('nothing was written.');
  const statuses = report(refused);
  if (proposals.length === 0) {
    if (refused.length === 0) person.say('No recorded request has changed.');
    return worstOf(statuses);
  }
  process.stdout.write(visible(`${previewAmendments(proposals, shownPath).join('\n')}\n`));
  person.say(AMEND_WARNING);
  if (flags.dryRun) return worstOf(statuses);
  if (!flags.yes && !person.attends)
    return person.refuse('there is no terminal to ask on. Pass --yes to write this.');
  if (!flags.yes && !(await agrees(person, `Amend ${counted(proposals.length, 'fixture')}?`)))
    return person.refuse('nothing was written.');

  const applied = await applyAmendments(proposals, openProjects(), pool, {
    signal,
    allowChanged: flags.allowChanged,
  });
  for (const { before } of applied.written) person.say(`Amended ${shownPath(before.path)}`);
  return worstOf([
    ...statuses,
    ...report(applied.refused),
    applied.written.length + applied.refused.length < proposals.length ? EXIT.errored : EXIT.ok,
  ]);
}
