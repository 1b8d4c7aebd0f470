import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { retake, retakeJson, type CallOptions } from '../support/cli';
import { event } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';

export type Handler = (request: IncomingMessage, response: ServerResponse, body: Buffer) => void;

export const http = (step: string, data: object = {}, timeMs?: number) =>
  event('http', { event: step, ...data }, timeMs);
export const ws = (step: string, data: object = {}, timeMs?: number) =>
  event('ws', { event: step, ...data }, timeMs);
export const get = (path: string, more: object = {}) => http('request', { method: 'GET', path, ...more });
export const post = (content: object) => http('request', { method: 'POST', path: '/a', ...content });
export const answer = (text: string, more: object = {}) => http('response', { status: 200, text, ...more });

export function serverOf(handler: Handler): Server {
  return createServer(
    (request, response) => void buffer(request).then((body) => handler(request, response, body)),
  );
}

/** Has `record` use a project whose peer "api" has `server` as its upstream. Afterwards the server is gone. */
export async function withUpstream(
  server: Server,
  {
    peer = {},
    config = {},
    files = {},
    scheme = 'http',
  }: { peer?: object; config?: object; files?: Files; scheme?: string },
  record: (project: TestProject) => Promise<unknown>,
): Promise<TestProject> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const upstream = `${scheme}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const peers = { api: { protocol: 'http', upstream, ...peer } };
  const text = JSON.stringify({ env: { URL: '${peer.api.url}' }, peers, ...config }, undefined, 2);
  const project = TestProject.create({ 'retake.jsonc': text, ...files });
  try {
    await record(project);
  } finally {
    server.close().closeAllConnections();
  }
  return project;
}

export interface Stored {
  kind: string;
  data: Record<string, unknown>;
}

/** Records `name`.session.json, and returns what the program printed. */
export async function record(
  project: TestProject,
  name: string,
  command: string[],
  options?: CallOptions,
): Promise<string> {
  const { status, stdout, stderr } = await retake(
    project,
    ['record', `${name}.session.json`, '--', ...command],
    options,
  );
  assert.equal(status, 0, stderr);
  return stdout;
}

export function storedTraffic(project: TestProject, name: string): Stored['data'][] {
  const { events } = JSON.parse(project.read(`${name}.session.json`)) as { events: Stored[] };
  return events.filter(({ kind }) => kind === 'http' || kind === 'ws').map(({ data }) => data);
}

export async function assertAllPass(
  project: TestProject,
  count: number,
  options?: CallOptions,
): Promise<void> {
  const { results } = await retakeJson(project, ['run'], options);
  const failures = results.filter(({ verdict }) => verdict !== 'passed');
  assert.deepEqual(
    failures.map(({ fixture, reason, diff }) => `${fixture}: ${reason}\n${diff}`),
    [],
  );
  assert.equal(results.length, count);
}
