import { accessSync, constants } from 'node:fs';
import path from 'node:path';
import { MAX_FILE_BYTES, mebibytes } from '../../base/limits';
import { encodeSource, type Source } from '../../base/source';
import { formatFor } from '../../formats/formats';
import { firstStep, stepAt, type Fixture } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { savedAs, screenshotFolder } from '../../model/screenshots';
import { describeSystemError, statOf, upFrom } from '../../os/disk';
import { namesIn } from '../../os/tree';
import { CONFIG_NAME } from '../../project/config';
import { fixtureTest } from '../../project/discover';
import type { Setting } from '../../project/project';
import type { Projects } from '../../project/projects';
import { hasProxiedCalls } from '../../project/proxy-config';
import { guardFor } from '../../project/rules';
import { isTaken, nameFixture } from '../../record/naming';
import { describeEarlyPassword } from '../../record/passwords';
import { remarksOn } from '../../record/remarks';
import { findEmptiness } from '../../record/run-changes';
import { findLeak } from '../../secrets/guard';
import { proposeConfig, writeConfig } from '../init';
import type { Pool } from '../pool';
import { createFixture, rewriteTo, withOthers } from '../write';
import { readActions } from './actions-file';
import { draftFixture, type Command } from './draft';
import { withFreePort } from './free-port';
import { askForSecrets, takeVariables } from './given-secrets';
import { agrees, describeProblem, type Person } from './person';
import { CANCELLED, Recorder } from './recorder';

export interface NewRecording extends Command {
  /** The fixture, or a folder to name one in. A new name with no extension is a folder. */
  target: string;
  unattended: boolean;
  /** The file that lists the `actions` of a flow, from `cwd`. */
  actionsFile?: string;
  /** The terminal keeps its size, whatever becomes of the person's. */
  fixedSize?: boolean;
  /** Whether a terminal session or a flow that shows nothing is kept. */
  allowEmpty?: boolean | 'ask';
}

/** Records a new fixture. It never replaces one. Returns it, or why none was saved. */
export async function recordNew(
  request: NewRecording,
  openProjects: () => Projects,
  pool: Pool,
  person: Person,
): Promise<Fixture | string> {
  const { target } = request;
  const unsuitable = findTargetFault(target, person);
  if (unsuitable !== undefined) return unsuitable;
  const inFolder = isFolder(target);
  const unnamed = inFolder ? path.join(target, 'new.json') : target;

  const before = openProjects().settingOf(unnamed);
  if (before.ok) await offerConfig(before.value, person, person.attends && !request.unattended);
  const projects = openProjects();
  const found = projects.settingOf(unnamed);
  if (!found.ok) return describeProblem(person, found.problems[0]);
  const empty = projects.accompany({ path: unnamed, text: '', bom: false });
  if (!empty.ok) return describeProblem(person, empty.problems[0]);
  const actions = readActions(request);
  if (!actions.ok) return describeProblem(person, actions.problems[0]);
  const planned = await planStep(
    empty.value,
    undefined,
    { ...request, actions: actions.value },
    found.value,
    person,
  );
  if (typeof planned === 'string') return planned;
  const { draft: drafted, setting } = planned;

  const name = (fixture: Fixture) => (inFolder ? nameFixture(target, firstStep(fixture).args) : target);
  const draft = { ...drafted, source: { ...drafted.source, path: name(drafted) } };
  const pictures = screenshotFolder(draft.source.path);
  const held = request.desktop && statOf(pictures)?.isDirectory() ? namesIn(pictures) : [];
  if (held.some((file) => /^\d+\.png$/i.test(file)))
    return `${person.nameOf(pictures)} has pictures already. Choose another name, or remove them if their fixture is gone.`;
  const newRun = await recordStep(draft, undefined, request, setting, pool, person);
  if (typeof newRun === 'string') return newRun;

  for (;;) {
    const file = name(newRun);
    const source = savedAs(newRun.source, file);
    const { others = [] } = rewriteTo(empty.value, source);
    const outcome = await withOthers(others, undefined, () => createFixture(file, newRun.source.text));
    // Another recording may have taken the name in the same instant.
    if (outcome.kind === 'refused' && inFolder && file !== name(newRun)) continue;
    if (outcome.kind !== 'written') return outcome.reason;
    person.say(`Saved ${person.nameOf(file)}`);
    for (const other of new Set(others.map((each) => (isFlow(newRun) ? screenshotFolder(file) : each.path))))
      person.say(`Saved ${person.nameOf(other)}, which its replays need`);
    if (newRun.transcript && hasProxiedCalls(newRun) && !setting.project.config.proxy)
      person.say(
        `Without that file, a replay calls the real servers. To rule that out, put "proxy": true in ${CONFIG_NAME}.`,
      );
    for (const warning of describeEarlyPassword(stepAt(newRun, -1), setting.project.config.plainPrompts))
      person.say(`Warning: ${warning}`);
    for (const remark of remarksOn(stepAt(newRun, -1), fixtureTest(projects)(file))) person.say(remark);
    return { ...newRun, source };
  }
}

