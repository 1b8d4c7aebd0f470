import { lineKey } from '../../compare/masks';
import { followRunError } from '../../compare/run-error';
import { placeholdersFor } from '../../project/placeholders';
import type { Secrets } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { refreshedFiles } from '../../record/originals';
import { describeParts } from '../../secrets/listing';
import { mapMetadata } from '../../secrets/metadata';
import { recordedText } from '../../session/channels';
import { hasFailed, recordedExit } from '../../session/exit';
import { storedShape } from '../../session/file-shapes';
import { placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { printFixture, storedContent } from '../../session/print';
import type { NewEvent } from '../../session/print';
import { warningAt } from '../../session/source';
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
  const metadata = {
    // The command may hold a credential that only its traffic has shown to be one.
    ...mapMetadata(fixture.metadata, (text) => stage.placeholders.redactor.hide(text)),
    timeout_ms: neededMs > stage.timeoutMs ? neededMs : fixture.metadata.timeout_ms,
    run_error,
    // That stdin stayed open matters only to a replay that has a signal to send.
    stdin_closed: stdinClosed || (events.some(({ kind }) => kind === 'signal') ? false : undefined),
    duration: Math.round(elapsedMs * 1e6),
  };
  return printFixture(metadata, events);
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
