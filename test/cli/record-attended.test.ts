import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { constants } from 'node:os';
import { resultFor, retakeJson } from '../support/cli';
import type { EventJson } from '../support/fixtures';
import { hasEnded, pidsIn, until } from '../support/processes';
import { TestProject } from '../support/project';
import { KEYS, startOnTerminal } from '../support/terminal';

const FILE = 'a.session.json';
const sh = (script: string) => ['--', 'sh', '-c', script];

type Turn = [awaited: string | RegExp, keys: string];

function summarise({ kind, data }: EventJson): string {
  return `${kind} ${Object.values(data as object)
    .flat()
    .join('')}`;
}

/** Types each turn's keys once its text shows, and checks that the fixture is saved and passes. */
async function record(args: string[], turns: Turn[], project = TestProject.create()) {
  const terminal = startOnTerminal(project, ['record', FILE, ...args]);
  const offer: Turn[] = args.includes('--unattended') ? [] : [['Replay it once', '\r']];
  for (const [awaited, keys] of [...turns, ...offer]) {
    await terminal.waitFor(awaited);
    terminal.type(keys);
  }
  const { status, shown } = await terminal.done;
  assert.equal(status, 0, shown);
  const text = project.read(FILE);
  const { verdict, reason, diff } = resultFor(await retakeJson(project, ['run']), FILE);
  assert.equal(verdict, 'passed', `${reason}\n${diff}\n${text}`);
  return { shown, text, events: (JSON.parse(text) as { events: EventJson[] }).events.map(summarise) };
}

