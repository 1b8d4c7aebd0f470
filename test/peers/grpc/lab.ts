import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { retake, type CallOptions } from '../../support/cli';
import { event, type EventJson } from '../../support/fixtures';
import { TestProject } from '../../support/project';

export const LAB_PROTO = readFileSync(path.join(__dirname, 'lab.proto'), 'utf8');

/** A project in which `client` is client.mjs, pointed at the peer `lab`. */
export function labConfig(peer: object, more: object = {}): object {
  return {
    programs: { client: [process.execPath, path.join(__dirname, 'client.mjs')] },
    env: { LAB_URL: '${peer.lab.url}' },
    peers: { lab: { protocol: 'grpc', ...peer } },
    ...more,
  };
}

export function labProject(peer: object, more?: object): TestProject {
  return TestProject.create({
    'lab.proto': LAB_PROTO,
    'retake.jsonc': JSON.stringify(labConfig(peer, more)),
  });
}

export function client(steps: string): string[] {
  return ['client', ...steps.split(' ')];
}

export function grpc(method: string, step: string, data: object = {}): EventJson {
  return event('grpc', { method: `/lab.Lab/${method}`, event: step, ...data });
}

export type Data = Record<string, unknown>;

/** Records `NAME.session.json`, and returns the data of its gRPC events and its output. */
export async function record(project: TestProject, name: string, command: string[], options?: CallOptions) {
  const file = `${name}.session.json`;
  const { status, stderr } = await retake(project, ['record', file, '--', ...command], options);
  assert.equal(status, 0, stderr);
  const text = project.read(file);
  const { events } = JSON.parse(text) as { events: { kind: string; data: Data }[] };
  const dataOf = (kind: string) => events.filter((each) => each.kind === kind).map(({ data }) => data);
  const printed = [...dataOf('stdout'), ...dataOf('stderr')].flatMap(({ lines }) => lines).join('');
  const calls = dataOf('grpc').filter(({ method }) => String(method).startsWith('/lab.'));
  return { text, all: dataOf('grpc'), calls, steps: calls.map((data) => data.event).join(' '), printed };
}
