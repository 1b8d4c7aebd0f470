import { warningAt } from '../../base/source';
import { mapStrings } from '../../base/values';
import { lineKey } from '../../compare/masks';
import { followRunError } from '../../compare/run-error';
import { formatFor } from '../../formats/formats';
import { recordedText } from '../../model/channels';
import { storedContent } from '../../model/draft';
import type { NewEvent } from '../../model/draft';
import { hasFailed, recordedExit } from '../../model/exit';
import { storedShape } from '../../model/file-shapes';
import { firstStep, placeOfCommand } from '../../model/fixture';
import type { Fixture } from '../../model/fixture';
import { placeholdersFor } from '../../project/placeholders';
import type { Secrets } from '../../project/placeholders';
import type { Setting } from '../../project/project';
import { refreshedFiles } from '../../record/originals';
import type { Recorded, UserLink } from '../../record/user-link';
import { describeParts } from '../../secrets/listing';
import { mapMetadata } from '../../secrets/metadata';
import { runLive } from '../pipes/record';
import type { LiveRun } from '../pipes/record';
import { errored } from '../replay';
import type { RunContext } from '../replay';
import { watchForLeftOut } from './left-out';
import { collectOutputs } from './output-files';
import type { Written } from './output-files';
import { resolveProgram, withPreparedRun } from './prepare';
import type { PreparedRun } from './prepare';

/** A replay on a slower machine gets this many times what the recording took. */
const TIMEOUT_MARGIN = 3;

/** Runs `args` as a replay of the fixture would, with real secrets. */
export function recordProcess(
  given: Fixture,
  args: readonly string[],
  setting: Setting,
  secrets: Secrets,
  userLink: UserLink,
  outer: RunContext,
): Promise<Recorded> {
  const { project } = setting;
  const warn = (message: string) => outer.warn?.(warningAt(placeOfCommand(given), message));
  const site = { project, placeholders: placeholdersFor(project, undefined, secrets) };
  const files = userLink.again ? refreshedFiles(given, site, warn) : given.metadata.files;
  const fixture = { ...given, metadata: { ...given.metadata, files } };
  return withPreparedRun(
    fixture,
    setting,
    { secrets, traffic: { kind: 'record' } },
    outer,
    async (prepared, context): Promise<Recorded> => {
      const command = resolveProgram(args, prepared);
      if (typeof command === 'string') return errored(placeOfCommand(fixture), command);
      const findLeftOut = watchForLeftOut(fixture, prepared);
      const run = await runLive(fixture, command, prepared, userLink, context);
      if (run.kind !== 'ran') return run;
      const written = collectOutputs(fixture, prepared, context);
      if ('kind' in written) return written;
      const leftOut = findLeftOut(written);
      if (leftOut !== undefined) warn(leftOut);
      const newRun = printRecording(fixture, prepared, run, written);
      for (const message of describeParts(newRun, prepared.placeholders.redactor)) warn(message);
      return { kind: 'recorded', newRun };
    },
  );
}

function printRecording(fixture: Fixture, prepared: PreparedRun, run: LiveRun, written: Written): string {
  const { eventLog, exit, stdinClosed } = run;
  const elapsedMs = eventLog.elapsedMs;
  const time_ms = Math.round(elapsedMs);
  const run_error = runErrorOf(fixture, prepared, run);
  const events: NewEvent[] = [
    ...eventLog.events(prepared.placeholders),
    ...storedFiles(written).map((data) => ({ time_ms, kind: 'file', data })),
    { time_ms, kind: 'exit', data: { ...exit, run_error } },
  ];
  const neededMs = Math.ceil((elapsedMs - eventLog.waitedMs) * TIMEOUT_MARGIN);
  const { args, env } = firstStep(fixture);
  // The command may hold a credential that only its traffic has shown to be one.
  const hide = (text: string) => prepared.placeholders.redactor.hide(text);
  const [metadata, command] = [mapMetadata(fixture.metadata, hide), mapStrings({ args, env }, hide)];
  const timeout_ms = neededMs > prepared.timeoutMs ? neededMs : metadata.timeout_ms;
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
  { placeholders, rules }: PreparedRun,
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
