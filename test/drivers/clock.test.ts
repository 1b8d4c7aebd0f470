import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { findExecutable } from '../../src/os/executable';
import { checkCases } from '../support/cases';
import { resultFor, retake, retakeJson, type JsonReport } from '../support/cli';
import { frozen, LEAP_DAY } from '../support/clock';
import { event, fixtureText, shellWith, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const A = 'a.session.json';
const IS_REAL = `[ $(date +%s) -gt ${LEAP_DAY} ] && echo real`;
const messages = ({ problems }: JsonReport) => problems.map(({ message }) => message).join('\n');

describe("a fixture's clock", () => {
  const cookie = 'kept=1; Expires=Sun, 01 Mar 2020 00:00:00 GMT';
  const exchange = (peer: string, headers: object) => [
    event('http', { event: 'request', peer, method: 'GET', path: '/a' }),
    event('http', { event: 'response', peer, status: 200, headers, text: 'hello\n' }),
  ];
  const overTls = (unix: number) =>
    shellWith(frozen(unix), 'curl -sS --cacert $CERT $SAFE/a', ...exchange('safe', {}), stdout('hello\n'));
  checkCases(
    {
      "is not the config's, which is for new recordings": [
        shellWith({ ...frozen(), clock: undefined }, IS_REAL, stdout('real\n')),
        'passed',
      ],
      'is ignored in format 1, whatever its value': [
        shellWith({ ...frozen(), format: 1, clock: { own: 1 } }, IS_REAL, stdout('real\n')),
        'passed',
      ],
      'must be a known mode': [shellWith({ ...frozen(), clock: 'stopped' }, 'true'), 'errored', /"frozen"/],
      'must start at a time in seconds': [
        shellWith(frozen(LEAP_DAY * 1000), 'true'),
        'errored',
        /not milliseconds/,
      ],
      'is a placeholder, also without a mode': [
        shellWith(
          { format: 2, clock_start_unix: LEAP_DAY },
          'echo ${retake.clock}',
          stdout('2020-02-29T12:00:00Z\n'),
        ),
        'passed',
      ],
      'is plain text in format 1': [
        fixtureText({ args: ['echo', '${retake.clock}'], clock_start_unix: 1 }, stdout('${retake.clock}\n')),
        'passed',
      ],
      'cannot be blessed where a child did not get it': [
        shellWith(frozen(), 'env -i date -u +%F', stdout('2020-02-29\n')),
        'errored',
        /printed today's date, so it did not get the fixture's clock, 2020-02-29T12:00:00Z/,
      ],
      'leaves a cookie as it was': [
        shellWith(
          frozen(),
          'curl -s -c jar -D head $URL/a; grep kept jar | cut -f5; grep -c Max head; true',
          ...exchange('api', { 'set-cookie': cookie }),
          stdout('hello\n1583020800\n0\n'),
        ),
        'passed',
      ],
      "finds a peer's certificate valid in the past": [overTls(LEAP_DAY), 'passed'],
      "finds a peer's certificate valid in the future": [overTls(4_102_444_800), 'passed'],
    },
    {
      config: {
        clock: 'frozen',
        env: { URL: '${peer.api.url}', SAFE: '${peer.safe.url}', CERT: '${peer.safe.cert}' },
        peers: { api: { protocol: 'http' }, safe: { protocol: 'http', tls: true } },
      },
    },
  );

  it('gets a warning in format 1, and under a harness', async () => {
    const project = TestProject.create({
      [A]: shellWith({ ...frozen(), format: 1 }, 'true'),
      'h/retake.jsonc': '{"harness": {"command": ["true"]}}',
      [`h/${A}`]: shellWith(frozen(), 'true'),
    });
    const said = messages(await retakeJson(project, ['check']));
    assert.match(said, /"clock" has no effect in format 1/);
    assert.match(said, /"clock" has no effect: a harness runs the program/);
    const { status, stderr } = await retake(project, [
      'record',
      'h/b.json',
      '--clock',
      'frozen',
      '--',
      'true',
    ]);
    assert.equal(status, 2);
    assert.match(stderr, /--clock cannot be used here/);
  });

  describe('that cannot be set', () => {
    it('is named with its remedy for a Go or static program, until the remedy is taken', async function () {
      needsProgram(this, 'go', 'version');
      const project = TestProject.create({ 'still.c': 'int main(void) { return 0; }' });
      execFileSync('cc', ['-static', '-o', 'still', 'still.c'], { cwd: project.root });
      const gofmt = `${execFileSync('go', ['env', 'GOROOT']).toString().trim()}/bin/gofmt`;
      const config = { clock: 'frozen', programs: { tidy: [gofmt] } };
      project.write({ 'retake.jsonc': JSON.stringify(config) });
      const GO = /cannot set the clock of "tidy": it is a Go program.*\$\{retake\.clock\}/;

      assert.match((await retake(project, ['record', A, '--', 'tidy'])).stderr, GO);
      assert.match(messages(await retakeJson(project, ['doctor'])), GO);
      project.write({ 'b.t': '  $ true && "$TESTDIR"/still\n' });
      const { stdout: report } = await retake(project, ['run', A, 'b.t']);
      assert.match(report, GO);
      assert.match(report, /b\.t:1.*cannot set the clock of "still": it is statically linked/);

      project.write({ 'retake.jsonc': JSON.stringify({ ...config, env: { NOW: '${retake.clock}' } }) });
      assert.doesNotMatch((await retake(project, ['run', A])).stdout, /cannot set/);
    });

    it('is named with the line that installs a compiler, and Node still gets it', async () => {
      const project = TestProject.create({
        [A]: fixtureText({ ...frozen(), args: ['date', '+%F'] }, stdout('2020-02-29\n')),
        'node.session.json': fixtureText(
          { ...frozen(), args: ['node', '-p', 'Date.now()'] },
          stdout(`${LEAP_DAY}000\n`),
        ),
      });
      mkdirSync(project.path('bin'));
      symlinkSync(process.execPath, project.path('bin/node'));
      symlinkSync(findExecutable('date', '/', process.env) ?? '', project.path('bin/date'));
      const env = { PATH: project.path('bin'), XDG_CACHE_HOME: project.path('cache') };
      const LACK = /^Retake cannot set the clock of "date": that needs a C compiler.*gcc.*$/;

      const report = await retakeJson(project, ['bless'], { env });
      assert.deepEqual(
        [
          resultFor(report, A).verdict,
          resultFor(report, A).blessed,
          resultFor(report, 'node.session.json').verdict,
        ],
        ['errored', false, 'passed'],
      );
      assert.match(messages(report), LACK);
      project.write({ 'retake.jsonc': '{"env": {"NOW": "${retake.clock}"}}' });
      assert.match(messages(await retakeJson(project, ['doctor'], { env })), LACK);
    });
  });
});