/** The fixture in `source` with the command as its last step, and the setting with the secrets that it needs; or why there is none. */
export async function planStep(
  source: Source,
  old: Fixture | undefined,
  request: Command,
  given: Setting,
  person: Person,
): Promise<{ draft: Fixture; setting: Setting } | string> {
  const { command: typed, setting: hiding } = takeVariables(request, given);
  const command = withFreePort(typed);
  const taken = [...(hiding.project.givenSecrets?.keys() ?? [])];
  const unlisted = taken.find((name) => !given.project.config.secrets?.includes(name));
  if (unlisted !== undefined && !formatFor(source).inline)
    return `${unlisted} is taken for a secret, and a transcript gets only those that the config lists. Put it under "secrets" in ${CONFIG_NAME}, or under "env" if it is none.`;
  for (const name of taken)
    person.say(
      `${name} is taken for a secret: its value is not stored, and a replay gets a stand-in. If it is none, set it under "env" in ${CONFIG_NAME}.`,
    );
  const outline = draftFixture(source, command, hiding);
  if (typeof outline === 'string') return outline;
  const setting = await askForSecrets(outline, hiding, person);
  if (person.signal.aborted) return CANCELLED;
  // Drafted anew, since the command may hold a value that has only now been given.
  const draft = draftFixture(source, command, setting, (remark) => person.say(remark));
  if (typeof draft === 'string') return draft;
  // What is known to be unfit is refused before the command acts on anything.
  return findUnfitness(draft, old, setting) ?? { draft, setting };
}

/** `draft` with a live run of the steps that `old` lacks; or why that is not to be saved. */
export async function recordStep(
  draft: Fixture,
  old: Fixture | undefined,
  request: NewRecording,
  setting: Setting,
  pool: Pool,
  person: Person,
): Promise<Fixture | string> {
  const mode = {
    again: false,
    answers: request.unattended,
    attended: person.attends,
    resizes: !request.fixedSize,
  };
  const newRun = await new Recorder(pool, person).record(
    draft,
    firstStep(draft).args,
    setting,
    mode,
    old?.steps.length,
  );
  if (typeof newRun === 'string') return newRun;
  const [fault, emptiness] = [findUnfitness(newRun, old, setting), findEmptiness(stepAt(newRun, -1))];
  if (fault !== undefined || emptiness === undefined || request.allowEmpty === true) return fault ?? newRun;
  const empty = `the recording is empty: ${emptiness}.`;
  if (request.allowEmpty !== 'ask') return `${empty} To keep it all the same, pass --allow-empty.`;
  return (await agrees(person, `The recording is empty: ${emptiness}. Keep it all the same?`))
    ? newRun
    : empty;
}

/** Why a new recording cannot go to `target`. */
export function findTargetFault(target: string, person: Pick<Person, 'nameOf'>): string | undefined {
  if (isFolder(target)) return findUnwritability(path.resolve(target), person);
  return isTaken(target)
    ? 'it exists already. Choose another name, or record that fixture again. To add a step to it, use --append.'
    : findUnwritability(path.dirname(target), person);
}

export function isFolder(target: string): boolean {
  return isTaken(target)
    ? statOf(target)?.isDirectory() === true
    : target.endsWith(path.sep) || path.extname(target) === '';
}

/** Why `fixture` may not be stored in place of `old`. */
export function findUnfitness(
  fixture: Fixture,
  old: Fixture | undefined,
  { project }: Setting,
): string | undefined {
  if (encodeSource(fixture.source).length > MAX_FILE_BYTES) {
    return `the fixture would pass the limit of ${mebibytes(MAX_FILE_BYTES)}. Record a shorter session.`;
  }
  return findLeak(fixture, old, guardFor(project));
}

/** Found out beforehand, since the command may do what cannot be done twice. */
export function findUnwritability(folder: string, person: Pick<Person, 'nameOf'>): string | undefined {
  const nearest = upFrom(folder).find(isTaken) ?? folder;
  const refuse = (why: string) => `cannot write in ${person.nameOf(nearest)}: ${why}. Choose another folder.`;
  if (!statOf(nearest)?.isDirectory()) return refuse('it is not a folder');
  try {
    accessSync(nearest, constants.W_OK);
    return undefined;
  } catch (error) {
    return refuse(describeSystemError(error));
  }
}

async function offerConfig({ project, driver }: Setting, person: Person, asks: boolean): Promise<void> {
  if (project.configSource || driver.can.ownsProgram) return;
  const { text, manifests, programs, problems } = proposeConfig(project.root);
  if (programs.length === 0 || problems.length > 0) return;
  const gain = `so that ${programs.join(', ')} ${programs.length > 1 ? 'are' : 'is'} the project's own current code`;
  if (!asks)
    person.say(
      `There is no ${CONFIG_NAME}. "retake init" writes one from ${manifests.join(' and ')}, ${gain}.`,
    );
  else if (await agrees(person, `Write a ${CONFIG_NAME} from ${manifests.join(' and ')}, ${gain}?`, true)) {
    person.say(
      writeConfig(project.root, text) ?? `Wrote ${person.nameOf(path.join(project.root, CONFIG_NAME))}`,
    );
  }
}
