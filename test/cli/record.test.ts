import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, readdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { resultFor, retake, retakeJson, startRetake, verdicts, type CallOptions } from '../support/cli';
import { shellWith, stdout, type EventJson } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const FILE = 'a.session.json';
const sh = (script: string) => ['--', 'sh', '-c', script];
const configured = (config: object) => TestProject.create({ 'retake.jsonc': JSON.stringify(config) });

async function record(project: TestProject, args: string[], options?: CallOptions) {
  const call = await retake(project, ['record', FILE, ...args], options);
  assert.equal(call.status, 0, call.stderr);
  const { metadata, events } = JSON.parse(project.read(FILE)) as {
    metadata: Record<string, unknown>;
    events: EventJson[];
  };
  const dataOf = (kind: string) => events.filter((event) => event.kind === kind).map(({ data }) => data);
  return { ...call, metadata, dataOf };
}

async function refusal(project: TestProject, args: string[]): Promise<string> {
  const { status, stderr } = await retake(project, ['record', FILE, ...args]);
  assert.deepEqual([status, existsSync(project.path(FILE))], [2, false], stderr);
  return stderr;
}

async function assertPasses(project: TestProject): Promise<void> {
  const { verdict, reason, diff } = resultFor(await retakeJson(project, ['run']), FILE);
  assert.equal(verdict, 'passed', `${reason}\n${diff}`);
}

/** Calls `then` once the command's stderr matches. */
function onNotice({ child }: ReturnType<typeof startRetake>, pattern: RegExp, then: () => void): void {
  let seen = '';
  child.stderr.on('data', function look(chunk: Buffer) {
    if (!pattern.test((seen += chunk.toString()))) return;
    child.stderr.off('data', look);
    then();
  });
}

