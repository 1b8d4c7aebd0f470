import { visible } from '../base/display';
import type { Parsed, Source } from '../base/source';
import { shapesIn, withRecordedNames } from '../compare/file-names';
import { isSameShape } from '../compare/files';
import { fitRun } from '../compare/judge';
import type { Result } from '../compare/result';
import { withBlessedScreenshots } from '../compare/screenshots';
import { currentFixture } from '../engine/current';
import { readFixture } from '../formats/formats';
import { fileChannel, pageChannel, screenChannel, type Output } from '../model/channels';
import { hasFailed, type Exit } from '../model/exit';
import type { FileShape } from '../model/file-shapes';
import { applyHunks, hunksByStep, type Hunk } from '../model/hunks';
import { recordedRun, type Actual } from '../model/run';
import { printRunText, recordedRunText } from '../model/run-text';
import { formatOf } from '../model/schema';
import type { Projects } from '../project/projects';
import type { Side } from './protocol';

/** One side of a result's diff. Lines that are equal under masks read the same on both. */
export function runTextOf(
  result: Result,
  side: Extract<Side, 'expected' | 'actual'>,
  projects: Projects,
): string | null {
  const { evidence, hunks } = result;
  const current = evidence && currentFixture(result.path, evidence, projects);
  if (!current || current.stale) return null;
  const { fixture } = current;
  const replayed = fitRun(fixture, evidence.actual, evidence.rules);
  const left = evidence.second ? replayed : recordedRun(fixture);
  if (side === 'expected') return printRunText(fixture, left);
  const right = evidence.second ? fitRun(fixture, evidence.second, evidence.rules) : replayed;
  const masks = formatOf(fixture.metadata) >= 2 ? evidence.rules.masks : [];
  const byStep = hunksByStep(hunks);
  const shown = right.map((actual, index) => {
    const [{ output, exit } = actual, own = []] = [left[index], byStep.get(index)];
    return {
      output: shownOutput(output, withRecordedNames(output, actual.output, masks), own),
      exit: shownExit(exit, actual, own),
    };
  });
  return printRunText(fixture, shown);
}

export function recordedRunTextOf(source: Parsed<Source>): string {
  const fixture = readFixture(source);
  return fixture.ok
    ? recordedRunText(fixture.value)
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
    pages: right.pages?.map((_, index) => applyHunks(pageChannel(index), left.pages?.[index] ?? '', hunks)),
    screenshots: withBlessedScreenshots(left.screenshots?.slice(0, right.screenshots?.length) ?? [], hunks),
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
