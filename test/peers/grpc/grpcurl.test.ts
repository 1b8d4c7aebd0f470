import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { loopbackCertificate } from '../../../src/peers/certificate';
import { resultFor, retake, retakeJson, verdicts } from '../../support/cli';
import { needsProgram } from '../../support/needs';
import { TestProject } from '../../support/project';
import { LAB_PROTO, labProject, record } from './lab';
import { startLab, type LabServer } from './server';

const TOKEN = 'made-up-token-for-a-test';
const SAMPLE = {
  big_number: '9007199254740993',
  ratio: 0.1,
  by_name: { a: {}, b: { count: 1 }, c: { text: 'é' } },
  limit: 0,
  word: '',
  any: { '@type': 'type.googleapis.com/lab.Extra', label: 'x' },
  at: '2026-01-02T03:04:05Z',
  struct: { a: [1, null], b: true },
};

const call = (method: string, data: string, ...flags: string[]) => [
  ...['grpcurl', ...flags, '-d', data],
  ...['${peer.lab.address}', `lab.Lab/${method}`],
];

async function assertAllPass(project: TestProject, count: number): Promise<void> {
  const { results } = await retakeJson(project, ['run']);
  assert.equal(results.length, count);
  for (const { fixture, verdict, reason, diff } of results)
    assert.equal(verdict, 'passed', `${fixture}: ${reason}\n${diff}`);
}

describe('grpcurl through a gRPC peer', () => {
  let server: LabServer | undefined;
  before(function () {
    needsProgram(this, 'grpcurl', '-version');
  });
  afterEach(() => server?.stop());

  it('replays each kind of call by protos, with TLS on both sides', async () => {
    const certificate = loopbackCertificate();
    server = await startLab({ certificate });
    const peer = {
      upstream: `grpcs://${server.address}`,
      upstreamCert: 'ca.pem',
      tls: true,
      protos: ['lab.proto'],
    };
    const project = labProject(peer).write({ 'ca.pem': certificate.cert });
    const flags = ['-cacert', '${peer.lab.cert}', '-import-path', '${retake.root}', '-proto', 'lab.proto'];
    const take = (method: string, data: string, ...more: string[]) =>
      record(project, method, call(method, data, ...flags, ...more));

    const mirror = await take('Mirror', JSON.stringify(SAMPLE), '-v', '-H', 'x-room: 7');
    assert.match(mirror.printed, /x-room: 7.*"bigNumber": "9007199254740993".*x-cost: 3/s);
    assert.deepEqual(mirror.calls[0]?.payload, {
      ...{
        raw: '',
        colour: 'PLAIN',
        note: null,
        steps: [],
        took: null,
        wrapped: null,
        mask: null,
        notes: [],
      },
      ...SAMPLE,
      by_name: { a: { text: '', count: 0 }, b: { text: '', count: 1 }, c: { text: 'é', count: 0 } },
    });
    assert.match((await take('Fail', '{}')).printed, /Code: NotFound.*100% größer.*"label": "why"/s);
    assert.equal((await take('Repeat', '{"count":1}')).steps, 'send recv recv error');
    assert.equal((await take('Last', '{"count":1} {"count":2}')).steps, 'send send close recv error');
    assert.match((await take('Chat', '{"count":1} {"count":2}')).printed, /"count": 1.*"count": 2/s);
    const late = await take('Hang', '{}', '-max-time', '2');
    assert.match(late.printed, /DeadlineExceeded/);
    assert.deepEqual([late.steps, late.calls[1]?.by], ['request error', 'client']);

    await server.stop();
    await assertAllPass(project, 6);
    project.replace('Repeat.session.json', '{\\"count\\":1}', '{\\"count\\":2}');
    const { verdict, reason } = resultFor(
      await retakeJson(project, ['run', 'Repeat.session.json']),
      'Repeat.session.json',
    );
    assert.deepEqual(
      [verdict, reason],
      ['diverged', 'the request to Repeat changed: payload.count\n- payload.count: 1\n+ payload.count: 2'],
    );
  });

  it('replays by reflection, and stores no credential', async () => {
    const source = TestProject.create({ 'lab.proto': LAB_PROTO });
    execFileSync('grpcurl', ['-proto', 'lab.proto', '-protoset-out', 'lab.pb', 'describe'], {
      cwd: source.root,
    });
    server = await startLab({ descriptors: readFileSync(source.path('lab.pb')) });
    const project = labProject({ upstream: server.address }, { secrets: ['LAB_TOKEN'] });
    const flags = ['-plaintext', '-H', 'authorization: Bearer ${secret.LAB_TOKEN}'];

    const mirror = await record(project, 'mirror', call('Mirror', JSON.stringify(SAMPLE), ...flags), {
      env: { LAB_TOKEN: TOKEN },
    });
    assert.equal(mirror.steps, 'request response');
    assert.deepEqual((mirror.calls[1]?.payload as typeof SAMPLE).any, SAMPLE.any);
    assert.deepEqual(
      new Set(server.seen.map((headers) => headers.authorization)),
      new Set([`Bearer ${TOKEN}`]),
    );
    assert.ok(!mirror.text.includes(TOKEN));
    const list = await record(project, 'list', ['grpcurl', '-plaintext', '${peer.lab.address}', 'list'], {
      env: { LAB_TOKEN: TOKEN },
    });
    assert.equal(list.printed, 'lab.Lab\n');

    await server.stop();
    await assertAllPass(project, 2);
    project.replace('mirror.session.json', '\\"ratio\\":0.1', '\\"ratio\\":0.2');
    assert.equal(verdicts(await retakeJson(project, ['run']))['mirror.session.json'], 'diverged');
  });

  it('records nothing from an upstream whose certificate is not trusted', async () => {
    server = await startLab({ certificate: loopbackCertificate() });
    const project = labProject({ upstream: `grpcs://${server.address}` });
    const { status, stderr } = await retake(project, [
      'record',
      'a.session.json',
      '--',
      ...call('Echo', '{}', '-plaintext'),
    ]);
    assert.equal(status, 2);
    assert.match(stderr, /certificate that is not trusted.*"upstreamCert"/);
  });
});
