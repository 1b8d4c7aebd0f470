import assert from 'node:assert/strict';
import { create, toBinary } from '@bufbuild/protobuf';
import { FieldDescriptorProto_Type as Type, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { retake } from '../../support/cli';
import { fixtureText, stdout } from '../../support/fixtures';
import type { TestProject } from '../../support/project';
import { client, labProject, record, type Data } from './lab';
import { startLab } from './server';

const ADD = ['amend', '--add-calls', '--yes', 'a.session.json'];
const echo = (hex: string) => `call:Echo only:0a01${hex} read status`;
const lacking = (steps: string, printed: string) =>
  fixtureText({ format: 2, args: client(steps) }, stdout(printed));

const LAB = {
  name: 'lab.proto',
  package: 'lab',
  syntax: 'proto3',
  messageType: [{ name: 'Text', field: [{ name: 'text', jsonName: 'text', number: 1, type: Type.STRING }] }],
  service: [{ name: 'Lab', method: [{ name: 'Echo', inputType: '.lab.Text', outputType: '.lab.Text' }] }],
};
const DESCRIPTORS = Buffer.from(
  toBinary(FileDescriptorSetSchema, create(FileDescriptorSetSchema, { file: [LAB] })),
);

function callsIn(project: TestProject): Data[] {
  const { events } = JSON.parse(project.read('a.session.json')) as { events: { kind: string; data: Data }[] };
  return events.flatMap(({ kind, data }) => (kind === 'grpc' ? [data] : []));
}

describe('a new gRPC call', () => {
  it('comes from the donor with the same message, and brings its schema once', async () => {
    const server = await startLab({ descriptors: DESCRIPTORS });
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
      [{ text: 'a', count: 0 }, { text: 'z' }],
    );
  });
});
