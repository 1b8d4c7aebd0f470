import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { removeKeptFolder } from '../../src/os/kept-folders';
import { resultFor, retake, retakeJson, verdicts } from '../support/cli';
import { cramFile, exit, fixtureText, shell, shellWith, stdout, story } from '../support/fixtures';
import { TestProject } from '../support/project';

const OK = exit({ code: 0 });
const NOTE = 'pwd > where; ';

describe('retake run --keep', () => {
  it('leaves one folder for each failure, where its program ran, and nothing else', async () => {
    const passing = Array.from({ length: 12 }, (_, index) => `pass${index}.session.json`);
    const project = TestProject.create({
      'retake.jsonc': '{ "fixtures": ["**/*.session.json", "*.t"] }',
      ...Object.fromEntries(passing.map((name) => [name, story('echo a', stdout('a\n'), OK)])),
      'changed.session.json': story(`${NOTE}echo b`, stdout('a\n'), OK),
      'format-1.session.json': shell(`${NOTE}echo b`, stdout('a\n'), OK),
      'unstable.session.json': story(`${NOTE}echo $$`, stdout('a\n'), OK),
      'diverged.session.json': story(`${NOTE}exit 3`, OK),
      'setup.session.json': shellWith({ setup: [['sh', '-c', `${NOTE}false`]] }, 'true', OK),
      'terminal.session.json': shellWith({ terminal: { cols: 20, rows: 2 } }, `${NOTE}exit 3`, OK),
      'cram.t': cramFile(`$ ${NOTE}echo b`, 'a'),
      'harness/retake.jsonc':
        '{ "harness": { "command": ["sh", "-c", "cd $0; pwd > where; false", "${retake.work}"] } }',
      'harness/a.session.json': fixtureText({ args: ['a'] }, OK),
      'skipped.session.json': shellWith({ skip: 'not yet' }, 'false', OK),
      'invalid.session.json': '{',
    });
    const temp = TestProject.create().root;
    const { results } = await retakeJson(project, ['run', '--keep'], { env: { TMPDIR: temp } });

    const keeping = results.flatMap(({ fixture, verdict, kept }) =>
      kept ? [{ fixture, verdict, kept }] : [],
    );
    assert.deepEqual(Object.fromEntries(keeping.map(({ fixture, verdict }) => [fixture, verdict])), {
      'changed.session.json': 'changed',
      'cram.t': 'changed',
      'diverged.session.json': 'diverged',
      'format-1.session.json': 'changed',
      'harness/a.session.json': 'diverged',
      'setup.session.json': 'errored',
      'terminal.session.json': 'diverged',
      'unstable.session.json': 'unstable',
    });
    for (const { kept } of keeping)
      assert.equal(realpathSync(readFileSync(path.join(kept, 'where'), 'utf8').trim()), kept);
    const notes = readdirSync(temp, { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('where'),
    );
    assert.equal(notes.length, keeping.length);
    for (const { kept } of keeping) removeKeptFolder(kept);
    assert.deepEqual(readdirSync(temp), []);
  });

  it('keeps the second replay if only that one diverged, and names it in the report', async () => {
    const project = TestProject.create();
    const script = `if [ -e ${project.path('ran')} ]; then touch second; exit 3; fi; touch ${project.path('ran')}; echo b`;
    project.write({ 'a.session.json': story(script, stdout('a\n'), OK) });
    const call = await retake(project, ['run', '--keep'], { env: { TMPDIR: TestProject.create().root } });
    const kept = /^Kept 1 scratch folder:\n {2}a\.session\.json: (.+)$/m.exec(call.stdout)?.[1];
    assert.ok(kept !== undefined && existsSync(path.join(kept, 'second')), call.stdout);
  });

  it('leaves nothing of a replay whose worker died', async () => {
    const project = TestProject.create({ 'a.session.json': story('kill -9 $PPID', OK) });
    const temp = TestProject.create().root;
    // Without the forker, the program's parent is the worker.
    const report = await retakeJson(project, ['run', '--keep'], {
      env: { TMPDIR: temp, RETAKE_NO_FORKER: '1' },
    });
    assert.match(resultFor(report, 'a.session.json').reason, /the worker process died/);
    assert.deepEqual(readdirSync(temp), []);
  });
});

describe('retake run --bail', () => {
  it('counts one failure, ends what still runs, and says why the rest were skipped', async () => {
    const project = TestProject.create({
      'a.session.json': story('exit 3', OK),
      ...Object.fromEntries(['b', 'c', 'd'].map((name) => [`${name}.session.json`, story('sleep 600', OK)])),
    });
    const temp = TestProject.create().root;
    const report = await retakeJson(project, ['run', '--bail', '--keep', '-j', '2', '--junit', 'out.xml'], {
      env: { TMPDIR: temp },
    });
    assert.equal(report.status, 1);
    assert.deepEqual(Object.values(verdicts(report)), ['diverged', 'skipped', 'skipped', 'skipped']);
    for (const { reason } of report.results.slice(1))
      assert.equal(reason, '--bail stopped the run at the first failure');
    assert.match(project.read('out.xml'), /failures="1" errors="0" time="[\d.]+" skipped="3"/);
    assert.equal(readdirSync(temp).length, 1);
  });

  it('has the status of a build that fails, which --no-build skips', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{ "build": ["false"] }',
      'a.session.json': shellWith({ skip: 'not yet' }, 'false', OK),
      'b.session.json': story('true', OK),
    });
    const [built, unbuilt] = await Promise.all([
      retakeJson(project, ['run', '--bail']),
      retakeJson(project, ['run', '--bail', '--no-build']),
    ]);
    assert.deepEqual([built.status, Object.values(verdicts(built))], [2, ['errored', 'skipped']]);
    assert.deepEqual([unbuilt.status, Object.values(verdicts(unbuilt))], [0, ['skipped', 'passed']]);
    assert.equal(resultFor(unbuilt, 'a.session.json').reason, 'not yet');
  });
});
