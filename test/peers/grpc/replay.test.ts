import assert from 'node:assert/strict';
import path from 'node:path';
import { checkCases } from '../../support/cases';
import { resultFor, retakeJson, verdicts } from '../../support/cli';
import { event, fixtureText, shellWith, stdin, stdout, type EventJson } from '../../support/fixtures';
import { REPOSITORY, TestProject } from '../../support/project';
import { client, grpc, LAB_PROTO, labConfig, labProject } from './lab';

/* Notes with the text "a" and "b". */
const [A, B] = ['0a0161', '0a0162'];
const note = (text: string) => ({ payload: { text } });
const bytes = (hex: string) => ({ base64: Buffer.from(hex, 'hex').toString('base64') });
const EOF = { error: 'EOF' };

const session = (steps: string, ...events: EventJson[]) => fixtureText({ args: client(steps) }, ...events);
const unary = (hex: string, request: object, method = 'Echo', response: object = note('b')) =>
  session(
    `call:${method} send:${hex} end read status`,
    grpc(method, 'request', request),
    grpc(method, 'response', response),
    stdout(`${B}\nstatus 0\n`),
  );
const failing = (error: object, printed: string) =>
  session(
    `call:Fail send:${A} end status`,
    grpc('Fail', 'request', note('a')),
    grpc('Fail', 'error', error),
    stdout(printed),
  );
const twoSends = (steps: string, ...ending: EventJson[]) =>
  session(
    `call:Last ${steps} end read status`,
    grpc('Last', 'send', note('a')),
    grpc('Last', 'send', note('b')),
    ...ending,
    stdout(`${B}\nstatus 0\n`),
  );
const CLOSED = [grpc('Last', 'close'), grpc('Last', 'recv', note('b')), grpc('Last', 'error', EOF)];

