import { mapStrings, printValue } from '../base/values';
import { readFixture } from '../formats/formats';
import { takeInHunks } from '../formats/json/text-edits';
import { parseJson } from '../json/document';
import { verbatimOfNode } from '../json/parse-value';
import { recordedOutput } from '../model/channels';
import { recordedExit, type Exit } from '../model/exit';
import { eventsOf, hasOneStep, onlyStep, placeOfCommand, type Fixture, type OneStep } from '../model/fixture';
import { readSource } from '../os/disk';
import { errored, type Replay } from './replay';

/** No program prints this, so a harness that replays a copy removes it. */
const MARKER = `retake-marker-${Math.random().toString(16).slice(2)}`;

/** The fixture as plain JSON, which any harness reads, with a marker line at the start of its stdout. */
export function markedCopy(fixture: Fixture): string {
  const text = takeInHunks(fixture, [{ channel: 'stdout', line: 0, removed: [], added: [`${MARKER}\n`] }]);
  const json = parseJson({ ...fixture.source, text });
  if (!json.ok) throw new Error(`the copy for the harness is invalid: ${json.problems[0].message}`);
  return `${printValue(verbatimOfNode(text, json.value.tree), { indent: '  ' })}\n`;
}

/** What the harness wrote into the copy at `file`. */
export function readCopy(
  fixture: Fixture,
  file: string,
  executable: string,
  hideSecrets = (text: string) => text,
): Replay {
  const source = readSource(file);
  const copy = readFixture(source);
  if (!copy.ok) {
    const message = `the harness left an unreadable copy of the fixture. Fix its update mode.\n  ${copy.problems[0].message}`;
    return errored(placeOfCommand(fixture), message);
  }
  if (!hasOneStep(copy.value))
    return errored(placeOfCommand(fixture), 'the harness added a step to the fixture. Fix its update mode.');
  const { stdout, stderr, files, shapes } = recordedOutput(copy.value);
  const output = {
    stdout: hideSecrets(stdout),
    stderr: hideSecrets(stderr),
    files: new Map(Array.from(files, ([path, text]) => [hideSecrets(path), hideSecrets(text)])),
    ...(shapes && {
      shapes: new Map(
        Array.from(shapes, ([path, shape]) => [hideSecrets(path), mapStrings(shape, hideSecrets)]),
      ),
    }),
  };
  // The decoded text, since stdout that is stored as base64 hides the marker.
  if ([output.stdout, output.stderr].some((text) => text.includes(MARKER))) return notReplayed(fixture);
  const exit = rewrittenExit(onlyStep(fixture), copy.value);
  if (exit.runError !== undefined) exit.runError = hideSecrets(exit.runError);
  const actual = { output, exit, reportsRunError: true };
  return { kind: 'ran', run: [actual], executable, copy: copy.value };
}

/** `run_error` stands in two places, and a harness may rewrite only the one that is otherwise not read. */
function rewrittenExit(fixture: OneStep, copy: OneStep): Exit {
  const exit = recordedExit(copy);
  const [before, after] = [fixture, copy].map(
    (each) => eventsOf(each, 'exit')[0]?.data.run_error ?? undefined,
  );
  const onlyThere =
    after !== undefined && after !== before && exit.runError === recordedExit(fixture).runError;
  return onlyThere ? { ...exit, runError: after } : exit;
}

export function notReplayed(fixture: Fixture): Replay {
  const message =
    'the harness did not replay this fixture. Check that it does not skip it, and that its update mode rewrites stdout.';
  return errored(placeOfCommand(fixture), message);
}
