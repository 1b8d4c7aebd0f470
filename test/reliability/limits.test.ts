import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, truncateSync } from 'node:fs';
import { parseJson } from '../../src/json/document';
import { CLI, resultFor, type JsonReport } from '../support/cli';
import { shell, shellWith } from '../support/fixtures';
import { TestProject } from '../support/project';

const GIB = 1024 ** 3;
/** For each process. Node reserves far more address space than it uses, so the cap is on data. */
const CAP_KIB = 400 * 1024;
/** With a day allowed, a replay that ended only at its timeout would outlast the test. */
const patient = { timeout_ms: 86_400_000 };
const DEEP = '['.repeat(1_000_000);

describe('under a memory cap', () => {
  const cases: Record<string, [fixture: string, says: RegExp]> = {
    'endless stdout': [shellWith(patient, 'yes'), /limit of 16 MiB on stdout/],
    'endless stderr with no line end': [shellWith(patient, 'cat /dev/zero >&2'), /limit of 16 MiB on stderr/],
    'an endless setup': [shellWith({ ...patient, setup: [['yes']] }, 'true'), /setup "yes".*limit of 16 MiB/],
    'an output file of 1 GiB': [
      shellWith({ outputs: ['big'] }, `dd of=big bs=1 seek=${GIB} count=0 2>&-`),
      /"big" is larger than the limit of 16 MiB/,
    ],
    'a fixture of 100 MB': ['', /limit of 64 MiB/],
    'a fixture of 1 GiB': ['', /limit of 64 MiB/],
    'a deep fixture': [DEEP, /limit of 256 levels/],
    'deep/under a deep config': [shell('true'), /retake\.jsonc:1: .*limit of 256 levels/],
    'large/under a config of 1 GiB': [shell('true'), /retake\.jsonc:1: .*limit of 64 MiB/],
  };
  const capped = (project: TestProject, args: string[], env = {}) =>
    spawnSync('sh', ['-c', `ulimit -d ${CAP_KIB} && exec "$@"`, 'sh', process.execPath, ...args], {
      cwd: project.root,
      env: { ...process.env, ...env },
      encoding: 'utf8',
      maxBuffer: GIB,
      timeout: 50_000,
    });
  let [report, temp] = [undefined as JsonReport | undefined, ''];

  before(function () {
    // Only Linux counts mapped memory as data.
    if (process.platform !== 'linux') this.skip();
    const project = TestProject.create({
      ...Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [`${name}.session.json`, text])),
      'deep/retake.jsonc': DEEP,
      'large/retake.jsonc': '',
    });
    // The files are sparse, and take no room.
    truncateSync(project.path('a fixture of 100 MB.session.json'), 100e6);
    for (const name of ['a fixture of 1 GiB.session.json', 'large/retake.jsonc'])
      truncateSync(project.path(name), GIB);
    assert.match(capped(project, ['-e', `Buffer.alloc(${GIB})`]).stderr, /allocation failed/);
    temp = TestProject.create().root;
    report = JSON.parse(
      capped(project, [CLI, 'bless', '--json', '--jobs', '2'], { TMPDIR: temp }).stdout,
    ) as JsonReport;
  });

  for (const [name, [, says]] of Object.entries(cases)) {
    it(`names the limit for ${name.replace(/.*\//, 'a fixture ')}`, () => {
      const { verdict, reason } = resultFor(report ?? assert.fail('no report'), `${name}.session.json`);
      assert.match(reason, says);
      assert.equal(verdict, 'errored');
    });
  }

  it('leaves no scratch folder', () => assert.deepEqual(readdirSync(temp), []));

  it('saves no recording of an endless program', () => {
    const project = TestProject.create();
    const call = capped(project, [CLI, 'record', 'a.session.json', '--', 'yes']);
    assert.match(call.stderr, /limit of 16 MiB on stdout/);
    assert.deepEqual([call.status, readdirSync(project.root)], [2, []]);
  });
});

describe('a file that is small enough, but dense', () => {
  it('is refused before its values fill the heap', () => {
    const json = parseJson({ path: 'a', text: `[${'0,'.repeat(6_000_000)}0]`, bom: false });
    assert.match(json.ok ? '' : json.problems[0].message, /limit of 6 million values/);
  });
});
