import { mkdirSync } from 'node:fs';
import path from 'node:path';
import { commandLine } from '../../base/display';
import { compilePattern } from '../../base/patterns';
import type { ValuePath } from '../../base/values';
import { clockIn } from '../../model/clock';
import { firstStep, placeInMetadata, placeOfCommand, type Fixture, type OneStep } from '../../model/fixture';
import { PORT_PLACEHOLDER } from '../../model/flow';
import { formatOf } from '../../model/schema';
import { withAdditions, type Additions } from '../../os/additions';
import { isWithin, statOf } from '../../os/disk';
import { describeMissing, findExecutable } from '../../os/executable';
import { endLeftovers } from '../../os/leftovers';
import { succeeded, supervise } from '../../os/supervise';
import type { TrafficMode } from '../../peers/traffic';
import { CLOCK_PLACEHOLDER, instantOf, withClockInMetadata } from '../../project/clock';
import { CONFIG_NAME } from '../../project/config';
import { placeholdersFor, type Placeholders, type Secrets } from '../../project/placeholders';
import { placeInConfig, type Setting } from '../../project/project';
import { rulesFor, timeoutFor } from '../../project/rules';
import { leftoverWarning, unfinished } from '../endings';
import { errored, type RunContext, type StepRun, type Stopped } from '../replay';
import { withoutSecrets } from '../tool';
import { shimsFor, withShims, type Shims } from './child-programs';
import { findUnsetClocks, isBeyondPlatform, startRunClock } from './clock';
import { replayEnvironment, transcriptEnvironment } from './environment';
import { writeInputFiles } from './input-files';
import { warnOfInstalledPrograms } from './installed-programs';
import { keptEnvironmentOf } from './kept-environment';
import { withNetwork, type Network } from './network';
import { nameRunFolders, withRunFolders, type RunFolders } from './run-folders';
import { findSystemTrust } from './system-trust';

/** The scratch folder and environment that a fixture's commands share. */
export interface PreparedRun extends Omit<StepRun, 'fixture' | 'step' | 'command'> {
  fixture: Fixture;
  temp: string;
  wrapper: string[] | undefined;
  work: string;
  cwd: string;
  /** Without the `shims` and `additions`, which each command gets as it starts. */
  env: NodeJS.ProcessEnv;
  shims: Shims | undefined;
  additions: Additions[];
}

/** Prepares a fixture's folders, files and peers, in the same way for a replay and a recording, and has `play` use it. */
export function withPreparedRun<T>(
  given: Fixture,
  setting: Setting,
  secrets: Secrets & { from?: number },
  outer: RunContext,
  play: (prepared: PreparedRun) => Promise<T>,
  onSetupFailure?: (stopped: Stopped, prepared: PreparedRun) => T,
): Promise<T | Stopped> {
  const { project } = setting;
  const fixture = withClockInMetadata(given, project);
  const traffic: TrafficMode = secrets.live
    ? { kind: 'record', from: secrets.from ?? 0 }
    : { kind: 'replay', amending: outer.amending, patient: outer.debug !== undefined };
  const format = formatOf(fixture.metadata);
  return withRunFolders(fixture, project, secrets.values.size > 0, outer, (paths) => {
    const placeholders = placeholdersFor(project, paths.work, secrets, format);
    const instant = instantOf(fixture, project);
    if (instant) placeholders.addConstant(CLOCK_PLACEHOLDER, instant);
    if (outer.port !== undefined) placeholders.addPort(PORT_PLACEHOLDER, outer.port);
    const site = { project, placeholders, folder: paths.folder, masks: rulesFor(fixture, setting).masks };
    if (format >= 2) nameRunFolders(paths, placeholders.folders);
    return withNetwork(fixture, traffic, site, outer, async (network, context) => {
      const wanted = clockIn(fixture.metadata);
      const clock = wanted && (await startRunClock(wanted, paths));
      const additions = [
        ...(network.traffic?.additions ?? []),
        ...(clock ? [clock.additions] : []),
        ...(outer.measuring ?? []),
      ];
      const described = describeRun(fixture, setting, paths, placeholders);
      const prepared = { ...described, ...network, additions, context };
      warnOfInstalledPrograms(prepared);
      const setups: number[] = [];
      const onGroup: RunContext['onGroup'] = (pid, ...rest) => {
        setups.push(pid);
        context.onGroup(pid, ...rest);
      };
      try {
        const stopped = await runSetup({ ...prepared, context: { ...context, onGroup } });
        if (stopped) return onSetupFailure?.(stopped, prepared) ?? stopped;
        // Only now, since a setup command may be what builds the program.
        const resolve = (args: readonly string[]) => resolveCommand(args, prepared);
        const unsetClocks = clock ? findUnsetClocks(fixture, clock.library, { ...prepared, resolve }) : [];
        for (const warning of unsetClocks) {
          context.warn?.(warning);
          if (clock && isBeyondPlatform(clock.library)) context.onLimit?.(warning);
        }
        const distrust = findSystemTrust(fixture, project, resolve);
        if (distrust && secrets.live) context.warn?.(distrust);
        if (distrust) context.onLimit?.(distrust);
        if (context.debug) additions.push(...context.debug.begin(prepared));
        return await play(prepared);
      } finally {
        context.keeping?.onEnvironment(keptEnvironmentOf(prepared, paths));
        // A server that a setup command has started is there for the program.
        if (setups[0] !== undefined) endLeftovers({ pid: setups[0], work: prepared.work, isPast: true });
      }
    });
  });
}

