import path from 'node:path';
import { excerpt } from '../../base/display';
import type { Place } from '../../base/source';
import { replayEnvironment } from '../../drivers/prepare/environment';
import { resolveCommand, type PreparedRun } from '../../drivers/prepare/prepare';
import {
  firstStep,
  placeInMetadata,
  placeOfCommand,
  type Fixture,
  type StepCommand,
} from '../../model/fixture';
import type { Metadata } from '../../model/schema';
import { isWithin, realPathOf, statOf } from '../../os/disk';
import { findExecutable } from '../../os/executable';
import type { Command } from '../../os/launch';
import { CONFIG_NAME } from '../../project/config';
import { interpreterOf } from '../../os/shebang';
import { manifestBuilding } from '../../project/init/survey';
import { hasStandIn } from '../../project/peer-config';
import { placeholdersFor } from '../../project/placeholders';
import type { Examination } from './examination';
import { configPlace } from './findings';
import { isBuildOutput, placesSearched, reportMissing, scriptOf } from './missing';

/** A replay as it would be prepared, with no file laid out and no setup run. */
interface ImaginedRun extends Examination, Pick<PreparedRun, 'cwd' | 'env' | 'placeholders'> {
  /** Whether a replay would have something at this path that is not there yet. */
  provides(file: string): boolean;
  /** What would have put it there, if more could than "files" and "setup". */
  providers?: string;
}

/** Checks what the config, and these fixtures, would start. */
export async function checkPrograms(fixtures: readonly Fixture[], examination: Examination): Promise<void> {
  const { project, findings, work } = examination;
  const { programs = {}, setup = [] } = project.config;
  const runs = fixtures.map((fixture) => ({
    fixture,
    prepared: imaginedRun(fixture.metadata, firstStep(fixture), examination),
  }));
  const bare = imaginedRun({}, {}, examination);
  if (!isWithin(work, bare.cwd) && !statOf(bare.cwd)?.isDirectory()) {
    findings.error(
      configPlace(project, 'cwd'),
      `the folder "${excerpt(bare.cwd)}" does not exist. Correct "cwd".`,
    );
  }

  const used = new Set<string>();
  const check = async (args: readonly string[], place: Place, prepared: ImaginedRun) => {
    used.add(await checkCommand(args, place, prepared));
  };
  // A fixture's own "env" and "files" can decide whether the config's commands are found.
  for (const prepared of runs.length > 0 ? runs.map((each) => each.prepared) : [bare]) {
    for (const [index, args] of setup.entries())
      await check(args, configPlace(project, 'setup', index), prepared);
  }
  for (const { fixture, prepared } of runs) {
    for (const [index, args] of (fixture.metadata.setup ?? []).entries()) {
      await check(args, placeInMetadata(fixture, ['setup', index]), prepared);
    }
    // Only its shell can tell what a transcript's commands would start.
    const [first, ...later] = fixture.steps;
    await check(fixture.transcript?.shell ?? first.args, placeOfCommand(fixture), prepared);
    for (const step of fixture.transcript ? [] : later) {
      const run = imaginedRun(fixture.metadata, { env: { ...first.env, ...step.env } }, examination);
      const provides = (file: string) => isWithin(work, file);
      await check(step.args, placeOfCommand(fixture, step), {
        ...run,
        provides,
        providers: '"files", "setup" or an earlier step',
      });
    }
  }
  for (const name of Object.keys(programs).filter((each) => !used.has(each))) {
    await check([name], configPlace(project, 'programs', name), bare);
  }
}

export function imaginedRun(
  metadata: Metadata,
  step: Pick<StepCommand, 'env'>,
  examination: Examination,
): ImaginedRun {
  const { project, work } = examination;
  const { config } = project;
  const placeholders = placeholdersFor(project, work, { values: new Map(), live: false });
  const hasSetup = [config.setup, metadata.setup].some((setup) => setup?.length);
  const files = Object.keys({ ...config.files, ...metadata.files }).map((name) => path.join(work, name));
  return {
    ...examination,
    placeholders,
    cwd: path.resolve(project.root, placeholders.expand(config.cwd ?? work)),
    env: replayEnvironment(project, metadata, step, work, placeholders),
    provides: (file) => isWithin(work, file) && (hasSetup || files.some((given) => isWithin(given, file))),
  };
}

