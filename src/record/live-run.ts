import { mapStrings } from '../base/values';
import { lineKey } from '../compare/masks';
import type { Rules } from '../compare/rules';
import { followRunError } from '../compare/run-error';
import { formatFor } from '../formats/formats';
import { recordedText, type Written } from '../model/channels';
import { storedContent, type NewEvent } from '../model/draft';
import { hasFailed, recordedExit, type Exit } from '../model/exit';
import { storedShape } from '../model/file-shapes';
import type { Fixture, Step } from '../model/fixture';
import { Traffic } from '../peers/traffic';
import { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { mapMetadata } from '../secrets/metadata';

/** A step, and what it runs within. */
export interface Surroundings {
  fixture: Fixture;
  step: Step;
  project: Project;
  placeholders: Placeholders;
  rules: Rules;
  timeoutMs: number;
  timeoutSetBy?: string;
  /** The scratch folder, if the program has its HOME there. */
  work?: string;
  traffic?: Traffic;
}

export interface LiveRun {
  kind: 'ran';
  exit: Exit;
  stderr: string;
  eventLog: { events(placeholders: Placeholders): NewEvent[]; elapsedMs: number; waitedMs: number };
  stdinClosed: boolean;
}

/** A replay on a slower machine gets this many times what the recording took. */
const TIMEOUT_MARGIN = 3;

/** The text of a fixture that holds this run of the step. */
export function printLiveRun(around: Surroundings, run: LiveRun, written: Written): string {
  const { fixture, step } = around;
  const { eventLog, exit, stdinClosed } = run;
  const elapsedMs = eventLog.elapsedMs;
  const time_ms = Math.round(elapsedMs);
  const run_error = runErrorOf(around, run);
  const events: NewEvent[] = [
    ...eventLog.events(around.placeholders),
    ...storedFiles(written).map((data) => ({ time_ms, kind: 'file', data })),
    { time_ms, kind: 'exit', data: { ...exit, run_error } },
  ];
  const neededMs = Math.ceil((elapsedMs - eventLog.waitedMs) * TIMEOUT_MARGIN);
  // The command may hold a credential that only its traffic has shown to be one.
  const hide = (text: string) => around.placeholders.redactor.hide(text);
  const metadata = mapMetadata(fixture.metadata, hide);
  const command = mapStrings({ args: step.args, env: step.env }, hide);
  const timeout_ms = neededMs > around.timeoutMs ? neededMs : metadata.timeout_ms;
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
  { fixture, placeholders, rules }: Surroundings,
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
