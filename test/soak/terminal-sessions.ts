import assert from 'node:assert/strict';
import { retake } from '../support/cli';
import { TestProject, type Files } from '../support/project';

export const SESSION_FILE = 'a.session.json';

/** A terminal session of a program that we did not write. */
export interface Session {
  name: string;
  program: string;
  /** Those of `retake record`, after the file. */
  args: string[];
  input: string;
  files?: Files;
  config?: object;
  /** What the fixture must hold, or the keys did not do their work. */
  holds: RegExp;
}

const numbered = (count: number) =>
  Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

const TWO_HUNKS = [
  'git init -q -b main .',
  'seq 20 > n.txt',
  'git add n.txt',
  'sed -e s/^2$/two/ -e s/^19$/nineteen/ n.txt > next',
  'mv next n.txt',
].join(' && ');

export const SESSIONS: readonly Session[] = [
  {
    name: 'less',
    program: 'less',
    args: ['--', 'less', 'long.txt'],
    files: { 'long.txt': numbered(200) },
    input: ' \x1b[B/line 150\nGq',
    holds: /"line 25\\n"[^]*"line 150\\n"[^]*\(END\)/,
  },
  {
    name: 'vi',
    program: 'vim.tiny',
    args: ['--output', 'note.txt', '--', 'vim.tiny', 'note.txt'],
    files: { 'note.txt': 'password:\nsecond\n' },
    input: 'jddoadded 日本\x03:wq\n',
    holds: /"kind": "file"[^]*"password:\\n",\s+"added 日本\\n"/,
  },
  {
    name: 'nano',
    program: 'nano',
    args: ['--output', 'note.txt', '--', 'nano', '--ignorercfiles', 'note.txt'],
    files: { 'note.txt': 'first\n' },
    input: '\x1b[Bsecond line\x0f\n\x18',
    holds: /Wrote 2 lines[^]*"kind": "file"[^]*"second line\\n"/,
  },
  {
    name: "Python's REPL",
    program: 'python3',
    args: ['--', 'python3', '-q'],
    input: 'token = 6\nif token:\n  print(token * 7)\n\n\x1b[A\x15"日本" * 2\n',
    holds: /"42\\n"[^]*'日本日本'/,
  },
  {
    name: 'git add -p',
    program: 'git',
    args: ['--', 'sh', '-c', 'git add -p && git --no-pager diff --stat'],
    config: { setup: [['sh', '-c', TWO_HUNKS]], env: { GIT_CONFIG_NOSYSTEM: '1' } },
    input: 'y\nn\n',
    holds: /\(2\/2\) Stage this hunk[^]*1 insertion/,
  },
];

export async function recordSession({
  args,
  input,
  files,
  config = {},
  holds,
}: Session): Promise<TestProject> {
  const project = TestProject.create({ 'retake.jsonc': JSON.stringify(config), ...files });
  const { status, stderr } = await retake(project, ['record', SESSION_FILE, '--terminal', ...args], {
    input,
  });
  assert.equal(status, 0, stderr);
  assert.match(project.read(SESSION_FILE), holds);
  assert.doesNotMatch(project.read(SESSION_FILE), /secret\.TYPED/);
  return project;
}

/** The Pi coding agent, at the path `program`, through one tool call. */
export function piSession(program: string, upstream: string): Session {
  const models = { providers: { anthropic: { baseUrl: '${peer.model.url}', apiKey: 'made-up' } } };
  return {
    name: 'Pi',
    program,
    args: ['--', 'pi', '--provider', 'anthropic', '--model', 'claude-sonnet-4-5', '--no-session'],
    config: {
      programs: { pi: [program] },
      env: { PI_OFFLINE: '1', PI_TELEMETRY: '0', PI_SKIP_VERSION_CHECK: '1' },
      files: {
        '.home/.pi/agent/models.json': { lines: [JSON.stringify(models)] },
        'note.txt': { lines: ['buy milk\n'] },
      },
      peers: { model: { protocol: 'http', upstream } },
      masks: [
        { name: 'today', pattern: '(?<=date: )\\d{4}-\\d\\d-\\d\\d' },
        { name: 'took', pattern: '(?<=Took )[\\d.]+s' },
      ],
      timeoutMs: 60_000,
    },
    input: 'What does the note say?\n',
    holds: /tool_result[^]*buy milk[^]*The note says to buy milk\./,
  };
}
