import type { Command } from 'commander';
import { counted, visible } from '../base/display';
import { applyAmendments, proposeAmendments, type Refusal } from '../engine/amend';
import { previewAmendments, warningAbout } from '../engine/amend-preview';
import { withPool, type Pool } from '../engine/pool';
import { collect, parseJobs } from '../engine/record/options';
import { agrees } from '../engine/record/person';
import { Questions, type GivenAnswers } from './amend-questions';
import { EXIT, worstOf } from './exit-status';
import { PATHS } from './options';
import { ConsolePerson } from './person';
import { findTargets, openProjects, shownPath } from './targets';

interface Flags extends GivenAnswers {
  addCalls?: boolean;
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
      'For fixtures that make the same calls, in the same order and with the same outcome, but with other request fields: show the fields, ask, and write the new requests where a replay then passes. The responses stay as recorded. With --add-calls, also answer each call that a fixture lacks from another fixture of the project.',
    )
    .argument(...PATHS)
    .option('--add-calls', 'also add new calls, with the responses that other fixtures have for them')
    .option(
      '--use <id>',
      'where fixtures answer a new call in several ways, take this one (repeatable)',
      collect,
    )
    .option(
      '--response <call=json>',
      'where none or several answer a new call, take this JSON or @FILE (repeatable)',
      collect,
    )
    .option('-y, --yes', 'do not ask before writing')
    .option('--dry-run', 'only show the changes')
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
    refused.map(({ path, reason, errored, changed, lacksCall }) => {
      const again = `retake amend ${flags.addCalls ? '--add-calls ' : ''}--allow-changed`;
      const remedy =
        (changed ? ` Record it again, or run "${again}" and then bless.` : '') +
        (lacksCall ? ' Record it again, or run "retake amend --add-calls".' : '');
      person.say(`Not amended: ${shownPath(path)}: ${reason}${remedy}`);
      return errored ? EXIT.errored : EXIT.failed;
    });
  if (!flags.addCalls && (flags.use ?? flags.response))
    return person.refuse('--use and --response are about new calls. Pass --add-calls too.');
  const { fixtures, projects, complaint } = findTargets(paths);
  if (complaint) return person.refuse(complaint);

  const questions = new Questions(flags, person);
  const ask = flags.addCalls ? questions.ask : undefined;
  const { proposals, refused } = await proposeAmendments(fixtures, projects, pool, { signal, ask });
  if (signal.aborted) return person.refuse('nothing was written.');
  questions.sayUnused();
  const statuses = report(refused);
  if (proposals.length === 0) {
    if (refused.length === 0) person.say('No recorded request has changed.');
    return worstOf(statuses);
  }
  process.stdout.write(visible(`${previewAmendments(proposals, shownPath).join('\n')}\n`));
  person.say(warningAbout(proposals));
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