describe('a gRPC peer in a replay', () => {
  checkCases(
    {
      'needs no field that holds its default': [unary(A, note('a')), 'passed'],
      'takes a default that is sent for one that is not': [unary(`${A}1000`, note('a')), 'passed'],
      'compares recorded bytes as a message': [unary(`1001${A}`, bytes(`${A}1001`)), 'passed'],
      'names the field that changed, and gives the program an error': [
        unary(`${A}1002`, note('a')),
        'diverged',
        /Echo changed: payload.count.*\+ payload.count: 2.*status 9 retake: the request to Echo changed/s,
      ],
      'sees a field that the schema lacks': [unary(`${A}4801`, note('a')), 'diverged', /changed: base64/],
      'compares such a field': [unary(`${A}4801`, bytes(`${A}4802`)), 'diverged', /changed: base64/],
      'passes one that was recorded': [unary(`${A}4801`, bytes(`4801${A}`)), 'passed'],
      'misses a recorded field that the schema has lost': [
        unary(A, { payload: { text: 'a', old: 1 } }),
        'diverged',
        /changed: payload.old/,
      ],
      'does not take an unknown enum name for the default': [
        unary('', { payload: { colour: 'GREEN' } }, 'Mirror', bytes(B)),
        'diverged',
        /changed: payload.colour/,
      ],
      'tells an optional zero from none': [
        unary('4000', { payload: {} }, 'Mirror', bytes(B)),
        'diverged',
        /payload.limit/,
      ],
      'ignores the fields that the config names': [
        unary('0805', { payload: { big_number: '4' } }, 'Mirror', bytes(B)),
        'passed',
      ],
      'tells methods apart though a field named "method" is ignored': [
        unary(A, note('a')).replace('call:Echo', 'call:Fail'),
        'diverged',
        /now calls Fail/,
      ],
      'serves bytes without a schema': [unary(A, bytes(A), 'Other', bytes(B)), 'passed'],
      'compares bytes without a schema': [
        unary(B, bytes(A), 'Other', bytes(B)),
        'diverged',
        /changed: base64/,
      ],
      'sees a second request in a unary call': [
        unary(`${A} send:${A}`, note('a')),
        'diverged',
        /Echo that was not recorded/,
      ],
      'refuses a call that was not recorded': [
        session(`call:Echo send:${A} end status`, stdout('status 0\n')),
        'diverged',
        /now calls Echo, which was not recorded.*status 9/s,
      ],
      'refuses a stream that was not recorded before it says anything': [
        session('call:Greet status', stdout('status 0\n')),
        'diverged',
        /now calls Greet.*status 9/s,
      ],
      'sees a call that the program does not wait for': [
        session(`call:Echo abandon:${A}`),
        'diverged',
        /now calls Echo/,
      ],
      'misses a call that is not made': [
        fixtureText(
          { args: ['true'] },
          grpc('Echo', 'request', note('a')),
          grpc('Echo', 'response', note('b')),
        ),
        'diverged',
        /Echo was never made/,
      ],
      'serves a status': [
        failing({ status: { code: 5, message: '100% é' } }, 'status 5 100%25 %C3%A9\n'),
        'passed',
      ],
      'serves an error without one as unknown': [failing({ error: 'broken' }, 'status 2 broken\n'), 'passed'],
      'ends a stream at "EOF"': [
        session(
          `call:Repeat send:${A} end read read status`,
          grpc('Repeat', 'send', note('a')),
          grpc('Repeat', 'recv', note('a')),
          grpc('Repeat', 'recv', note('b')),
          grpc('Repeat', 'error', EOF),
          stdout(`${A}\n${B}\nstatus 0\n`),
        ),
        'passed',
      ],
      'ends a stream of requests after its answer, where a harness records no end': [
        twoSends(`send:${A} send:${B}`, grpc('Last', 'recv', note('b'))),
        'passed',
      ],
      'serves the status that follows the "EOF" of a failed send': [
        session(
          `call:Chat send:${A} status`,
          grpc('Chat', 'send', note('a')),
          grpc('Chat', 'error', EOF),
          grpc('Chat', 'error', { status: { code: 7 } }),
          stdout('status 7\n'),
        ),
        'passed',
      ],
      'sees one request more where a harness records no end': [
        twoSends(`send:${A} send:${B} send:${B}`, grpc('Last', 'recv', note('b'))),
        'diverged',
        /sends a message to Last that was not recorded/,
      ],
      'sees one request more before a recorded close': [
        twoSends(`send:${A} send:${B} send:${B}`, ...CLOSED),
        'diverged',
        /sends a message to Last that was not recorded/,
      ],
      'sees one request fewer': [
        twoSends(`send:${A}`, ...CLOSED),
        'diverged',
        /message to Last was never sent.*status 9/s,
      ],
      'holds an answer until the input before it': [
        session(
          `call:Chat send:${A} input send:${B} read`,
          grpc('Chat', 'send', note('a')),
          stdin('\n'),
          grpc('Chat', 'send', note('b')),
          grpc('Chat', 'recv', note('b')),
          stdout(`${B}\n`),
        ),
        'passed',
      ],
      'does not serve the cancellation that follows a signal': [
        session(
          `call:Watch send:${A} end read status`,
          grpc('Watch', 'send', note('a')),
          grpc('Watch', 'recv', note('a')),
          stdout(`${A}\n`),
          event('signal', { signal: 'interrupt' }),
          grpc('Watch', 'error', { status: { code: 1, message: 'context canceled' } }),
          event('exit', { signal: 'interrupt' }),
        ),
        'passed',
      ],
      'refuses an answer that does not fit its type': [
        unary(A, note('a'), 'Echo', { payload: { txet: 'b' } }),
        'errored',
        /a payload is no lab.Note: .*"txet".*Correct it/,
      ],
      'refuses a request that does not fit its type': [
        unary(A, { payload: { count: 'x' } }),
        'errored',
        /lab.Note.count/,
      ],
      'refuses a payload of another type': [
        unary(A, { ...note('a'), message_type: 'lab.Extra' }),
        'errored',
        /is a lab.Extra, where the schema has a lab.Note/,
      ],
      'refuses a payload without a schema': [
        unary(A, note('a'), 'Other'),
        'errored',
        /no schema for \/lab.Lab\/Other. Add/,
      ],
      'refuses a damaged schema': [
        unary(A, { ...note('a'), schema: 'CgU=' }),
        'errored',
        /"schema" is damaged/,
      ],
      'says so when the program speaks another protocol': [
        fixtureText({
          args: [process.execPath, '-e', 'http.get(process.env.LAB_URL).on("error", () => {})'],
        }),
        'errored',
        /did not speak gRPC to peer "lab"/,
      ],
      "has overrideEnv win over the fixture's address": [
        shellWith({ env: { LAB_SERVER: 'elsewhere' } }, 'echo $LAB_SERVER', stdout('${peer.lab.address}\n')),
        'passed',
      ],
    },
    {
      config: labConfig(
        { protos: ['lab.proto'], ignore: ['big_number', 'method'] },
        { overrideEnv: { LAB_SERVER: '${peer.lab.address}' } },
      ),
      files: { 'lab.proto': LAB_PROTO },
    },
  );

  it('points at the line of a bad payload', async () => {
    const text = unary(A, note('a'), 'Echo', { payload: { text: 1 } });
    const project = labProject({ protos: ['lab.proto'] }).write({ 'a.session.json': text });
    const { location } = resultFor(await retakeJson(project, ['run']), 'a.session.json');
    const line = text.split('\n').findLastIndex((each) => each.includes('"payload"')) + 1;
    assert.deepEqual(location, { file: 'a.session.json', line });
  });

  it('is errored by a bad .proto file, with its line', async () => {
    const project = labProject({ protos: { files: ['lab.proto'] } }).write({
      'a.session.json': unary(A, note('a')),
    });
    project.replace('lab.proto', 'package lab;', 'package lab; }');
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), 'a.session.json');
    assert.equal(verdict, 'errored');
    assert.match(reason, /peer "lab" cannot start: lab.proto:3: illegal token/);
  });

  it('says so when the program speaks no TLS to a peer that does', async () => {
    const project = labProject({ tls: true }, { env: { LAB_URL: 'http://${peer.lab.address}' } });
    project.write({ 'a.session.json': unary(A, bytes(A), 'Echo', bytes(B)) });
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), 'a.session.json');
    assert.equal(verdict, 'errored');
    assert.match(reason, /did not speak gRPC to peer "lab". Check its "protocol" and "tls"/);
  });

  it('passes the parcels example', async () => {
    const report = await retakeJson(new TestProject(path.join(REPOSITORY, 'examples/parcels')), ['run']);
    assert.deepEqual(Object.values(verdicts(report)), ['passed', 'passed', 'passed']);
  });
});
