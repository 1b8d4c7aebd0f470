import pLimit from 'p-limit';
import { messageOf } from '../../base/display';
import { errorAt, failure, type Parsed } from '../../base/source';
import { LOCKED } from '../../compare/advice';
import { findUnrunnableSteps, loadFixture } from '../../drivers/check';
import type { ClockMode } from '../../model/clock';
import { firstStep, placeInMetadata, shownStep, showsSteps, type Fixture } from '../../model/fixture';
import { inputsDigest } from '../../model/inputs';
import { descriptionOf, originOf, trafficOf } from '../../model/traffic';
import { secretsOf } from '../../project/placeholders';
import { standsForProgram } from '../../project/peer-config';
import type { Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { usesProxy } from '../../project/proxy-config';
import { rulesFor } from '../../project/rules';
import { isSameRun, renewChanges, renewWhole } from '../../record/renewal';
import { answersOf, findLoss } from '../../record/run-changes';
import { hidden } from '../../secrets/shown';
import type { Pool } from '../pool';
import { collectResults } from '../run';
import { fixtureWriter, rewriteTo, type Buffers, type Rewrite } from '../write';
import { withClockOfRenewal } from './clock';
import { agrees, type Person } from './person';
import { withProxyOfRenewal } from './proxy';
import { findUnfitness } from './record';
import { CANCELLED, Recorder } from './recorder';
import { shownCommand } from './shown-command';

/** What recording a fixture again would do, to be shown before it is done. */
export interface Plan {
  fixture: Fixture;
  setting: Setting;
  /** The command for this run, of a fixture that `takesCommand`. The fixture keeps its own. */
  args: string[];
  /** The live systems that it is known to act on. */
  upstreams: string[];
  /** The peers whose `replies` stand in for one. */
  scripts: string[];
  /** The mode that the fixture is to have from now on. */
  clock?: ClockMode;
  /** It is to be behind the proxy from now on. */
  proxy?: boolean;
}

export type Renewal =
  | { kind: 'replaced'; old: Fixture; renewed: Fixture; rewrite: Rewrite }
  | { kind: 'unchanged' }
  | { kind: 'refused'; reason: string };

export interface AgainOptions {
  /** Replaces a recording also with a run that looks like an accident. */
  allowFailure: boolean;
  buffers?: Buffers;
  onRenewal(path: string, renewal: Renewal): void;
}

export function planAgain(path: string, projects: Projects): Parsed<Plan> {
  const setting = projects.settingOf(path);
  if (!setting.ok) return setting;
  const fixture = loadFixture(projects.read(path), setting.value);
  if (!fixture.ok) return fixture;
  if (fixture.value.metadata.locked)
    return failure(errorAt(placeInMetadata(fixture.value, ['locked'], 'name'), LOCKED));
  const unrunnable = findUnrunnableSteps(fixture.value, setting.value);
  if (unrunnable) return failure(unrunnable);
  const all = Object.entries(setting.value.project.config.peers ?? {});
  const scripted = (setting.value.driver.can.runsProgram ? all : []).flatMap(([name, { replies }]) =>
    replies === undefined ? [] : [{ name, replies }],
  );
  const peers = all.filter(([name]) => !scripted.some((each) => each.name === name));
  const calls =
    scripted.length > 0 || peers.some(([, { upstream }]) => upstream) ? [] : trafficOf(fixture.value);
  const programs = peers.filter(([, peer]) => standsForProgram(peer));
  const services = calls.flatMap((event) => descriptionOf(event).service ?? []);
  const upstreams = [
    ...peers.flatMap(([name, { upstream }]) =>
      upstream === undefined ? [] : [`${name} at ${upstream.replace(/(?<=\/\/)[^/]*@/, '')}`],
    ),
    ...programs.map(([name]) => `the real ${name}`),
    ...Array.from(new Set(services), (service) => `the live ${service}`),
    ...new Set(trafficOf(fixture.value).flatMap(({ data }) => originOf(data) ?? [])),
    ...(usesProxy(fixture.value, setting.value.project.config)
      ? ['any host that the program now calls']
      : []),
  ];
  return {
    ok: true,
    value: {
      fixture: fixture.value,
      setting: setting.value,
      args: firstStep(fixture.value).args,
      upstreams,
      scripts: scripted.map(({ name, replies }) => `${name} from ${replies}`),
    },
  };
}

/** Whether another command can be given for one run. */
export function takesCommand({ fixture }: Plan): boolean {
  return !showsSteps(fixture);
}

export const ONE_COMMAND =
  'its commands cannot be changed for one run, since it is a transcript or has several. Edit them in the file.';

/** What will be run, a line for each step. */
export function shownCommands({ fixture, args, setting: { project } }: Plan): string[] {
  if (!showsSteps(fixture)) return [shownCommand(args, project)];
  const hide = (text: string) => hidden(text, secretsOf(project));
  return fixture.steps.flatMap((step) =>
    step.skipped
      ? []
      : step.script === undefined
        ? shownCommand(step.args, project)
        : shownStep({ args: [], script: hide(step.script) }),
  );
}

export function describeUpstreams(plans: readonly Plan[]): string {
  const known = [...new Set(plans.flatMap((plan) => [...plan.upstreams, ...plan.scripts]))];
  return known.length > 0 ? known.join(', ') : 'none configured, so whatever the program itself contacts';
}

/**
 * Replaces recordings from live runs, as many at once as the pool has workers. Whatever goes wrong,
 * the old fixture stays as it was.
 */
export async function recordAgain(
  plans: readonly Plan[],
  projects: Projects,
  pool: Pool,
  person: Person,
  options: AgainOptions,
): Promise<void> {
  const recorder = new Recorder(pool, person);
  const write = fixtureWriter(options.buffers);
  const atOnce = Math.min(pool.size, plans.length) || 1;
  // One keyboard cannot serve two programs.
  const recordingMode = { again: true, answers: true, attended: person.attends && atOnce === 1 };
  const refused = (reason: string): Renewal => ({ kind: 'refused', reason });

  let lastAnswer = Promise.resolve(false);
  const agreesInTurn = (loss: string, path: string, hasServer: boolean) =>
    (lastAnswer = lastAnswer.then(() => {
      if (person.signal.aborted) return false;
      person.alert({ kind: 'PROMPT', text: `${loss}.${hasServer ? ' Is a server down?' : ''}` }, path);
      return agrees(person, `Replace ${atOnce === 1 ? 'the recording' : person.nameOf(path)} all the same?`);
    }));

  /** New output may rest on what seemed to be of the moment, such as a date that it prints. Only a replay can tell. */
  const merged = async (old: Fixture, newRun: Fixture, setting: Setting): Promise<Fixture | string> => {
    const least = renewChanges(old, newRun, setting);
    const holds = least && (answersOf(least) === answersOf(newRun) || (await passes(least)));
    return holds ? least : renewWhole(old, newRun, setting);
  };
  const passes = async ({ source }: Fixture): Promise<boolean> => {
    const listener = { signal: person.signal, once: true, lean: true };
    const [result] = await collectResults([source.path], projects.withSources([source]), pool, listener);
    return result?.verdict === 'passed';
  };

  const renew = async ({ fixture, setting, args, upstreams, clock, proxy }: Plan): Promise<Renewal> => {
    const proxied = withProxyOfRenewal(fixture, proxy, setting);
    const toRun = typeof proxied === 'string' ? proxied : withClockOfRenewal(proxied, clock, setting);
    if (typeof toRun === 'string') return refused(toRun);
    const newRun = person.signal.aborted
      ? CANCELLED
      : await recorder.record(toRun, args, setting, recordingMode);
    if (typeof newRun === 'string') return refused(newRun);
    const { path } = fixture.source;
    const rules = rulesFor(fixture, setting);
    if (isSameRun(fixture, newRun, setting)) return { kind: 'unchanged' };

    const loss = options.allowFailure ? undefined : findLoss(fixture, newRun, rules);
    if (loss !== undefined) {
      const hasServer = upstreams.length > 0 && trafficOf(fixture).length > 0;
      // Only the command line can have nobody to ask.
      if (!person.attends)
        return refused(
          `${loss}. If that is meant${hasServer ? ', and no server was down' : ''}, pass --allow-failure.`,
        );
      if (!(await agreesInTurn(loss, path, hasServer))) return refused(`${loss}.`);
    }

    // A live run is dear, so an edit to comments or text in the meantime is no reason to lose it.
    const old = loadFixture(projects.read(path), setting);
    if (!old.ok || inputsDigest(old.value) !== inputsDigest(fixture))
      return refused('its inputs were edited during the run. Record it again.');
    const renewed = await merged(old.value, newRun, setting);
    if (person.signal.aborted) return refused(CANCELLED);
    if (typeof renewed === 'string') return refused(`the new recording ${renewed}, so it was not written.`);
    const unfit = findUnfitness(renewed, old.value, setting);
    if (unfit !== undefined) return refused(unfit);
    const rewrite = rewriteTo(old.value.source, renewed.source);
    const outcome = await write(rewrite);
    return outcome.kind === 'written'
      ? { kind: 'replaced', old: old.value, renewed, rewrite }
      : refused(outcome.reason);
  };

  await pLimit(atOnce).map(plans, async (plan) => {
    const renewal = await renew(plan).catch((error: unknown) => refused(messageOf(error)));
    options.onRenewal(plan.fixture.source.path, renewal);
  });
}