function describeRun(
  fixture: Fixture,
  setting: Setting,
  paths: RunFolders,
  placeholders: Placeholders,
): Omit<PreparedRun, keyof Network | 'additions' | 'context'> {
  const [{ project }, { metadata }, { work }] = [setting, fixture, paths];
  const chosen = project.config.cwd;
  const cwd = chosen === undefined ? work : path.resolve(project.root, placeholders.expand(chosen));
  if (cwd !== work && isWithin(work, cwd)) mkdirSync(cwd, { recursive: true });
  const env = fixture.transcript
    ? transcriptEnvironment(project, fixture, fixture.transcript, { ...paths, cwd }, placeholders)
    : replayEnvironment(project, metadata, firstStep(fixture), work, placeholders, paths.temp);
  const shims = formatOf(metadata) >= 2 ? shimsFor({ project, placeholders, env }, paths) : undefined;
  const [rules, timeoutMs] = [rulesFor(fixture, setting), timeoutFor(fixture, setting)];
  const timeoutSetBy = metadata.timeout_ms === undefined ? undefined : '"timeout_ms" in the fixture';
  return {
    fixture,
    project,
    work,
    temp: paths.temp,
    cwd,
    env,
    shims,
    placeholders,
    rules,
    timeoutMs,
    timeoutSetBy,
  };
}

/** Lays out `files` and runs `setup`, the config's before the fixture's. Returns what went wrong. */
async function runSetup(prepared: PreparedRun): Promise<Stopped | undefined> {
  const { fixture, project, context, timeoutMs, timeoutSetBy } = prepared;
  const inConfig = (at: ValuePath) => placeInConfig(project, at) ?? placeOfCommand(fixture);
  const owners = [
    { ...project.config, place: inConfig },
    { ...fixture.metadata, place: (at: ValuePath) => placeInMetadata(fixture, at) },
  ];
  if (prepared.cwd !== prepared.work && !statOf(prepared.cwd)?.isDirectory()) {
    return errored(inConfig(['cwd']), `the folder "${prepared.cwd}" does not exist. Correct "cwd".`);
  }
  const unwritten = writeInputFiles(prepared);
  if (unwritten) return unwritten;
  for (const { setup = [], place } of owners) {
    for (const [index, args] of setup.entries()) {
      const command = resolveCommand(args, prepared);
      if (typeof command === 'string') return errored(place(['setup', index]), command);
      const finished = await supervise(command, { timeoutMs, timeoutSetBy, leftovers: {} }, context);
      const subject = `setup "${commandLine(args)}"`;
      if (!succeeded(finished))
        return unfinished(
          withoutSecrets(finished, prepared.placeholders),
          place(['setup', index]),
          subject,
          'It must succeed.',
        );
      if (finished.leftovers?.length)
        context.warn?.(leftoverWarning(place(['setup', index]), subject, finished.leftovers));
    }
  }
  return undefined;
}

/** Finds the program of a step, after the config's `rewriteArgs`. The first step's variables hold for all. */
export function resolveStep(fixture: OneStep, prepared: PreparedRun): StepRun | Stopped {
  const { project, work, temp, placeholders } = prepared;
  const [[step], first] = [fixture.steps, firstStep(prepared.fixture)];
  const env =
    step.env === undefined || step.env === first.env
      ? prepared.env
      : replayEnvironment(
          project,
          fixture.metadata,
          { env: { ...first.env, ...step.env } },
          work,
          placeholders,
          temp,
        );
  const { rewriteArgs = [] } = project.config;
  const rewritten = step.args.flatMap((arg) => {
    const result = rewriteArgs.reduce(
      (text, { pattern, to }) => text.replace(compilePattern(pattern, ''), to),
      arg,
    );
    return result === '' && arg !== '' ? [] : [result];
  });
  const command = resolveCommand(rewritten, { ...prepared, env });
  if (typeof command === 'string') return errored(placeOfCommand(prepared.fixture, step), command);
  return { ...prepared, fixture, step, command };
}

/** The command to start, or why there is none. */
export function resolveCommand(
  recorded: readonly string[],
  site: Pick<PreparedRun, 'project' | 'cwd' | 'env' | 'placeholders'> & Partial<PreparedRun>,
): StepRun['command'] | string {
  const { project, cwd, env, placeholders, wrapper, shims, additions = [] } = site;
  const [program = '', ...rest] = recorded.map((arg) => placeholders.expand(arg));
  const name = path.win32.basename(program);
  const { programs = {} } = project.config;
  const mapped = Object.hasOwn(programs, name)
    ? programs[name]?.map((arg) => placeholders.expand(arg))
    : undefined;
  const [given = program, ...leading] = mapped ?? [];
  const from = mapped ? project.root : cwd;
  // A peer's stand-in comes first here too, or the real program would run in every replay.
  const executable = findExecutable(given, from, withAdditions(env, additions));
  if (executable) {
    // A path from the root would mislead a program that finds itself by its name, as a venv's Python does.
    // So would a name that leads to a shim.
    const misleads = given !== path.basename(given) || (shims && Object.hasOwn(programs, given));
    const argv0 = mapped && misleads ? executable : given;
    const leadingArgs = leading.length > 0 ? leading : undefined;
    return {
      executable,
      argv0,
      args: [...leading, ...rest],
      cwd,
      env: withAdditions(shims ? withShims(env, shims, name) : env, additions),
      leadingArgs,
      wrapper,
    };
  }
  const remedy = mapped
    ? `Build it, or correct "${name}" under "programs"`
    : `Map "${name}" under "programs"`;
  return describeMissing(given, from, `${remedy} in ${CONFIG_NAME}.`);
}
