import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { splitLines } from '../../src/base/lines';
import { blessFixture } from '../../src/engine/bless/edit';
import { fixtureWarnings } from '../../src/formats/json/contradictions';
import { recordedOutput, STREAMS } from '../../src/model/channels';
import { recordedExit } from '../../src/model/exit';
import { onlyStep, type Fixture } from '../../src/model/fixture';
import { actualOf, rulesOf, type Run } from '../compare/runs';
import { retake } from '../support/cli';
import { parsed } from '../support/parsed';
import { TestProject } from '../support/project';
import { inCorpus, needsCorpus } from './corpus';

const NEW_WORD = 'Zyzzyva';
const rules = rulesOf({ instants: true });

function runOf(fixture: Fixture): Run {
  const { stdout, stderr } = recordedOutput(onlyStep(fixture));
  return { stdout, stderr, code: recordedExit(onlyStep(fixture)).runError === undefined ? 0 : 1 };
}

/** The bless changes `count` lines of the file, each by `word` alone. */
function check(fixture: Fixture, run: Run, word: string, count: number, where: string): void {
  const blessing = blessFixture(fixture, actualOf(run), rules);
  assert.ok(blessing.kind === 'edited', `${where}: ${JSON.stringify(blessing)}`);
  const [before, after] = [fixture.source.text.split('\n'), blessing.source.text.split('\n')];
  assert.equal(after.length, before.length, where);
  const changed = before.flatMap((line, index) =>
    line === after[index] ? [] : [[line, after[index] ?? ''] as const],
  );
  assert.equal(changed.length, count, where);
  // Go escapes more than a bless does, so the lines are compared by what they hold.
  const valueOf = (line: string) => line.replace(/"(?:[^"\\]|\\.)*"/g, (text) => JSON.parse(text) as string);
  for (const [old, fresh] of changed)
    assert.equal(valueOf(fresh).replace(NEW_WORD, word), valueOf(old), where);
}

describe("Loop's fixtures", () => {
  const fixtures = new Map<string, Fixture>();
  before(needsCorpus);
  before(() => {
    for (const name of readdirSync(inCorpus('sessions'), { recursive: true, encoding: 'utf8' })) {
      if (name.endsWith('.json'))
        fixtures.set(name, parsed(readFileSync(inCorpus('sessions', name), 'utf8')));
    }
    assert.equal(fixtures.size, 123);
  });

  it('all validate with no warning, and have nothing to bless against their own output', () => {
    for (const [name, fixture] of fixtures) {
      assert.deepEqual(fixtureWarnings(fixture), [], name);
      assert.deepEqual(blessFixture(fixture, actualOf(runOf(fixture)), rules), { kind: 'unchanged' }, name);
    }
  });

  it('all validate through retake check', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{"harness": {"command": ["true"]}}' });
    cpSync(inCorpus('sessions'), project.path('testdata/sessions'), { recursive: true });
    const { status, stdout, stderr } = await retake(project, ['check']);
    assert.equal(status, 0, stdout + stderr);
    assert.match(stdout, /\b123 fixtures\b/);
  });

  it('bless a changed word, in any line, as one line and its copies in run_error', () => {
    let [blessed, withCopies] = [0, 0];
    for (const [name, fixture] of fixtures) {
      const run = runOf(fixture);
      const { runError } = recordedExit(onlyStep(fixture));
      for (const stream of STREAMS) {
        const text = run[stream] ?? '';
        const follows = stream === 'stderr' && runError !== undefined && text.endsWith(`${runError}\n`);
        const errorStart = follows ? text.length - runError.length - 1 : Infinity;
        let end = 0;
        for (const line of splitLines(text)) {
          end += line.length;
          const word = [...line.matchAll(/[A-Za-z]{2,}/g)].at(-1);
          if (!word) continue;
          const at = end - line.length + word.index;
          const changed = text.slice(0, at) + NEW_WORD + text.slice(at + word[0].length);
          check(
            fixture,
            { ...run, [stream]: changed },
            word[0],
            at >= errorStart ? 3 : 1,
            `${name}: ${line}`,
          );
          blessed++;
          if (at >= errorStart) withCopies++;
        }
      }
    }
    assert.ok(blessed > fixtures.size && withCopies > 0);
  });
});
