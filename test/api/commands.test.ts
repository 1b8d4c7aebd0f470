import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, symlinkSync } from 'node:fs';
import { promisify } from 'node:util';
import type { Report } from '../../src/api/index';
import { retake } from '../support/cli';
import { exit, shell, stdout } from '../support/fixtures';
import { API, library } from '../support/built-library';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';

const { replay, bless, check } = library;

const mixed = () =>
  TestProject.create({
    'retake.jsonc': '{ "require": ["tool --help"] }',
    'sessions/passes.session.json': shell('echo same', stdout('same\n')),
    'sessions/greets.session.json': shell('echo Hi', stdout('Hello\n')),
    'sessions/counts.session.json': shell('echo 2', stdout('1\n')),
    'sessions/fails.session.json': shell('exit 3', exit({ code: 0 })),
    'sessions/broken.session.json': '{',
  });

const untimed = (report: Report) => ({
  ...report,
  results: report.results.map((result) => ({ ...result, durationMs: 0 })),
});
const printed = async (project: TestProject, ...args: string[]) =>
  untimed(JSON.parse((await retake(project, [...args, '--json'])).stdout) as Report);
const blessedIn = ({ results }: Report) => results.filter((each) => each.blessed).map((each) => each.fixture);

describe('replay, bless and check', () => {
  it('give what --json prints in the folder of "cwd"', async () => {
    const project = mixed();
    const cwd = TestProject.create().path('link');
    symlinkSync(project.root, cwd);
    const report = await replay(['sessions'], { cwd, jobs: 1 });
    assert.deepEqual(
      report.results.map(({ verdict }) => verdict),
      ['errored', 'changed', 'diverged', 'changed', 'passed'],
    );
    assert.deepEqual(untimed(report), await printed(project, 'run', 'sessions'));
    assert.deepEqual(await check(undefined, { cwd }), await printed(project, 'check'));
    const dry = await bless(['.'], { cwd, dryRun: true });
    assert.match(dry.patch ?? '', /^\+ +"Hi\\n"/m);
    assert.deepEqual(untimed(dry), await printed(project, 'bless', '--dry-run'));
  });

  it('bless writes the groups that it is given, and otherwise every change', async () => {
    const project = mixed();
    const cwd = project.root;
    const { groups } = await replay(['.'], { cwd });
    const id = groups.find(({ added }) => added.includes('Hi'))?.id ?? '';
    await assert.rejects(bless(['.'], { cwd, groups: [id, 'f00'] }), /id "f00", so nothing was written/);
    assert.deepEqual(blessedIn(await bless(['.'], { cwd, groups: [id] })), ['sessions/greets.session.json']);
    const rest = await bless(['.'], { cwd });
    assert.deepEqual(blessedIn(rest), ['sessions/counts.session.json']);
    assert.match(rest.results[2]?.refusal ?? '', /only a "changed" fixture/);
    assert.equal(project.read('sessions/counts.session.json'), shell('echo 2', stdout('2\n')));
  });

  it('print nothing, leave the exit code alone, and let the process end', async () => {
    const script = `const { replay, bless, check } = require(process.argv[1]);
      replay().then(() => check()).then(() => bless()).then(({ results }) => console.log(results.length));`;
    const output = await promisify(execFile)(process.execPath, ['-e', script, API], { cwd: mixed().root });
    assert.deepEqual(output, { stdout: '5\n', stderr: '' });
  });

  it('reject a path that does not exist or holds no fixture', async () => {
    const cwd = TestProject.create({ 'empty/note.txt': '', 'faulty/retake.jsonc': '{' }).root;
    for (const call of [replay, bless, check]) {
      await assert.rejects(call(['sesions'], { cwd }), {
        message: `In ${cwd}, "sesions" does not exist. Name a fixture or a folder.`,
      });
      await assert.rejects(call([''], { cwd }), /"" does not exist/);
      await assert.rejects(call(['empty'], { cwd }), /no fixture found in "empty"/);
      await assert.rejects(call(['faulty'], { cwd }), /faulty\/retake.jsonc:1: .*\n.*no fixture found/);
    }
  });

  it('reject wrong arguments before they run anything', async () => {
    const project = mixed();
    const cwd = project.root;
    const untyped = bless as (paths: unknown, options: unknown) => Promise<Report>;
    for (const [paths, options, message] of [
      ['sessions', { cwd }, /paths must be a list/],
      [[], { cwd }, /list of paths is empty/],
      [['missing'], null, /options must be an object/],
      [['.'], { cwd, dryrun: true }, /"dryrun" is not an option. The options are: .*dryRun/],
      [['.'], { cwd, jobs: 0 }, /"jobs" must be a whole number/],
      [['.'], { cwd, groups: 'abc' }, /"groups" must be a list/],
      [['.'], { cwd, signal: new AbortController() }, /"signal" must be an AbortSignal/],
      [['.'], { cwd: project.path('retake.jsonc') }, /"cwd" must be a folder/],
    ] as const)
      await assert.rejects(untyped(paths, options), message);
    await assert.rejects(bless(['.'], { cwd, signal: AbortSignal.abort() }), { name: 'AbortError' });
    assert.match(project.read('sessions/greets.session.json'), /Hello/);
  });

  it('end the programs and write nothing when the signal aborts', async () => {
    const changed = shell('echo new', stdout('old\n'));
    const project = TestProject.create({
      'a.session.json': changed,
      'b.session.json': shell('pwd > ${retake.root}/work; echo $$ > ${retake.root}/pid; exec sleep 600'),
    });
    const [cancel, reason] = [new AbortController(), new Error('enough')];
    const blessing = bless(['.'], { cwd: project.root, jobs: 1, signal: cancel.signal });
    const pids = await pidsIn(project.path('pid'));
    cancel.abort(reason);
    await assert.rejects(blessing, reason);
    await until(() => pids.every(hasEnded));
    assert.equal(existsSync(project.read('work').trim()), false);
    assert.equal(project.read('a.session.json'), changed);
  });
});
