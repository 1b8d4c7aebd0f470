import { createHash } from 'node:crypto';
import path from 'node:path';
import { remember } from '../../base/remember';
import { warningAt, type Problem } from '../../base/source';
import { inputOf } from '../../model/channels';
import { eventsIn, firstStep, placeOfCommand, type Fixture, type FixtureEvent } from '../../model/fixture';
import { eventKey } from '../../model/inputs';
import { recordedRun } from '../../model/run';
import { relativePath } from '../../os/disk';
import type { Setting } from '../../project/project';

/** Returns a check that warns of a fixture that repeats one it was given earlier. It keeps only digests. */
export function duplicateCheck(): (fixture: Fixture, setting: Setting) => Problem[] {
  const firstsBySetting = new Map<Setting, Map<string, string>>();
  return (fixture, setting) => {
    const firsts = remember(firstsBySetting, setting, () => new Map<string, string>());
    const inputs = digest(inputsOf(fixture, setting));
    const texts = recordedRun(fixture).map(({ output: { stdout, stderr, files, screens, pages } }) => [
      stdout,
      stderr,
      [...files],
      screens,
      pages,
    ]);
    // Any two recordings have other clocks, so the clock counts only where it may explain other text.
    const keys = [digest([inputs, fixture.metadata.clock_start_unix]), digest([inputs, texts])];
    const own = fixture.source.path;
    const first = keys.map((key) => remember(firsts, key, () => own)).find((file) => file !== own);
    if (first === undefined) return [];
    const message = `this has the same command and inputs as ${relativePath(path.dirname(own), first)}. Remove one of them.`;
    return [warningAt(placeOfCommand(fixture), message)];
  };
}

function inputsOf(fixture: Fixture, { project, driver }: Setting): unknown[] {
  const { files, setup = [], outputs = [], terminal, browser, desktop } = fixture.metadata;
  const { args, env, stdinClosed: closed } = firstStep(fixture);
  const [program = '', ...rest] = args;
  const name = path.basename(program);
  const startedByName = driver.can.ownsProgram || Object.hasOwn(project.config.programs ?? {}, name);
  const inOrder = (map: object | null | undefined) =>
    Object.entries(map ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return [
    [startedByName ? name : program, ...rest],
    inOrder(env),
    inOrder(files),
    setup,
    outputs,
    terminal,
    browser,
    desktop,
    closed,
    eventsIn(fixture).flatMap(inputsIn),
    // A transcript's commands may name files by its own place.
    fixture.transcript && [
      path.dirname(fixture.source.path),
      fixture.steps.map(({ script }) => script),
      /TESTFILE/.test(fixture.source.text) && fixture.source.path,
    ],
  ];
}

/** Traffic is input too: the same command against other answers is another test. */
function inputsIn(event: FixtureEvent): string[] {
  if (event.kind === 'stdin') return [event.kind, inputOf(event)];
  if (['stdout', 'stderr', 'file', 'screen', 'page', 'screenshot', 'uncaught', 'exit'].includes(event.kind))
    return [];
  return [eventKey(event)];
}

function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('base64');
}