/** Returns the name that `programs` would know the command by. */
async function checkCommand(args: readonly string[], where: Place, prepared: ImaginedRun): Promise<string> {
  const { project, findings, placeholders } = prepared;
  const { programs = {} } = project.config;
  const program = placeholders.expand(args[0] ?? '');
  const name = path.win32.basename(program);
  const mapped = Object.hasOwn(programs, name) ? programs[name]?.[0] : undefined;
  const place = mapped === undefined ? where : configPlace(project, 'programs', name);
  const searched =
    mapped === undefined
      ? placesSearched(program, prepared.cwd, prepared.env)
      : placesSearched(placeholders.expand(mapped), project.root, prepared.env);

  if (hasStandIn(mapped ?? program, project.config.peers)) return name;
  const command = resolveCommand(args, prepared);
  if (typeof command === 'string') {
    if (searched.some((file) => prepared.provides(file)))
      findings.fact(name, `comes from ${prepared.providers ?? '"files" or "setup"'}`);
    else reportMissing(name, searched, place, placeholders.restore(command), prepared);
    return name;
  }
  const script = scriptOf(command, command.leadingArgs ?? command.args);
  const file = script === undefined ? undefined : path.resolve(command.cwd, script);
  // A fixture may well record what an interpreter says of a file that is not there.
  const isOurs = file !== undefined && (mapped !== undefined || isWithin(project.root, file));
  if (script !== undefined && isOurs && !statOf(file) && !prepared.provides(file)) {
    reportMissing(name, [file], place, describeMissingScript(script, prepared), prepared);
  } else if (!warnOfInstalledCopy(name, command, searched, place, prepared)) {
    findings.fact(name, placeholders.restore([command.executable, ...(isOurs ? [file] : [])].join(' ')));
  }
  await checkInterpreter(command, place, prepared);
  return name;
}

function describeMissingScript(script: string, { project, placeholders }: ImaginedRun): string {
  const shown = excerpt(placeholders.restore(script));
  return !path.isAbsolute(script) && statOf(path.join(project.root, script))
    ? `the script "${shown}" is not in the folder where a replay starts. Write "\${retake.root}/${shown}".`
    : `the script "${shown}" does not exist. Correct the path, or have "build" make it.`;
}

function warnOfInstalledCopy(
  name: string,
  { executable, leadingArgs }: Command & { leadingArgs?: string[] },
  searched: readonly string[],
  place: Place,
  prepared: ImaginedRun,
): boolean {
  const { project, survey, findings } = prepared;
  const manifest = manifestBuilding(name, survey);
  const isChosen =
    leadingArgs !== undefined ||
    (searched.length === 1 && Object.hasOwn(project.config.programs ?? {}, name));
  if (manifest === undefined || isChosen || isWithin(realPathOf(project.root), realPathOf(executable)))
    return false;
  // Once it is built, the project's own comes first.
  const earlier = searched.slice(0, Math.max(searched.indexOf(executable), 0));
  if (earlier.some((file) => isWithin(project.root, file) && isBuildOutput(project, file) === 'likely'))
    return false;
  const remedy = project.configSource
    ? `Map it to the project's own under "programs" in ${CONFIG_NAME}.`
    : 'Run "retake init".';
  findings.warning(
    place,
    `"${excerpt(name)}" is the installed ${executable}, not the one that ${manifest} builds. ${remedy}`,
  );
  return true;
}

async function checkInterpreter(command: Command, place: Place, prepared: ImaginedRun): Promise<void> {
  const { findings, toolchains, placeholders, work } = prepared;
  const [interpreter] = interpreterOf(command.executable) ?? [];
  const executable = interpreter && findExecutable(interpreter, command.cwd, command.env);
  if (interpreter !== undefined && !executable) {
    const script = placeholders.restore(command.executable);
    findings.error(
      place,
      `${script} needs "${excerpt(interpreter)}", which is not found. Install it, or correct the "#!" line.`,
    );
    return;
  }
  const cwd = [command.cwd, work].find(statOf);
  if (cwd === undefined) return;
  await toolchains.checkInReplay({ ...command, cwd }, place);
  if (executable) await toolchains.checkInReplay({ ...command, cwd, executable }, place);
}
