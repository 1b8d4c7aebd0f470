import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { retakeJson } from '../support/cli';
import { TestProject } from '../support/project';
import { inCorpus, needsCorpus } from './corpus';

/* Like an update mode, it replaces the whole copy: with the recording, under another error prefix. */
const HARNESS = `#!/bin/sh
sed 's/"\\[loop\\] /"error: /' "$RECORDINGS/$1" >"$2"
`;

describe("Loop's fixtures, when the error prefix changes", () => {
  before(needsCorpus);

  it('are one group of 40, and one bless of it makes all pass', async () => {
    const project = TestProject.create({
      harness: HARNESS,
      'retake.jsonc': JSON.stringify({
        fixtures: ['sessions/**/*.json'],
        harness: { command: ['./harness', '${retake.name}', '${retake.fixture}'] },
      }),
    });
    cpSync(inCorpus('sessions'), project.path('sessions'), { recursive: true });
    const call = (...args: string[]) => retakeJson(project, args, { env: { RECORDINGS: inCorpus() } });

    const { groups, results } = await call('run');
    assert.deepEqual(
      groups.map(({ removed, added, fixtures }) => [removed, added, fixtures.length]),
      [['[loop]', 'error:', 40]],
    );
    assert.equal(results.filter((result) => result.verdict === 'passed').length, 83);

    assert.equal((await call('bless', '--group', groups[0]?.id ?? '')).status, 0);
    const after = await call('run');
    assert.equal(after.results.filter((result) => result.verdict === 'passed').length, 123);
    // Go escapes more than a bless does, so the files are compared by what they hold.
    for (const { fixture } of results) {
      const wanted = readFileSync(inCorpus(fixture), 'utf8').replace('"[loop] ', '"error: ');
      assert.deepEqual(JSON.parse(project.read(fixture)), JSON.parse(wanted), fixture);
    }
  });
});
