import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import path from 'node:path';
import { relativePath } from '../../project/disk';
import { SESSIONS_FOLDER } from '../../project/go-detect';
import { placeOfCommand } from '../../session/fixture';
import type { Fixture } from '../../session/fixture';
import { markedCopy, notReplayed, readCopy } from '../harness-copy';
import type { Replay, RunContext } from '../replay';
import { unfinished } from '../supervise';
import { runPass } from './pass';
import type { Outcome, Pass } from './pass';

/**
 * Replays fixtures of one package in two passes over copies. The plain one is `go test` itself, and says
 * which fixtures pass. The update one says what was printed. Its copies carry names that no real
 * fixture has, so even a harness that writes to the wrong folder cannot overwrite one.
 */
export async function replayByGo(
  fixtures: readonly Fixture[],
  pass: Omit<Pass, 'update'>,
  context: RunContext,
): Promise<Map<Fixture, Replay>> {
  const sessions = path.join(pass.harness.folder, SESSIONS_FOLDER);
  const tag = `.retake${randomBytes(6).toString('hex')}`;
  const replays = new Map<Fixture, Replay>();
  const replayOf = (fixture: Fixture, outcome: Outcome): Replay => {
    switch (outcome.kind) {
      case 'passed':
        return readCopy(fixture, outcome.file, pass.binary);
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
  const marked: ((typeof plain)[number] & { plainTest: { passed: boolean; message: string } })[] = [];
  await runPass({ ...pass, update: false }, plain, context, ({ fixture, name }, outcome) => {
    if (outcome.kind !== 'passed' && outcome.kind !== 'failed') {
      replays.set(fixture, replayOf(fixture, outcome));
      return;
    }
    const plainTest =
      outcome.kind === 'failed' ? { passed: false, message: outcome.message } : { passed: true, message: '' };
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
  return replays;
}
