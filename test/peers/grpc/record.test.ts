import assert from 'node:assert/strict';
import { resultFor, retakeJson, type JsonReport } from '../../support/cli';
import type { TestProject } from '../../support/project';
import { client, labProject, record } from './lab';
import { DETAIL, FAILURE, startLab, type LabServer } from './server';

/* Notes with the text "a" and "b". */
const [A, B] = ['0a0161', '0a0162'];
const TOKEN = 'made-up-token-for-a-test';

type Recording = Awaited<ReturnType<typeof record>>;

interface Case {
  steps: string;
  headers?: Record<string, string>;
  events: string;
  check?: (recording: Recording) => void;
}

/** Declares a test for each case: it is recorded, and passes once the server is gone. */
function checkRecordings(peer: object, cases: Record<string, Case>, config: object = {}): void {
  const recordings: Recording[] = [];
  let report: JsonReport;
  before(async () => {
    const server = await startLab();
    const project = labProject({ upstream: server.address, ...peer }, config);
    const env = { LAB_TOKEN: TOKEN };
    try {
      for (const [index, { steps, headers = {} }] of Object.values(cases).entries()) {
        const command = ['sh', '-c', `LAB_HEADERS='${JSON.stringify(headers)}' "$0" "$@"`, process.execPath];
        recordings.push(
          await record(project, String(index), [...command, `${__dirname}/client.mjs`, ...steps.split(' ')], {
            env,
          }),
        );
      }
    } finally {
      await server.stop();
    }
    report = await retakeJson(project, ['run']);
  });
  for (const [index, [title, { events, check }]] of Object.entries(cases).entries()) {
    it(title, () => {
      const recording = recordings[index];
      assert.equal(recording?.steps, events);
      check?.(recording);
      const { verdict, reason, diff } = resultFor(report, `${index}.session.json`);
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
    });
  }
}

describe('a gRPC peer in a recording', () => {
  describe('with protos', () => {
    checkRecordings(
      { protos: ['lab.proto'] },
      {
        'stores a unary call as Loop does': {
          steps: `call:Echo send:${A} end read status`,
          events: 'request response',
          check({ calls }) {
            const common = {
              method: '/lab.Lab/Echo',
              message_type: 'lab.Note',
              payload: { text: 'a', count: 0 },
            };
            assert.deepEqual(calls, [
              { peer: 'lab', event: 'request', ...common },
              { event: 'response', ...common },
            ]);
          },
        },
        'stores a status with its details': {
          steps: `call:Fail send:${A} end status`,
          events: 'request error',
          check: ({ calls }) =>
            assert.deepEqual(calls[1], {
              method: '/lab.Lab/Fail',
              event: 'error',
              error: `rpc error: code = NotFound desc = ${FAILURE}`,
              status: { code: 5, message: FAILURE, details: [DETAIL] },
            }),
        },
        'stores a stream in both directions, compressed': {
          steps: `call:Chat send:${A} read send:${B} read end status`,
          headers: { 'grpc-encoding': 'gzip' },
          events: 'send recv send recv close error',
          check({ calls, printed }) {
            assert.deepEqual(calls[3]?.payload, { text: 'b', count: 0 });
            assert.equal(printed, `gzip ${A}\ngzip ${B}\nstatus 0\n`);
          },
        },
        'stores a stream on which the server speaks first': {
          steps: `call:Greet read send:${A} read end status`,
          events: 'open recv send recv close error',
        },
        'stores a cancellation as the doing of the client': {
          steps: `call:Chat send:${A} read cancel`,
          events: 'send recv error',
          check: ({ calls }) =>
            assert.deepEqual(
              [calls[2]?.by, calls[2]?.status],
              ['client', { code: 1, message: 'context canceled' }],
            ),
        },
        'keeps two streams of one method apart': {
          steps: `call:Watch send:${A} end read call:Watch send:${B} end read`,
          events: 'send recv send recv error error',
          check: ({ calls }) =>
            assert.deepEqual(
              calls.slice(0, 4).map(({ id }) => id),
              [1, 1, 2, 2],
            ),
        },
        'stores bytes where JSON would lose a field': {
          steps: `call:Echo send:${A}4801 end read status`,
          events: 'request response',
          check: ({ calls }) =>
            assert.deepEqual([calls[1]?.payload, calls[1]?.base64], [undefined, 'CgFhSAE=']),
        },
      },
    );
  });

  describe('with a secret', () => {
    const hidesToken = ({ text, calls, printed }: Recording) => {
      const stored = calls.map(
        ({ base64, payload }) => (base64 as string | undefined) ?? (payload as { raw: string }).raw,
      );
      for (const each of stored)
        assert.match(Buffer.from(each, 'base64').toString(), /\$\{secret.LAB_TOKEN\}$/);
      assert.equal(printed, '${secret.LAB_TOKEN}\n');
      assert.ok(!text.includes(TOKEN));
    };
    checkRecordings(
      { protos: ['lab.proto'] },
      {
        'keeps it out of a bytes field': {
          steps: 'call:Mirror send:1aTOKEN end read',
          events: 'request response',
          check: hidesToken,
        },
        'keeps it out of a message that stays bytes': {
          steps: 'call:Echo send:4aTOKEN end read',
          events: 'request response',
          check: hidesToken,
        },
      },
      { secrets: ['LAB_TOKEN'] },
    );
  });

  describe('with no schema', () => {
    checkRecordings(
      {},
      {
        'stores a unary call as bytes': {
          steps: `call:Echo only:${A} read status`,
          events: 'request response',
          check: ({ calls }) =>
            assert.deepEqual(
              calls.map(({ base64 }) => base64),
              ['CgFh', 'CgFh'],
            ),
        },
        'passes on a deadline that only the server keeps': {
          steps: `call:Late send:${A} end status`,
          headers: { 'grpc-timeout': '1m' },
          events: 'send close error',
          check: ({ printed }) => assert.equal(printed, 'status 4\n'),
        },
        'stores a stream of requests': {
          steps: `call:Last send:${A} send: send:${B} end read status`,
          events: 'send send send close recv error',
        },
      },
    );
  });

  describe('with reflection off', () => {
    let server: LabServer;
    let project: TestProject;
    beforeEach(async () => {
      server = await startLab();
      project = labProject({ upstream: server.address, reflection: false });
    });
    afterEach(() => server.stop());

    it('asks for no reflection if told not to', async () => {
      await record(project, 'a', client(`call:Echo send:${A} end status`));
      assert.deepEqual(
        server.seen.map((headers) => headers[':path']),
        ['/lab.Lab/Echo'],
      );
    });

    it('stores an upstream that is down as unavailable', async () => {
      await server.stop();
      const { printed } = await record(project, 'a', client(`call:Echo send:${A} end status`));
      assert.equal(printed, 'status 14 the connection to the upstream failed: ECONNREFUSED\n');
    });
  });
});
