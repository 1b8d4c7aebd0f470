import assert from 'node:assert/strict';
import { once } from 'node:events';
import type { Server } from 'node:http';
import { connect, createServer, type AddressInfo } from 'node:net';
import path from 'node:path';
import { WebSocketServer } from 'ws';
import { PROTOCOL_NAMES, protocolOf, type ProtocolName } from '../../src/peers/protocols';
import { resultFor, retakeJson, type JsonReport } from '../support/cli';
import { TestProject, type Files } from '../support/project';
import { startLab } from './grpc/server';
import { record, serverOf, type Stored } from './support';
import { CLIENT } from './ws-client';

interface Upstream {
  port: number;
  stop(): unknown;
}

interface Sample {
  /** A server on loopback that answers each request with its content. */
  start(): Promise<Upstream>;
  /** A program that sends one request for each letter, and prints each answer. */
  command(letters: string[]): string[];
  /** What that prints for "a" and "b". */
  prints: string;
  peer?: object;
  /** Of the project, given the port at which the upstream's connections are counted. */
  files?(port: number): Files;
}

const FETCH = `for (const body of process.argv.slice(1))
  console.log(await (await fetch(process.env.URL + '/echo', { method: 'POST', body })).text());`;

const SAMPLES: Partial<Record<ProtocolName, Sample>> = {
  http: {
    start: () => listen(serverOf((_, response, body) => response.end(body))),
    command: (letters) => ['node', '--input-type=module', '-e', FETCH, ...letters],
    prints: 'a\nb\n',
  },
  ws: {
    start() {
      const server = serverOf((_, response) => response.end());
      new WebSocketServer({ server }).on('connection', (socket) =>
        socket.on('message', (data, binary) => socket.send(data, { binary })),
      );
      return listen(server);
    },
    command: (letters) => ['node', '-e', CLIENT, 'client', ...letters.flatMap((each) => [`>${each}`, '<'])],
    prints: 'a\nb\n',
  },
  grpc: {
    async start() {
      const lab = await startLab();
      return { port: Number(lab.address.split(':')[1]), stop: () => lab.stop() };
    },
    command: (letters) => [
      'node',
      path.join(__dirname, 'grpc', 'client.mjs'),
      ...letters.flatMap((each) => [
        'call:Echo',
        `only:0a01${Buffer.from(each).toString('hex')}`,
        'read',
        'status',
      ]),
    ],
    prints: '0a0161\nstatus 0\n0a0162\nstatus 0\n',
    peer: { reflection: false },
  },
  exec: {
    start: () => listen(serverOf((_, response, body) => response.end(body))),
    command: (letters) => ['sh', '-c', 'for each; do api send $each; done', 'sh', ...letters],
    prints: 'a\nb\n',
    peer: { upstream: undefined },
    files: (port) => ({ 'bin/api': `#!/bin/sh\ncurl -s -d $2 http://127.0.0.1:${port}; echo\n` }),
  },
};

/** What the program sends in place of "a" and "b", and the reason that it diverges for. */
const DEPARTURES = {
  changed: [['a', 'x'], /changed: /],
  extra: [['a', 'b', 'c'], /more often than recorded|was not recorded/],
  missing: [['a'], /was never (?:made|sent)/],
} as const;

async function listen(server: Server): Promise<Upstream> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { port: (server.address() as AddressInfo).port, stop: () => server.close().closeAllConnections() };
}

/** Records the sample, then replays it as it is and with each departure, while the upstream still listens. */
async function recordAndReplay(protocol: ProtocolName, sample: Sample) {
  const upstream = await sample.start();
  let connections = 0;
  const counter = createServer((near) => {
    connections++;
    const far = connect(upstream.port, '127.0.0.1');
    near.on('error', () => far.destroy()).pipe(far);
    far.on('error', () => near.destroy()).pipe(near);
  });
  try {
    await once(counter.listen(0, '127.0.0.1'), 'listening');
    const { port } = counter.address() as AddressInfo;
    const api = { protocol, upstream: `http://127.0.0.1:${port}` };
    const env = { URL: '${peer.api.url}', LAB_URL: '${peer.api.url}' };
    const lead = protocolOf(protocol).schemes ? { env } : { path: ['bin'] };
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ ...lead, peers: { api: { ...api, ...sample.peer } } }),
      ...sample.files?.(port),
    });
    const printed = await record(project, 'same', sample.command(['a', 'b']));
    const whenRecording = connections;
    const fixture = JSON.parse(project.read('same.session.json')) as { metadata: object; events: Stored[] };
    for (const [name, [letters]] of Object.entries(DEPARTURES)) {
      const metadata = { ...fixture.metadata, args: sample.command([...letters]) };
      project.write({ [`${name}.session.json`]: JSON.stringify({ ...fixture, metadata }) });
    }
    const report: JsonReport = await retakeJson(project, ['run']);
    return { printed, fixture, report, whenRecording, whenReplaying: connections - whenRecording };
  } finally {
    counter.close();
    await upstream.stop();
  }
}

for (const protocol of PROTOCOL_NAMES) {
  describe(`the protocol ${protocol}, as every protocol`, () => {
    const sample = SAMPLES[protocol];
    let seen: Awaited<ReturnType<typeof recordAndReplay>>;
    before(async () => {
      assert.ok(sample, `${protocol} has no sample. Add one to SAMPLES.`);
      seen = await recordAndReplay(protocol, sample);
    });

    it('records from its upstream', () => {
      assert.ok(seen.whenRecording > 0);
      assert.equal(seen.printed, sample?.prints);
      assert.ok(seen.fixture.events.some(({ kind }) => kind === protocol));
    });

    it('replays without a connection to its upstream', () => {
      const { verdict, reason, diff } = resultFor(seen.report, 'same.session.json');
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
      assert.equal(seen.whenReplaying, 0);
    });

    for (const [name, [, expected]] of Object.entries(DEPARTURES)) {
      it(`diverges when a request is ${name}`, () => {
        const { verdict, reason } = resultFor(seen.report, `${name}.session.json`);
        assert.equal(verdict, 'diverged', reason);
        assert.match(reason, expected);
      });
    }
  });
}