describe('retake record on a terminal', () => {
  it('stores what is typed, as edited, after its question', async () => {
    const { events, shown } = await record(sh('printf "Name: "; read n; echo "Hi $n"'), [
      ['Name: ', 'Zox\x7fë\r'],
    ]);
    assert.deepEqual(events, ['stdout Name: ', 'stdin Zoë\n', 'stdout Hi Zoë\n', 'exit 0']);
    assert.match(shown, /Hi Zoë\r\nSaved a.session.json/);
  });

  it('closes stdin at Ctrl-D, and can still ask afterwards', async () => {
    const { events, text } = await record(sh('echo ready; sort'), [['ready', `b\ra\r${KEYS.end}`]]);
    assert.deepEqual(events, ['stdout ready\n', 'stdin b\na\n', 'stdout a\nb\n', 'exit 0']);
    assert.match(text, /"stdin_closed": true/);
  });

  describe('Ctrl-C', () => {
    it('is saved as a signal', async () => {
      const { events } = await record(
        ['--', 'node', '-e', 'console.log("ready"); setInterval(() => {}, 1000)'],
        [['ready', KEYS.interrupt]],
      );
      assert.deepEqual(events, ['stdout ready\n', 'signal interrupt', 'exit SIGINT']);
    });

    it('at a prompt comes before the end of stdin in a replay', async () => {
      const { events } = await record(sh('printf "Name: "; read n; echo ended'), [
        ['Name: ', KEYS.interrupt],
      ]);
      assert.deepEqual(events, ['stdout Name: ', 'signal interrupt', 'exit SIGINT']);
    });

    it('can be handled', async () => {
      const code =
        'import time\ntry:\n  print("ready", flush=True)\n  while True: time.sleep(0.05)\nexcept KeyboardInterrupt: print("bye")';
      const { events } = await record(['--', 'python3', '-c', code], [['ready', KEYS.interrupt]]);
      assert.deepEqual(events, ['stdout ready\n', 'signal interrupt', 'stdout bye\n', 'exit 0']);
    });

    const repl =
      'process.on("SIGINT", () => console.log("caught")); process.stdin.pipe(process.stdout); console.log("ready")';
    it('keeps its place before a Ctrl-D', async () => {
      const { events } = await record(
        ['--', 'node', '-e', repl],
        [
          ['ready', KEYS.interrupt],
          ['caught', KEYS.end],
        ],
      );
      assert.deepEqual(events, ['stdout ready\n', 'signal interrupt', 'stdout caught\n', 'stdin ', 'exit 0']);
    });

    it('keeps its place before more input', async () => {
      const { events } = await record(
        ['--', 'node', '-e', repl],
        [
          ['ready', KEYS.interrupt],
          ['caught', `more\r${KEYS.end}`],
        ],
      );
      assert.deepEqual(events.slice(1), [
        'signal interrupt',
        'stdout caught\n',
        'stdin more\n',
        'stdout more\n',
        'exit 0',
      ]);
    });
  });

  for (const [way, status] of [
    ['Ctrl-\\', 2],
    ['closing the terminal', 128 + constants.signals.SIGHUP],
  ] as const) {
    it(`is abandoned by ${way}, which ends the program`, async () => {
      const project = TestProject.create();
      const script = `trap '' INT TERM HUP; sleep 600 & echo $$ $! > '${project.path('pids')}'; wait`;
      const terminal = startOnTerminal(project, ['record', FILE, ...sh(script)]);
      const pids = await pidsIn(project.path('pids'));
      if (way === 'Ctrl-\\') terminal.type(KEYS.quit);
      else terminal.hangUp();
      assert.deepEqual([(await terminal.done).status, existsSync(project.path(FILE))], [status, false]);
      await until(() => pids.every(hasEnded));
    });
  }

  it('with --unattended answers what it may, and leaves the rest to the person', async () => {
    const script = 'printf "Go? [Y/n] "; read a; printf "Wipe? [y/N] "; read b; echo "$a $b"';
    const { events, shown } = await record(
      ['--unattended', ...sh(script)],
      [[/PROMPT.* waits at "Wipe\? \[y\/N\]"/, 'n\r']],
    );
    assert.deepEqual(events, [
      'stdout Go? [Y/n] ',
      'stdin y\n',
      'stdout Wipe? [y/N] ',
      'stdin n\n',
      'stdout y n\n',
      'exit 0',
    ]);
    assert.match(shown, /AUTO.* answered "Go\? \[Y\/n\]" with y/);
  });

  it('without it answers nothing', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{"stallMs": 200}' });
    const { events } = await record(sh('printf "Go? [Y/n] "; read a'), [['PROMPT', 'n\r']], project);
    assert.deepEqual(events, ['stdout Go? [Y/n] ', 'stdin n\n', 'exit 0']);
  });

  it('neither echoes nor stores a password, and echoes again afterwards', async () => {
    const script = `printf "Password: " >&2; read a; echo "Repeat the password"; read b
      [ "$a" = "$b" ] || exit 1; printf "Got $a. Name: "; read n`;
    const { events, shown, text } = await record(sh(script), [
      ['Password: ', 'hunter2\r'],
      ['Repeat the password', 'hunter2\r'],
      ['Name: ', 'Ada\r'],
    ]);
    assert.doesNotMatch(shown + text, /hunter2/);
    assert.match(shown, /Name: Ada/);
    assert.deepEqual(
      events.filter((event) => /^(stdin|exit)/.test(event)),
      ['stdin ${secret.TYPED_1}\n', 'stdin ${secret.TYPED_1}\n', 'stdin Ada\n', 'exit 0'],
    );
  });

  it("hides a password for Python's getpass", async () => {
    const { shown, text } = await record(
      ['--', 'python3', '-Wignore', '-c', 'import getpass; print(getpass.getpass())'],
      [['Password: ', 'hunter2\r']],
    );
    assert.doesNotMatch(shown + text, /hunter2/);
  });

  describe('offers init', () => {
    const notes = () =>
      TestProject.create({
        'package.json': '{"name": "notes", "bin": "cli.js"}',
        'cli.js': '#!/usr/bin/env node\nconsole.log("own code")',
      });

    it('and then records the program that it mapped', async () => {
      const { events } = await record(['--', 'notes'], [['Write a retake.jsonc', '\r']], notes());
      assert.deepEqual(events, ['stdout own code\n', 'exit 0']);
    });

    for (const [title, flags, turns] of [
      ['and takes no for an answer', [], [['Write a retake.jsonc', 'n\r']]],
      ['without waiting, under --unattended', ['--unattended'], []],
    ] satisfies [string, string[], Turn[]][]) {
      it(title, async () => {
        const project = notes();
        await record([...flags, '--', 'true'], turns, project);
        assert.ok(!existsSync(project.path('retake.jsonc')));
      });
    }
  });
});
