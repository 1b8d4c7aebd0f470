import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { recordedExit } from '../../model/exit';
import { onlyStep, placeOfCommand, type Fixture } from '../../model/fixture';
import { readIfPresent, relativePath } from '../../os/disk';
import { DEFAULT_TIMEOUT_MS } from '../../project/config';
import type { Setting } from '../../project/project';
import { SESSIONS_FOLDER } from '../../project/sessions-folder';
import { unfinished } from '../endings';
import { markedCopy, notReplayed, readCopy } from '../harness-copy';
import { builtFile, type Replay, type RunContext } from '../replay';
import type { GoHarness } from './detect';
import { runPass, type Outcome } from './pass';
import { trialFor } from './trial';

type PlainTest = Extract<Replay, { kind: 'ran' }>['plainTest'];

/**
 * Replays fixtures of one package in two passes over copies. The plain one is `go test` itself, and says
 * which fixtures pass. The update one says what was printed. Its copies carry names that no real
 * fixture has, so even a harness that writes to the wrong folder cannot overwrite one.
 * Where the two leave a doubt about equal text, a trial in plain mode settles it.
 */
export async function replayBatch(
  fixtures: readonly Fixture[],
  { project, driver }: Setting<GoHarness>,
  context: RunContext,
): Promise<Map<Fixture, Replay>> {
  const timeoutMs = project.config.timeoutMs ?? DEFAULT_TIMEOUT_MS;
  const pass = { harness: driver.options, binary: builtFile(context), timeoutMs };
  const sessions = path.join(pass.harness.folder, SESSIONS_FOLDER);
  const tag = `.retake${randomBytes(6).toString('hex')}`;
  const replays = new Map<Fixture, Replay>();
  const replayOf = (fixture: Fixture, outcome: Outcome): Replay => {
    switch (outcome.kind) {
      case 'passed':
        return withRecordedEnding(fixture, readCopy(fixture, outcome.file, pass.binary));
      case 'failed':
      case 'crashed':
        return { kind: 'rejected', message: outcome.message.replaceAll(tag, ''), executable: pass.binary };
      case 'skipped':
        return notReplayed(fixture);
      case 'stopped':
        return unfinished(outcome.finished, placeOfCommand(fixture), pass.harness.test);
    }
  };

  const plain = fixtures.map((fixture) => ({
    fixture,
    name: relativePath(sessions, fixture.source.path),
    text: fixture.source.text,
  }));
  const marked: ((typeof plain)[number] & { plainTest: PlainTest })[] = [];
  await runPass({ ...pass, update: false }, plain, context, ({ fixture, name, text }, outcome) => {
    if (outcome.kind !== 'passed' && outcome.kind !== 'failed') {
      replays.set(fixture, replayOf(fixture, outcome));
      return;
    }
    const plainTest = plainTestOf(text, outcome);
    marked.push({
      fixture,
      name: name.replace(/(\.session)?(\.json)?$/, `${tag}$&`),
      text: markedCopy(fixture),
      plainTest,
    });
  });

  await runPass({ ...pass, update: true }, marked, context, ({ fixture, name, plainTest }, outcome) => {
    const replay = replayOf(fixture, outcome);
    replays.set(fixture, replay.kind === 'ran' ? { ...replay, plainTest } : replay);
    if (replay.kind !== 'ran') rmSync(path.join(sessions, name), { force: true });
  });

  const trials = plain.flatMap(({ fixture, name }) => {
    const replay = replays.get(fixture);
    const trial = replay && trialFor(fixture, replay);
    return trial ? [{ fixture, name, ...trial }] : [];
  });
  await runPass({ ...pass, update: false }, trials, context, ({ fixture, ifPassed }, outcome) => {
    if (outcome.kind !== 'failed')
      replays.set(fixture, outcome.kind === 'passed' ? ifPassed : replayOf(fixture, outcome));
  });
  return replays;
}

/** `go test` ignores a recorded code or signal, and a harness may drop them from its copy. */
function withRecordedEnding(fixture: Fixture, replay: Replay): Replay {
  if (replay.kind !== 'ran') return replay;
  const exit = recordedExit(onlyStep(fixture));
  return {
    ...replay,
    run: replay.run.map((actual) => ({ ...actual, exit: { ...exit, runError: actual.exit.runError } })),
  };
}

function plainTestOf(text: string, outcome: Outcome): PlainTest {
  if (outcome.kind === 'failed') return { passed: false, message: outcome.message };
  // If something else turned update mode on, the pass says nothing about the text.
  const untouched = outcome.kind === 'passed' && readIfPresent(outcome.file) === text;
  return untouched ? { passed: true, message: '' } : undefined;
}