describe('retake record', () => {
  it("runs the project's current Python module, and names the data that it copied", async function () {
    needsProgram(this, 'python3', '--version');
    const project = TestProject.create({ 'pkg/__main__.py': 'print("one")\n', 'data/in.txt': '' });
    const { stderr } = await record(project, ['--', 'python3', '-m', 'pkg', 'data']);
    assert.match(stderr, /Replays use its copy of data\/,/);
    assert.doesNotMatch(stderr, /to fail/);
    await assertPasses(project);
    project.write({ 'pkg/__main__.py': 'print("another")\n' });
    assert.match(resultFor(await retakeJson(project, ['run']), FILE).diff, /\+another/);
  });

  it('says so if it saved a failure', async () => {
    const { stderr } = await record(TestProject.create({ 'in.txt': '' }), sh('cat in.txt'));
    assert.match(stderr, /Saved .*\nIt expects the command to fail, with exit code 1\..* --file/);
  });

  it('shows a failing program, and saves few events that pass', async () => {
    const project = TestProject.create();
    const made = await record(project, sh('echo a; echo b >&2; echo c; exit 3'));
    assert.equal(made.stdout, 'a\nc\n');
    assert.deepEqual(['stdout', 'stderr', 'exit'].map(made.dataOf), [
      [{ lines: ['a\n', 'c\n'] }],
      [{ lines: ['b\n'] }],
      [{ code: 3 }],
    ]);
    assert.equal(
      project.read(FILE).replace(/(?<="(?:time_ms|clock_start_unix|duration)": )\d+/g, '0'),
      String.raw`{
  "metadata": {
    "format": 2,
    "args": ["sh", "-c", "echo a; echo b >&2; echo c; exit 3"],
    "clock_start_unix": 0,
    "stdin_closed": true,
    "duration": 0
  },
  "events": [
    {"time_ms": 0, "kind": "stdout", "data": {"lines": [
      "a\n",
      "c\n"
    ]}},
    {"time_ms": 0, "kind": "stderr", "data": {"lines": ["b\n"]}},
    {"time_ms": 0, "kind": "exit", "data": {"code": 3}}
  ]
}
`,
    );
    await assertPasses(project);
  });

  it('saves a death by a signal', async () => {
    const project = TestProject.create();
    assert.deepEqual((await record(project, sh('kill -KILL $$'))).dataOf('exit'), [{ signal: 'SIGKILL' }]);
    await assertPasses(project);
  });

  it('runs in the scratch folder and environment of a replay', async () => {
    const project = TestProject.create();
    const made = await record(project, ['--env', 'A=b=c', ...sh('echo "$PWD $TZ $A [$OWN]"')], {
      env: { OWN: 'x', TZ: 'Asia/Tokyo' },
    });
    assert.deepEqual(made.dataOf('stdout'), [{ lines: ['${retake.work} UTC b=c []\n'] }]);
    await assertPasses(project);
  });

  for (const [command, script] of [
    [['./tool'], '#!/bin/sh\necho old "$0"; cat "$1"; echo spoilt > "$1"'],
    [
      ['python3', 'tool'],
      'import sys\nprint("old", __file__, open(sys.argv[1]).read())\nopen(sys.argv[1], "w")',
    ],
    [
      ['node', 'tool'],
      'const fs = require("fs"), f = process.argv[2]; console.log("old", __filename, fs.readFileSync(f)); fs.rmSync(f)',
    ],
  ] as const) {
    it(`replays the current code of ${command.join(' ')} on a copy of its input, after a move`, async () => {
      const project = TestProject.create({ tool: script, 'in.txt': 'milk\n' });
      const { metadata } = await record(project, ['--', ...command, project.path('in.txt')]);
      assert.deepEqual(metadata.args, [
        ...command.slice(0, -1),
        '${retake.root}/tool',
        '${retake.work}/in.txt',
      ]);
      assert.ok(!project.read(FILE).includes(project.root));
      const moved = new TestProject(TestProject.create().path('new place'));
      renameSync(project.root, moved.root);
      await assertPasses(moved);
      assert.equal(moved.read('in.txt'), 'milk\n');
      assert.deepEqual(verdicts(await retakeJson(moved.replace('tool', 'old', 'new'), ['run'])), {
        [FILE]: 'changed',
      });
    });
  }

  it('records git, and leaves the files of --file alone', async () => {
    const project = TestProject.create({ 'src/a.txt': 'a\n' });
    const made = await record(project, [
      '--file',
      'src',
      ...sh('git init -q -b main && git add src && git ls-files -s && git rm -rfq src'),
    ]);
    assert.match(made.stdout, /^100644 7898192\w+ 0\tsrc\/a.txt\n$/);
    await assertPasses(project);
    assert.deepEqual([readdirSync(project.root).sort(), project.read('src/a.txt')], [[FILE, 'src'], 'a\n']);
  });

  it('records the files of --output, which change and are blessed', async () => {
    const project = TestProject.create({ 'w.sh': 'mkdir out; echo old > out/a.md; echo x > other' });
    const made = await record(project, ['--output', 'out/*.md', '--', 'sh', 'w.sh']);
    assert.deepEqual(made.dataOf('file'), [{ path: 'out/a.md', mode: '644', lines: ['old\n'] }]);
    const before = project.read(FILE);
    project.replace('w.sh', 'old', 'new');
    assert.deepEqual(verdicts(await retakeJson(project, ['bless'])), { [FILE]: 'changed' });
    assert.equal(project.read(FILE), before.replace('"old\\n"', '"new\\n"'));
    await assertPasses(project);
  });

  it('says when --output matches nothing', async () =>
    assert.match(
      (await record(TestProject.create(), ['--output', '*.md', '--', 'true'])).stderr,
      /No file matched --output/,
    ));

  it('keeps CRLF and bytes that are not UTF-8, in input and output', async () => {
    const project = TestProject.create();
    const made = await record(project, sh(String.raw`cat; printf 'a\r\nb' >&2`), {
      input: Buffer.from([0xff, 0]),
    });
    assert.deepEqual(['stdin', 'stdout', 'stderr'].map(made.dataOf), [
      [{ base64: '/wA=' }],
      [{ base64: '/wA=' }],
      [{ lines: ['a\r\n', 'b'] }],
    ]);
    assert.equal(made.metadata.stdin_closed, true);
    await assertPasses(project);
  });

  it('passes a long input through whole, though it reads like prompts', async () => {
    const project = TestProject.create();
    const input = 'token:\n'.repeat(50_000);
    const made = await record(project, ['--', 'cat'], { input });
    const stored = (made.dataOf('stdin') as { text: string }[]).map(({ text }) => text).join('');
    // A diff of texts this long would take minutes.
    assert.deepEqual([made.stdout === input, stored === input], [true, true]);
    await assertPasses(project);
  });

  it('names each of several recordings at once after its command', async () => {
    const project = TestProject.create();
    const calls = await Promise.all(
      [1, 2, 3].map((number) =>
        retake(project, ['record', 'new/', '--', 'head', '-n1'], { input: `${number}\n` }),
      ),
    );
    assert.deepEqual(
      calls.map((call) => [call.status, call.stdout]),
      [
        [0, '1\n'],
        [0, '2\n'],
        [0, '3\n'],
      ],
    );
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), {
      'new/head-n1.session.json': 'passed',
      'new/head-n1-2.session.json': 'passed',
      'new/head-n1-3.session.json': 'passed',
    });
  });

  it('takes a new name with no extension for a folder', async () => {
    const project = TestProject.create();
    await retake(project, ['record', 'sessions', '--', 'echo', 'hi']);
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), {
      'sessions/echo-hi.session.json': 'passed',
    });
  });

  it('says when a search will not find what it saved', async () => {
    const project = TestProject.create();
    const call = await retake(project, ['record', 'a.json', '--', 'echo', 'hi']);
    assert.match(call.stderr, /Saved a\.json\nA search will not find it/);
  });

  for (const target of ['taken', 'taken/', 'broken-link', 'taken/a.session.json']) {
    it(`refuses to write ${target}, before it runs anything`, async () => {
      const project = TestProject.create({ taken: 'mine' });
      symlinkSync('nowhere', project.path('broken-link'));
      const call = await retake(project, ['record', target, '--', 'echo', 'ran']);
      assert.deepEqual([call.status, call.stdout, project.read('taken')], [2, '', 'mine']);
      assert.match(call.stderr, /exists already|not a folder/);
    });
  }

  it('does not replace a file that appears meanwhile', async () => {
    const project = TestProject.create();
    const call = await retake(project, ['record', FILE, ...sh(`echo mine > '${project.path(FILE)}'`)]);
    assert.deepEqual([call.status, readdirSync(project.root), project.read(FILE)], [2, [FILE], 'mine\n']);
  });

  for (const [args, says] of [
    [['true'], /then "--", then the command/],
    [['--', 'no-such-program'], /"no-such-program" not found/],
    [['--file', 'absent', '--', 'true'], /"absent" does not exist/],
    [['--file', '..', '--', 'true'], /outside the project/],
    [['--allow-failure', '--', 'true'], /only with --again/],
  ] as const) {
    it(`refuses ${args.join(' ')}`, async () =>
      assert.match(await refusal(TestProject.create(), [...args]), says));
  }

  it('points to init, and writes no config unasked', async () => {
    const project = TestProject.create({
      'package.json': '{"name": "notes", "bin": "cli.js"}',
      'cli.js': '',
    });
    assert.match(
      (await record(project, ['--', 'true'])).stderr,
      /"retake init" writes one from package.json/,
    );
    assert.ok(!existsSync(project.path('retake.jsonc')));
  });
});

