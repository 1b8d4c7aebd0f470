import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { resultFor, retake, retakeJson, verdicts } from '../support/cli';
import { event, exit, shell, shellWith, stderr, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const OLD = shell('echo new', stdout('old\n'));
const NEW = shell('echo new', stdout('new\n'));

describe('retake bless', () => {
  describe('writes the smallest edit, once', () => {
    const windows = (text: string) =>
      `\ufeff// kept\n${text}`.replaceAll('  ', '\t').replaceAll('\n', '\r\n');
    const failing = (error: string) =>
      shellWith(
        { run_error: error },
        'echo "[x] new" >&2; exit 1',
        stderr(`[x] ${error}\n`),
        exit({ run_error: error }),
      );
    const masked = (line: string) =>
      shellWith(
        { masks: [{ pattern: '\\d+ms' }] },
        'echo new; echo took $$ms',
        stdout(`${line}\ntook 12ms\n`),
      );
    const printing = (format: string, before: string, after: string): [string, string] => [
      shell(`printf '${format}'`, stdout(before)),
      shell(`printf '${format}'`, stdout(after)),
    ];
    const raw = (base64: string) => shell(String.raw`printf '\376\000'`, event('stdout', { base64 }));
    const writing = (line: string) => shell('echo new >f', event('file', { path: 'f', lines: [line] }));
    const cases = Object.entries<[before: string, after: string]>({
      'line ends in output': printing(String.raw`a\r\nb\r\n`, 'a\nb\n', 'a\r\nb\r\n'),
      'a final newline': printing('x', 'x\n', 'x'),
      'bytes that are not UTF-8': [raw('/wA='), raw('/gA=')],
      'a BOM, tabs, CRLF and a comment': [windows(OLD), windows(NEW)],
      'the line above a masked one': [masked('old'), masked('new')],
      'both copies of run_error': [failing('old'), failing('new')],
      'an output file': [writing('old\n'), writing('new\n')],
      'a placeholder for a path': [shell('pwd', stdout('old\n')), shell('pwd', stdout('${retake.work}\n'))],
    }).map(([title, [before, after]]) => ({ title, name: `${title}.session.json`, before, after }));
    const project = TestProject.create(Object.fromEntries(cases.map(({ name, before }) => [name, before])));
    before(async () => {
      assert.equal((await retake(project, ['bless'])).status, 0);
    });

    for (const { title, name, after } of cases)
      it(`for ${title}`, () => assert.equal(project.read(name), after));

    it('so that a second bless writes nothing', async () => {
      const stamps = () => readdirSync(project.root).map((name) => statSync(project.path(name)).ctimeMs);
      const first = stamps();
      const report = await retakeJson(project, ['bless']);
      assert.deepEqual(
        Object.values(verdicts(report)),
        cases.map(() => 'passed'),
      );
      assert.deepEqual(stamps(), first);
    });
  });

  it('leaves the neighbours of a fixture untouched and blessable', async () => {
    const names = ['a.session.json', 'b.session.json', 'c.session.json'];
    const project = TestProject.create(Object.fromEntries(names.map((name) => [name, OLD])));
    await retake(project, ['bless', 'b.session.json']);
    assert.deepEqual(
      names.map((name) => project.read(name)),
      [OLD, NEW, OLD],
    );
    await retake(project, ['bless']);
    assert.deepEqual(
      names.map((name) => project.read(name)),
      [NEW, NEW, NEW],
    );
  });

  it('names what it refuses, and blesses the rest', async () => {
    const refused = {
      'b.session.json': shell('echo new; false', stdout('old\n')),
      'c.session.json': shell('echo $$'),
    };
    const project = TestProject.create({ 'a.session.json': OLD, ...refused });
    const report = await retakeJson(project, ['bless']);
    assert.equal(report.status, 1);
    assert.deepEqual(
      report.results.map(({ verdict, blessed, refusal }) => [verdict, blessed, refusal !== undefined]),
      [
        ['changed', true, false],
        ['diverged', false, true],
        ['unstable', false, true],
      ],
    );
    assert.equal((await retake(project, ['bless'])).stdout.match(/Not blessed/g)?.length, 2);
    for (const [name, text] of Object.entries({ ...refused, 'a.session.json': NEW }))
      assert.equal(project.read(name), text);
  });

  it('refuses as stale when the config changes during the replays', async () => {
    const fixture = shell(`echo '{"timeoutMs": 9999}' >'\${retake.root}/retake.jsonc'; echo new`);
    const project = TestProject.create({ 'retake.jsonc': '{}', 'a.session.json': fixture });
    const report = await retakeJson(project, ['bless']);
    assert.equal(report.status, 1);
    assert.match(resultFor(report, 'a.session.json').refusal ?? '', /stale/);
    assert.equal(project.read('a.session.json'), fixture);
  });

  it('blesses a huge diff completely, and shows only its start', async () => {
    const lines = Array.from({ length: 100_000 }, (_, index) => `${index + 1}\n`);
    const project = TestProject.create({
      'a.session.json': shell('seq 100000', stdout(lines.toReversed().join(''))),
    });
    const call = await retake(project, ['bless']);
    assert.equal(call.status, 0);
    assert.ok(call.stdout.split('\n').length < 100);
    assert.ok(project.read('a.session.json') === shell('seq 100000', stdout(lines.join(''))), 'other bytes');
  });
});
