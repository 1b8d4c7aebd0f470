import { rmSync } from 'node:fs';
import { answer, get, serverOf, withUpstream } from '../peers/support';
import { retake as retakeAsync } from '../support/cli';
import { fixtureText } from '../support/fixtures';
import { TestProject } from '../support/project';
import { race, retake, shown, times, type Contender, type Row } from './measure';

/** Ten times the requests may take this many times as long. */
const NEAR_LINEAR = 12;
const FIXTURE = 'a.session.json';

const CLIENT = `const http = require('node:http');
const [count, reverse] = [Number(process.argv[2]), process.argv[3]];
(async () => {
  for (let at = 0; at < count; at++) {
    const url = process.env.URL + '/items/' + (reverse ? count - 1 - at : at) + '?job=job-' + (process.pid + at);
    const headers = { authorization: 'Bearer made-up-' + 'token-for-a-benchmark' };
    await new Promise((done) => http.get(url, { headers }, (response) => response.resume().on('end', done)));
  }
})();`;

const CONFIG = { masks: [{ pattern: '(?<=job-)\\d+' }], timeoutMs: 600_000 };
const commandFor = (count: number, reverse = false) => [
  'node',
  '${retake.root}/client.js',
  String(count),
  ...(reverse ? ['reverse'] : []),
];

function replaying(count: number, order: 'any' | 'strict'): Contender {
  const events = Array.from({ length: count }, (_, at) => [
    get(`/items/${at}?job=job-0`),
    answer('ok'),
  ]).flat();
  const project = TestProject.create({
    'retake.jsonc': JSON.stringify({
      ...CONFIG,
      env: { URL: '${peer.api.url}' },
      peers: { api: { protocol: 'http', order } },
    }),
    'client.js': CLIENT,
    [FIXTURE]: fixtureText({ format: 2, args: commandFor(count, order === 'any') }, ...events),
  });
  return retake(project.root, ['run'], /1 passed/);
}

/** The server is in this process, which therefore must not block. */
function recording(project: TestProject, count: number): Contender {
  return async () => {
    rmSync(project.path(FIXTURE), { force: true });
    const start = performance.now();
    const { status, stderr } = await retakeAsync(project, ['record', FIXTURE, '--', ...commandFor(count)]);
    if (status !== 0) throw new Error(stderr);
    return performance.now() - start;
  };
}

export async function requests(): Promise<Row[]> {
  const rows: Row[] = [];
  const grow = async (work: string, usual: number, contender: (count: number) => Contender) => {
    const ms = await race(1, { usual: contender(usual), tenfold: contender(10 * usual) });
    const ratio = ms.tenfold / ms.usual;
    rows.push({
      work: `${work}: ${usual}, and ten times that`,
      figure: `${shown(ms.usual)}, ${shown(ms.tenfold)}: ${times(ratio)}`,
      target: `${NEAR_LINEAR}×`,
      holds: ratio < NEAR_LINEAR,
    });
  };
  await grow('Requests in reverse, in any order and under a mask', 500, (count) => replaying(count, 'any'));
  await grow('Requests in order', 500, (count) => replaying(count, 'strict'));
  await withUpstream(
    serverOf((_, response) => response.end('ok')),
    { config: CONFIG, files: { 'client.js': CLIENT } },
    (project) => grow('Requests recorded', 500, (count) => recording(project, count)),
  );
  return rows;
}