describe('the watchdog of retake record', () => {
  before(function () {
    if (process.platform !== 'linux') this.skip();
  });
  const noticesIn = (stderr: string) =>
    stderr.split('\n').filter((line) => /^(AUTO|PROMPT|STALL) /.test(line));

  it('answers each safe prompt, and records the answers', async () => {
    const project = TestProject.create({
      'ask.sh': String.raw`printf '\033[1mGo? [Y/n]\033[0m '; read a
bash -c 'printf "Sure (yes/no) [yes]: " >&2; read -t 600 b; echo "<$b>"'
python3 -c 'print("<%s>" % input("Press Enter to go on"))'
node -e 'const r = readline.createInterface(process.stdin, process.stdout); r.question("(END)", (d) => { console.log("<" + d + ">"); process.exit(); })'
echo "<$a>"`,
    });
    const made = await record(project, ['--unattended', '--', 'sh', 'ask.sh']);
    assert.deepEqual(
      made.dataOf('stdin'),
      ['y\n', 'yes\n', '\n', 'q\n'].map((text) => ({ text })),
    );
    assert.deepEqual(made.stdout.match(/<.*?>/g), ['<yes>', '<>', '<q>', '<y>']);
    assert.deepEqual(
      noticesIn(made.stderr).filter((line) => !line.startsWith('STALL')),
      [
        `AUTO ${FILE}: answered "Go? [Y/n]" with y`,
        `AUTO ${FILE}: answered "Sure (yes/no) [yes]:" with yes`,
        `AUTO ${FILE}: answered "Press Enter to go on" with Enter`,
        `AUTO ${FILE}: answered "(END)" with q`,
      ],
    );
  });

  it('makes a fixture that passes with its answers', async () => {
    const project = TestProject.create();
    const made = await record(project, [
      '--unattended',
      ...sh('for i in 1 2; do printf "Go? [Y/n] "; read a; done; echo $a'),
    ]);
    assert.deepEqual(made.dataOf('stdin'), [{ text: 'y\n' }, { text: 'y\n' }]);
    await assertPasses(project);
  });

  for (const [script, prompt] of [
    [String.raw`printf 'Wipe? [y/\033[1mN\033[0m] '`, 'at "Wipe? [y/N]"'],
    ['printf "Connect (yes/no)? " >&2', 'at "Connect (yes/no)?"'],
    ['printf "Keep the token? [Y/n] "', 'at "Keep the token? [Y/n]"'],
    ['printf "Go? [Y/n] "; read a; printf "Name: "', 'at "Name:"'],
    ['true', 'for input, with no prompt'],
  ] as const) {
    it(`saves nothing when the program waits ${prompt}`, async () => {
      const stderr = await refusal(TestProject.create(), [
        '--unattended',
        ...sh(`${script}; read x; echo got-an-answer >&2`),
      ]);
      assert.ok(stderr.includes(`PROMPT ${FILE}: the program waits ${prompt}\n`), stderr);
      assert.doesNotMatch(stderr, /got-an-answer/);
    });
  }

  it('takes a timer beside an open stdin for no prompt', async () => {
    const code = 'process.stdin.resume(); console.log("Working"); setTimeout(() => process.exit(), 2500)';
    const made = await record(configured({ stallMs: 25_000 }), ['--unattended', '--', 'node', '-e', code]);
    assert.deepEqual(noticesIn(made.stderr), []);
  });

  for (const [doing, wait] of [
    ['"sh" is busy', 'while :; do :; done'],
    ['"sleep" is asleep', 'sleep 600'],
  ] as const) {
    it(`reports a stall and no prompt when ${doing}`, async () => {
      const run = startRetake(configured({ stallMs: 500 }), [
        'record',
        FILE,
        '--unattended',
        ...sh(`printf "Compiling:"; ${wait}`),
      ]);
      onNotice(run, new RegExp(`STALL ${FILE}: no output for [\\d.]+ s: ${doing}\n`), () =>
        run.child.kill('SIGTERM'),
      );
      const { status, stderr } = await run.done;
      assert.equal(status, 0, stderr);
      assert.doesNotMatch(stderr, /PROMPT|AUTO/);
    });
  }

  it('reports curl as waiting on the network, and records what it then gets', async () => {
    const server = createServer((_, response) => void stalled.then(() => response.end('late\n')));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const project = configured({ stallMs: 200 });
    const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
    const run = startRetake(project, ['record', FILE, '--unattended', '--', 'curl', '-s', url]);
    const stalled = new Promise<void>((resolve) =>
      onNotice(run, /STALL .*"curl" is waiting on the network/, resolve),
    );
    try {
      const call = await run.done;
      assert.deepEqual([call.status, call.stdout], [0, 'late\n']);
      await assertPasses(project);
    } finally {
      server.close();
    }
  });

  it('shows the last lines at a timeout, also those before the last input', async () => {
    const script = 'echo one; printf "Go? [Y/n] "; read a; sleep 600';
    const stderr = await refusal(configured({ timeoutMs: 3000 }), ['--unattended', ...sh(script)]);
    assert.match(
      stderr,
      /timed out after 3000 ms while "sleep" was asleep\..*\n {2}one\n {2}Go\? \[Y\/n\]\n$/,
    );
  });

  it('answers nothing in a replay, where a timeout says the same', async () => {
    const project = TestProject.create({
      [FILE]: shellWith({}, 'printf "Go? [Y/n] "; read a; echo "<$a>"', stdout('Go? [Y/n] <>\n')),
      'hang.session.json': shellWith({ timeout_ms: 2000 }, 'echo one; sleep 600'),
    });
    const report = await retakeJson(project, ['run']);
    assert.deepEqual(verdicts(report), { [FILE]: 'passed', 'hang.session.json': 'errored' });
    assert.match(resultFor(report, 'hang.session.json').reason, /while "sleep" was asleep\..*\n {2}one$/);
  });
});
