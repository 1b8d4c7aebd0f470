import { lineKey } from '../../compare/masks';
import { followRunError } from '../../compare/run-error';
import { formatFor } from '../../formats/formats';
import { placeholdersFor } from '../../project/placeholders';
import type { Secrets } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { refreshedFiles } from '../../record/originals';
import { describeParts } from '../../secrets/listing';
import { mapMetadata } from '../../secrets/metadata';
import { recordedText } from '../../session/channels';
import { storedContent } from '../../session/draft';
import type { NewEvent } from '../../session/draft';
import { hasFailed, recordedExit } from '../../session/exit';
import { storedShape } from '../../session/file-shapes';
import { firstStep, placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { warningAt } from '../../session/source';
import { mapStrings } from '../../session/values';
import { collectOutputs } from '../output-files';
import type { Written } from '../output-files';
import { errored } from '../replay';
import type { RunContext } from '../replay';
import { resolveProgram, withStage } from '../stage';
import type { Stage } from '../stage';
import type { Desk, Recorded } from './desk';
import { watchForLeftOut } from './left-out';
import { runLive } from './live-run';
import type { LiveRun } from './live-run';

/** A replay on a slower machine gets this many times what the recording took. */
const TIMEOUT_MARGIN = 3;

/** Runs `args` on the stage that a replay of the fixture gets, with real secrets. */
export function recordProcess(
  given: Fixture,
  args: readonly string[],
  setting: Setting,
  secrets: Secrets,
  desk: Desk,
  outer: RunContext,
): Promise<Recorded> {
  const { project } = setting;
  const warn = (message: string) => outer.warn?.(warningAt(placeOfCommand(given), message));
  const site = { project, placeholders: placeholdersFor(project, undefined, secrets) };
  const files = desk.again ? refreshedFiles(given, site, warn) : given.metadata.files;
  const fixture = { ...given, metadata: { ...given.metadata, files } };
  return withStage(
    fixture,
    setting,
    { secrets, traffic: { kind: 'record' } },
    outer,
    async (stage, context): Promise<Recorded> => {
      const command = resolveProgram(args, stage);
      if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
      const findLeftOut = watchForLeftOut(fixture, stage);
      const run = await runLive(fixture, command, stage, desk, context);
      if (run.kind !== 'ran') return run;
      const written = collectOutputs(fixture, stage, context);
      if ('kind' in written) return written;
      const leftOut = findLeftOut(written);
      if (leftOut !== undefined) warn(leftOut);
      const take = printTake(fixture, stage, run, written);
      for (const message of describeParts(take, stage.placeholders.redactor)) warn(message);
      return { kind: 'recorded', take };
    },
  );
}

function printTake(fixture: Fixture, stage: Stage, run: LiveRun, written: Written): string {
  const { tape, exit, stdinClosed } = run;
  const elapsedMs = tape.elapsedMs;
  const time_ms = Math.round(elapsedMs);
  const run_error = runErrorOf(fixture, stage, run);
  const events: NewEvent[] = [
    ...tape.events(stage.placeholders),
    ...storedFiles(written).map((data) => ({ time_ms, kind: 'file', data })),
    { time_ms, kind: 'exit', data: { ...exit, run_error } },
  ];
  const neededMs = Math.ceil((elapsedMs - tape.waitedMs) * TIMEOUT_MARGIN);
  const { args, env } = firstStep(fixture);
  // The command may hold a credential that only its traffic has shown to be one.
  const hide = (text: string) => stage.placeholders.redactor.hide(text);
  const [metadata, command] = [mapMetadata(fixture.metadata, hide), mapStrings({ args, env }, hide)];
  const timeout_ms = neededMs > stage.timeoutMs ? neededMs : metadata.timeout_ms;
  // That stdin stayed open matters only to a replay that has a signal to send.
  const closed = stdinClosed || (events.some(({ kind }) => kind === 'signal') ? false : undefined);
  return formatFor(fixture.source).print({
    metadata: { ...metadata, timeout_ms, duration: Math.round(elapsedMs * 1e6) },
    steps: [{ ...command, stdinClosed: closed, runError: run_error, events }],
  });
}

function storedFiles({ files, shapes }: Written): object[] {
  return [...(shapes ?? files).keys()].sort().map((path) => {
    const text = files.get(path);
    return { path, ...storedShape(shapes?.get(path) ?? {}), ...(text !== undefined && storedContent(text)) };
  });
}

/** A process has none of its own, but where the old recording had one it follows stderr, as in a replay. */
function runErrorOf(
  fixture: Fixture,
  { placeholders, rules }: Stage,
  { exit, stderr }: LiveRun,
): string | undefined {
  const { runError } = recordedExit(fixture);
  if (runError === undefined || !hasFailed(exit)) return undefined;
  const key = lineKey(rules.masks, rules.instants);
  const followed = followRunError(
    runError,
    recordedText(fixture, 'stderr'),
    placeholders.restore(stderr),
    key,
  );
  return 'runError' in followed ? followed.runError : undefined;
}
