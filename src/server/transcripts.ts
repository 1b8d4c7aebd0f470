import { visible } from '../base/display';
import type { Parsed, Source } from '../base/source';
import { shapesIn, withRecordedNames } from '../compare/file-names';
import { isSameShape } from '../compare/files';
import type { Result } from '../compare/result';
import { currentFixture } from '../engine/current';
import { readFixture } from '../formats/formats';
import { fileChannel, recordedOutput, screenChannel, type Output } from '../model/channels';
import { hasFailed, recordedExit, type Exit } from '../model/exit';
import type { FileShape } from '../model/file-shapes';
import { applyHunks, type Hunk } from '../model/hunks';
import type { Actual } from '../model/run';
import { formatOf } from '../model/schema';
import { printTranscript, recordedTranscript } from '../model/transcript';
import type { Projects } from '../project/projects';
import type { Side } from './protocol';

/** One side of a result's diff. Lines that are equal under masks read the same on both. */
export function transcriptOf(
  result: Result,
  side: Extract<Side, 'expected' | 'actual'>,
  projects: Projects,
): string | null {
  const { evidence, hunks } = result;
  const current = evidence && currentFixture(result.path, evidence, projects);
  if (!current || current.stale) return null;
  const { fixture } = current;
  const left = evidence.second
    ? evidence.actual
    : { output: recordedOutput(fixture), exit: recordedExit(fixture) };
  if (side === 'expected') return printTranscript(fixture, left.output, left.exit);
  const right = evidence.second ?? evidence.actual;
  const masks = formatOf(fixture.metadata) >= 2 ? evidence.rules.masks : [];
  return printTranscript(
    fixture,
    shownOutput(left.output, withRecordedNames(left.output, right.output, masks), hunks),
    shownExit(left.exit, right, hunks),
  );
}

export function recordedTranscriptOf(source: Parsed<Source>): string {
  const fixture = readFixture(source);
  return fixture.ok
    ? recordedTranscript(fixture.value)
    : `The fixture is invalid: ${visible(fixture.problems[0].message)}\n`;
}

function shownOutput(left: Output, right: Output, hunks: readonly Hunk[]): Output {
  const files = Array.from(right.files, ([path, text]): [string, string] => {
    const recorded = left.files.get(path);
    return [path, recorded === undefined ? text : applyHunks(fileChannel(path), recorded, hunks)];
  });
  const recordedShapes = shapesIn(left);
  // What is not compared is no difference.
  const shapes = Array.from(shapesIn(right), ([path, shape]): [string, FileShape] => {
    const recorded = recordedShapes.get(path);
    return [path, recorded && isSameShape(recorded, shape, right.modeBits) ? recorded : shape];
  });
  return {
    stdout: applyHunks('stdout', left.stdout, hunks),
    stderr: applyHunks('stderr', left.stderr, hunks),
    files: new Map(files),
    shapes: new Map(shapes),
    screens: right.screens?.map((_, index) =>
      applyHunks(screenChannel(index), left.screens?.[index] ?? '', hunks),
    ),
  };
}

/** A code that the fixture does not record is no difference, so it is not shown as one. */
function shownExit(left: Exit, { exit, inputMismatch }: Actual, hunks: readonly Hunk[]): Exit {
  if (inputMismatch && !inputMismatch.ended) return { signal: 'SIGKILL' };
  if (hasFailed(left) !== hasFailed(exit) || left.signal !== exit.signal) return exit;
  return {
    code: left.code === undefined ? undefined : (exit.code ?? left.code),
    signal: exit.signal,
    runError: left.runError === undefined ? undefined : applyHunks('run_error', left.runError, hunks),
  };
}
