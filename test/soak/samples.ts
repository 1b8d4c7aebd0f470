import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { parse } from 'jsonc-parser';
import { REPOSITORY } from '../support/project';
import { KINDS } from './replay-kinds';

/* Valid files, for the fuzzers to damage. */

const LONGEST = 8000;

function examples(pattern: RegExp): string[] {
  const folder = path.join(REPOSITORY, 'examples');
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).sort();
  return names
    .filter((name) => pattern.test(name))
    .map((name) => readFileSync(path.join(folder, name), 'utf8'));
}

const valuesOf = (texts: string[]) =>
  texts.filter(({ length }) => length < LONGEST).map((text): unknown => parse(text));

export const FIXTURES = [
  ...valuesOf([...examples(/sessions.*\.json$/), ...KINDS.flatMap((kind) => kind.fixtures)]),
  {
    metadata: {
      args: ['app'],
      format: 1,
      run_error: 'no',
      masks: ['uuid', { pattern: '\\d+ms', name: 'took' }, { preset: 'pid', numbered: true }],
      expect: { absent: ['WARN'], once: ['took'] },
      files: { a: { base64: '/w==', mode: '755' } },
    },
    events: [
      { kind: 'stdout', data: { lines: ['pid 12 took ', '3ms\n', 'pid 12\n'] } },
      { kind: 'stderr', data: { lines: ['[app] no\n'] } },
      { kind: 'stdout', data: { base64: '/wo=' } },
      { kind: 'exit', data: { code: 1, run_error: 'no' } },
    ],
  },
];

export const CONFIGS = [
  ...valuesOf(examples(/retake\.jsonc$/)),
  {
    fixtures: ['**/*.json', '!a/**'],
    build: ['make'],
    cwd: '${retake.work}/a',
    passEnv: ['A'],
    files: { a: { from: 'b', mode: 420 } },
    setup: [['app', 'init']],
    timeoutMs: 100,
    masks: ['json', 'instants', { pattern: '\\d+', after: 'id ' }, { preset: 'uuid', numbered: true }],
    divergeOn: ['^FATAL'],
    secrets: ['TOKEN'],
    allowCredentials: ['^made-up'],
    rewriteArgs: [{ pattern: '^--a', to: '' }],
    peers: { a: { protocol: 'grpc', upstream: 'a:1', protos: { files: ['a.proto'] }, ignore: ['id'] } },
  },
  { harness: { command: ['./replay', '${retake.fixture}'] }, network: 'isolated' },
  { harness: { go: { package: './cmd/a', test: 'TestA', updateEnv: 'UPDATE', tags: ['a'] } } },
];

export const WIRE_LOG = [
  { seq: 1, dir: 'out', ts_ms: 1_718_000_000_000, payload_b64: 'eyJhIjoxfQ==' },
  { seq: 2, dir: 'in', ts_ms: 1_718_000_000_020, payload_b64: '/wA=' },
  { dir: 'in', payload_b64: '' },
];

const BLOCKS = [
  { type: 'thinking', thinking: 'hm' },
  { type: 'text', text: 'a 😀' },
  { type: 'tool_call', name: 'bash', input: { command: 'ls', depth: [1] } },
];

export const TRANSCRIPTS = [
  { version: 1, turns: [{ response: BLOCKS, usage: { input_tokens: 1, output_tokens: 2 }, request: {} }] },
  [BLOCKS, ...BLOCKS],
];
