import assert from 'node:assert/strict';
import { cpSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { parseFixture } from '../../src/formats/json/read';
import { readSource } from '../../src/os/disk';
import { retake, retakeJson, type JsonReport } from '../support/cli';
import { REPOSITORY, TestProject } from '../support/project';

/* format-1/sessions was recorded by the release at commit a1820ee. Never bless it, or record it again. */

const HERE = 'compat/format-1';
const NAMES = readdirSync(path.join(__dirname, 'format-1/sessions')).map((name) => `sessions/${name}`);

/** In another folder than it was recorded in, with no server and no secret. */
function copy(): TestProject {
  const { root } = TestProject.create();
  for (const folder of [HERE, 'peers/grpc'])
    cpSync(path.join(REPOSITORY, 'test', folder), path.join(root, folder), { recursive: true });
  return new TestProject(path.join(root, HERE));
}

const textsOf = (project: TestProject) => NAMES.map((name) => project.read(name));
const notPassed = ({ results }: JsonReport) =>
  results.flatMap(({ fixture, verdict, reason, diff }) =>
    verdict === 'passed' ? [] : `${verdict} ${fixture}: ${reason}\n${diff}`,
  );

describe('fixtures that the format 1 release recorded', () => {
  const stored = textsOf(new TestProject(path.join(__dirname, 'format-1')));

  it('hold every kind of event', () => {
    const kinds = NAMES.flatMap((name) => {
      const source = readSource(path.join(__dirname, 'format-1', name));
      const fixture = source.ok ? parseFixture(source.value) : source;
      assert.ok(fixture.ok, name);
      return fixture.value.steps[0].events.map(({ kind }) => kind);
    });
    const ofFormat1 = 'stdout stderr file stdin signal screen resize wait http ws grpc exit';
    assert.deepEqual(new Set(kinds), new Set(ofFormat1.split(' ')));
  });

  it('pass, and a bless leaves their bytes', async () => {
    const project = copy();
    const report = await retakeJson(project, ['bless']);
    assert.deepEqual([notPassed(report), report.results.length, report.status], [[], NAMES.length, 0]);
    assert.deepEqual(textsOf(project), stored);
  });

  it('take new text line for line, and stay in format 1', async () => {
    const project = copy()
      .replace('app.sh', 'echo going', 'echo leaving')
      .replace('app.sh', "'more? '", "'next? '")
      .replace('web.mjs', "'over'", "'closed'");
    assert.equal((await retake(project, ['bless'])).status, 0);
    const reworded = stored.map((text) =>
      text
        .replaceAll('"going\\n', '"leaving\\n')
        .replaceAll('more?', 'next?')
        .replaceAll('"over\\n', '"closed\\n'),
    );
    assert.notDeepEqual(reworded, stored);
    assert.deepEqual(textsOf(project), reworded);
  });

  it('still notice another exit, file or request', async () => {
    const project = copy()
      .replace('app.sh', 'exit 3', 'exit 4')
      .replace('app.sh', 'out/raw.bin', 'out/raw.dat')
      .replace('web.mjs', "'milk'", "'tea'");
    const names = ['files', 'http', 'streams'].map((name) => `sessions/${name}.session.json`);
    const { results } = await retakeJson(project, ['run', ...names]);
    assert.deepEqual(
      results.map(({ verdict }) => verdict),
      ['diverged', 'diverged', 'diverged'],
    );
  });
});
