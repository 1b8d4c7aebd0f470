import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { retake } from '../../support/cli';
import { fixtureText, stdout } from '../../support/fixtures';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { client, LAB_PROTO, labProject, record, type Data } from './lab';
import { startLab } from './server';

const ADD = ['amend', '--add-calls', '--yes', 'a.session.json'];
const echo = (hex: string) => `call:Echo only:0a01${hex} read status`;
const lacking = (steps: string, printed: string) =>
  fixtureText({ format: 2, args: client(steps) }, stdout(printed));

function callsIn(project: TestProject): Data[] {
  const { events } = JSON.parse(project.read('a.session.json')) as { events: { kind: string; data: Data }[] };
  return events.flatMap(({ kind, data }) => (kind === 'grpc' ? data : []));
}

describe('a new gRPC call', () => {
  it('comes from the donor with the same message, and brings its schema once', async function () {
    needsProgram(this, 'grpcurl', '-version');
    const source = TestProject.create({ 'lab.proto': LAB_PROTO });
    execFileSync('grpcurl', ['-proto', 'lab.proto', '-protoset-out', 'lab.pb', 'describe'], {
      cwd: source.root,
    });
    const server = await startLab({ descriptors: readFileSync(source.path('lab.pb')) });
    const project = labProject({ upstream: server.address });
    await record(project, 'donor', client(['61', '62', '63'].map(echo).join(' '))).finally(() =>
      server.stop(),
    );

    project.write({
      'a.session.json': lacking(`${echo('63')} ${echo('62')}`, '0a0163\nstatus 0\n0a0162\nstatus 0\n'),
    });
    const { status, stderr } = await retake(project, ADD);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      callsIn(project).map((data) => [data.event, 'schema' in data]),
      [
        ['request', true],
        ['response', false],
        ['request', false],
        ['response', false],
      ],
    );
  });

  it('takes a payload from the user, and checks it against the schema', async () => {
    const project = labProject({ protos: ['lab.proto'] });
    project.write({ 'a.session.json': lacking(echo('61'), '0a017a\nstatus 0\n') });
    const wrong = await retake(project, [...ADD, '--response', 'Echo={"payload": {"txet": "z"}}']);
    assert.match(wrong.stderr, /Not amended: .*a payload is no lab\./);
    const { status, stderr } = await retake(project, [
      ...ADD,
      '--response',
      'Echo={"payload": {"text": "z"}}',
    ]);
    assert.equal(status, 0, stderr);
    assert.deepEqual(
      callsIn(project).map(({ payload }) => payload),
      [{ text: 'a' }, { text: 'z' }],
    );
  });
});
