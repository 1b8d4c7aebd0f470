import { counted } from '../base/display';
import { exactly } from '../base/lines';
import { restoreUnedited } from '../base/shell-words';
import { withContext } from '../compare/locate';
import { undoRewrites } from '../engine/bless/bless';
import { withPool } from '../engine/pool';
import {
  describeUpstreams,
  ONE_COMMAND,
  planAgain,
  recordAgain,
  shownCommands,
  takesCommand,
  type Plan,
  type Renewal,
} from '../engine/record/again';
import { withGivenValues, withTypedValues } from '../engine/record/given-secrets';
import type { AgainFlags as SharedFlags } from '../engine/record/options';
import { agrees, type Person } from '../engine/record/person';
import { shownCommand } from '../engine/record/shown-command';
import { diffLines } from '../engine/report/diff-text';
import type { Rewrite } from '../engine/write';
import type { Fixture } from '../model/fixture';
import { findHunks } from '../model/hunks';
import { recordedRunText } from '../model/run-text';
import { readSource } from '../os/disk';
import { splitTypedCommand } from '../os/typed-command';
import { secretsOf } from '../project/placeholders';
import { hidden } from '../secrets/shown';
import { EXIT } from './exit-status';
import { coloursFor } from './output';
import { ConsolePerson } from './person';
import { findTargets, shownPath, shownPlace } from './targets';

export interface AgainFlags extends SharedFlags {
  yes?: boolean;
}

/** `args`, if there are any, is the command for this run of a single fixture. */
export async function recordAgainCommand(
  paths: string[],
  args: string[],
  flags: AgainFlags,
): Promise<number> {
  const person = new ConsolePerson(false);

  if (paths.length === 0) return person.refuse('name the fixtures to record again, or "." for all of them.');
  const { fixtures, projects, complaint } = findTargets(paths);
  if (complaint) return person.refuse(complaint);
  if (args.length > 0 && fixtures.length > 1)
    return person.refuse('a command after "--" is for one fixture. Name just that one.');

  let status: number = EXIT.ok;
  const plans = fixtures.flatMap((file) => {
    const plan = planAgain(file, projects);
    if (!plan.ok) status = person.refuse(`${shownPlace(plan.problems[0])}: ${plan.problems[0].message}`);
    else if (args.length > 0 && !takesCommand(plan.value)) {
      status = person.refuse(`${shownPath(file)}: ${ONE_COMMAND}`);
      return [];
    }
    return plan.ok
      ? [
          {
            ...plan.value,
            args: args.length > 0 ? args : plan.value.args,
            clock: flags.clock,
            proxy: flags.proxy,
          },
        ]
      : [];
  });
  if (plans.length === 0) return status;
  showPlans(plans, person);
  if (!flags.yes && !person.attends)
    return person.refuse(
      'that acts on live systems, and there is no terminal to ask on. Pass --yes to go ahead.',
    );
  if (!flags.yes && !(await confirmPlans(plans, person))) return person.refuse('nothing was run.');

  const given = await withGivenValues(plans, person);
  const rewrites: Rewrite[] = [];
  const secretsByFile = new Map(
    given.map(({ fixture, setting }) => [fixture.source.path, secretsOf(setting.project)]),
  );
  const onRenewal = (file: string, renewal: Renewal) => {
    if (renewal.kind === 'refused')
      status = person.refuse(`${shownPath(file)}: left as it was: ${renewal.reason}`);
    else if (renewal.kind === 'unchanged')
      person.say(`Left ${shownPath(file)} alone: only timing or masked text differs.`);
    else {
      rewrites.push(renewal.rewrite);
      person.say(`Recorded ${shownPath(file)} again:`);
      // The old recording may be from before its secret was listed.
      const secrets = secretsByFile.get(file) ?? new Map<string, string>();
      const runTextOf = (fixture: Fixture) => hidden(recordedRunText(fixture), secrets);
      showDifference(runTextOf(renewal.old), runTextOf(renewal.renewed));
    }
  };
  await withPool(flags.jobs ?? 1, (pool) =>
    recordAgain(given, projects, pool, person, { allowFailure: flags.allowFailure ?? false, onRenewal }),
  );
  if (rewrites.length > 0 && !flags.yes) await offerUndo(rewrites, person);
  return status;
}

function showPlans(plans: readonly Plan[], person: Person): void {
  person.say('To be run live:');
  for (const plan of plans.map(withTypedValues)) {
    const [name, commands] = [shownPath(plan.fixture.source.path), shownCommands(plan)];
    person.say(`  ${name}:${commands.length === 1 ? ` ${commands.join('')}` : ''}`);
    for (const command of commands.length === 1 ? [] : commands) person.say(`    ${command}`);
  }
  person.say(`Upstreams: ${describeUpstreams(plans)}`);
}

async function confirmPlans(plans: readonly Plan[], person: Person): Promise<boolean> {
  for (;;) {
    const answer = await person.ask(
      `Record ${counted(plans.length, 'fixture')} again? [y/N, or e to edit the command for this run] `,
    );
    if (!/^e(dit)?$/i.test(answer?.trim() ?? '')) return /^y(es)?$/i.test(answer?.trim() ?? '');
    for (const plan of plans) {
      if (!takesCommand(plan)) {
        person.say(`${shownPath(plan.fixture.source.path)}: ${ONE_COMMAND}`);
        continue;
      }
      const shown = shownCommand(plan.args, plan.setting.project);
      const line = (await person.ask('$ ', shown)) ?? shown;
      const args = splitTypedCommand(line);
      if (typeof args === 'string') person.say(`That command was not taken: ${args}`);
      else if (line !== shown) plan.args = restoreUnedited(args, shown, plan.args);
    }
    showPlans(plans, person);
  }
}

function showDifference(old: string, renewed: string): void {
  const hunks = withContext(old, findHunks('stdout', old, renewed, exactly));
  for (const line of diffLines(hunks, coloursFor(process.stdout))) process.stdout.write(`  ${line}\n`);
}

async function offerUndo(rewrites: readonly Rewrite[], person: Person): Promise<void> {
  if (!(await agrees(person, `Undo, and restore ${counted(rewrites.length, 'old recording')}?`))) return;
  for (const [file, outcome] of await undoRewrites(rewrites, readSource)) {
    person.say(
      outcome.kind === 'written'
        ? `Restored ${shownPath(file)}`
        : `Not restored: ${shownPath(file)}: ${outcome.reason}`,
    );
  }
}
