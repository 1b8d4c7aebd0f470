import { mapStrings } from '../base/values';
import { judge } from '../compare/judge';
import { keepingWildcards } from '../compare/wildcards';
import { lineKey } from '../compare/masks';
import type { Rules } from '../compare/rules';
import { followRunError } from '../compare/run-error';
import type { Edited } from '../formats/format';
import { formatFor } from '../formats/formats';
import { recordedText, type Printed, type Written } from '../model/channels';
import { storedContent, type Draft, type DraftStep, type NewEvent } from '../model/draft';
import { hasFailed, recordedExit, type Exit } from '../model/exit';
import { storedShape } from '../model/file-shapes';
import { firstStep, startMsOf, type Fixture, type OneStep, type Step } from '../model/fixture';
import type { Actual, PrintedFolders } from '../model/run';
import type { Traffic } from '../peers/traffic';
import { CONFIG_NAME } from '../project/config';
import type { Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { mapMetadata } from '../secrets/metadata';

/** A step, and what it runs within. */
export interface Surroundings {
  fixture: OneStep;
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
  /** It has neither a code nor a signal if Retake ended the program, as it does that of a flow. */
  exit: Exit;
  stderr: string;
  eventLog: {
    events(placeholders: Placeholders): NewEvent[];
    /** Unlike `events`, it can be asked before the later steps have run. */
    printed(placeholders: Placeholders): Printed;
    elapsedMs: number;
    waitedMs: number;
    pictures?: Draft['pictures'];
  };
  stdinClosed: boolean;
  folders?: () => PrintedFolders;
}

export interface LiveStep {
  /** The step as it is stored. */
  fixture: OneStep;
  run: LiveRun;
  written: Written;
}

type Around = Omit<Surroundings, 'fixture' | 'step'> & { fixture: Fixture };

interface Telling {
  /** The steps before these, which were replayed. They stay as they are recorded. */
  earlier: readonly Actual[];
  /** Their commands are in no file yet. */
  isNew: boolean;
  asRecorded(event: NewEvent): NewEvent;
}

/** A replay on a slower machine gets this many times what the recording took. */
const TIMEOUT_MARGIN = 3;

/** A fixture that holds this run of its steps, or why there is none. That completes "the fixture". */
export function printLiveRun(
  around: Around,
  steps: readonly LiveStep[],
  telling: Telling = { earlier: [], isNew: true, asRecorded: (event) => event },
): Edited {
  const { fixture, placeholders, rules } = around;
  // The command may hold a credential that only its traffic has shown to be one.
  const hide = (text: string) => placeholders.redactor.hide(text);
  let elapsedMs = steps[0] ? startMsOf(firstStep(steps[0].fixture)) : 0;
  const [first, ...rest] = steps.map((step) => {
    const draft = draftOf(around, step, Math.round(elapsedMs), hide);
    elapsedMs += step.run.eventLog.elapsedMs;
    return { ...draft, events: draft.events.map((event) => telling.asRecorded(event)) };
  });
  if (!first) return 'has no step to record';
  const scripts = steps.flatMap((step) => firstStep(step.fixture).script ?? []);
  if (telling.isNew && scripts.some((script) => hide(script) !== script))
    return `would hold a credential in its command. Put that in a variable, and list the variable under "secrets" in ${CONFIG_NAME}`;

  const longestMs = steps.reduce(
    (most, { run: { eventLog } }) => Math.max(most, eventLog.elapsedMs - eventLog.waitedMs),
    0,
  );
  const neededMs = Math.ceil(longestMs * TIMEOUT_MARGIN);
  const metadata = mapMetadata(fixture.metadata, hide);
  const timeout_ms = neededMs > around.timeoutMs ? neededMs : metadata.timeout_ms;
  const draft: Draft = {
    metadata: { ...metadata, timeout_ms, duration: Math.round(elapsedMs * 1e6) },
    steps: [first, ...rest],
    pictures: steps[0]?.run.eventLog.pictures,
  };
  const from = telling.earlier.length;
  const hunks = () => {
    const live = steps.map(({ run, written }): Actual => ({
      output: { ...run.eventLog.printed(placeholders), ...written },
      exit: run.exit,
      reportsRunError: false,
      folders: run.folders?.(),
    }));
    const found = judge(fixture, [...telling.earlier, ...live], rules).hunks;
    return keepingWildcards(fixture, found, rules).filter(({ step = 0 }) => step >= from);
  };
  return formatFor(fixture.source).printRun(fixture, { from, draft, hunks });
}

function draftOf(
  around: Around,
  { fixture, run, written }: LiveStep,
  startMs: number,
  hide: (text: string) => string,
): DraftStep {
  const { eventLog, exit, stdinClosed } = run;
  const { args, env } = firstStep(fixture);
  const time_ms = Math.round(eventLog.elapsedMs);
  const run_error = runErrorOf({ ...around, fixture }, run);
  const events: NewEvent[] = [
    ...eventLog.events(around.placeholders),
    ...storedFiles(written).map((data) => ({ time_ms, kind: 'file', data })),
    ...((exit.code ?? exit.signal) === undefined
      ? []
      : [{ time_ms, kind: 'exit', data: { ...exit, run_error } }]),
  ];
  return {
    ...mapStrings({ args, env }, hide),
    startMs,
    // That stdin stayed open matters only to a replay that has a signal to send.
    stdinClosed: stdinClosed || (events.some(({ kind }) => kind === 'signal') ? false : undefined),
    runError: run_error,
    events: events.map((event) => ({ ...event, time_ms: startMs + event.time_ms })),
  };
}

function storedFiles({ files, shapes }: Written): object[] {
  return [...(shapes ?? files).keys()].sort().map((path) => {
    const text = files.get(path);
    return { path, ...storedShape(shapes?.get(path) ?? {}), ...(text !== undefined && storedContent(text)) };
  });
}

/** A process has none of its own, but where the old recording had one it follows stderr, as in a replay. */
function runErrorOf(
  { fixture, placeholders, rules }: Omit<Surroundings, 'step'>,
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
