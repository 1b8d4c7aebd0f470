import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { recordSession, SESSION_FILE, SESSIONS } from '../soak/terminal-sessions';
import { CLI, retake, retakeJson, verdicts, type CallOptions } from '../support/cli';
import { shellWith, stdin } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { until } from '../support/processes';
import { TestProject } from '../support/project';
import { keys, onTty, screen, story, waitFor } from '../support/screens';
import { startOnTerminal } from '../support/terminal';

const A = 'a.session.json';
const GREET = `printf 'Name: '; read name; echo "Hello, $name"`;
const SECRET = 'made-up-value-123';

const recordArgs = (flags: string[]) => ['record', A, '--terminal', ...flags, '--', 'sh', 'run.sh'];

async function recordPiped(script: string, options: CallOptions, flags: string[] = [], config = {}) {
  const project = TestProject.create({ 'run.sh': script, 'retake.jsonc': JSON.stringify(config) });
  const call = await retake(project, recordArgs(flags), options);
  return { ...call, project, told: existsSync(project.path(A)) ? story(project.read(A)) : undefined };
}

/** Types each of the keys once the text before it has been shown. */
async function recordTyped(script: string, ...turns: [shown: string, keys: string][]) {
  const project = TestProject.create({ 'run.sh': script });
  const terminal = startOnTerminal(project, recordArgs(['--verify']));
  for (const [shown, typed] of turns) {
    await terminal.waitFor(shown);
    terminal.type(typed);
  }
  return { ...(await terminal.done), project };
}

const python = (script: string) => `exec python3 -c '${script}'`;
const ONE_KEY = `
import sys, termios, tty
def key():
    old = termios.tcgetattr(0); tty.setcbreak(0); pressed = sys.stdin.read(1); termios.tcsetattr(0, termios.TCSADRAIN, old); return pressed
def say(text): print(text, end="", flush=True)
`;

const STARS = 'while (each := sys.stdin.read(1)) != "\\n": say("\\b \\b" if each == "\\x7f" else "*")';

describe('recording on a terminal', () => {
  describe('from piped input', () => {
    it('types a line at a time, as the program asks, and replays', async () => {
      const made = await recordPiped(`sleep 0.3; ${GREET}; ${GREET}`, { input: 'Ada\nBo\nunasked\n' }, [
        '--verify',
      ]);
      assert.deepEqual(made.told, [
        'screen Name:\n',
        'stdin Ada\r',
        'screen Name: Ada\nHello, Ada\nName:\n',
        'stdin Bo\r',
        'screen Name: Ada\nHello, Ada\nName: Bo\nHello, Bo\n',
        'exit 0',
      ]);
      assert.match(made.stderr, /The replay passed/);
    });

    it('passes its end on as Ctrl-D, and gives up on a program that wants more', async () => {
      const ended = await recordPiped('cat', { input: 'a\n' });
      assert.deepEqual(ended.told?.slice(2, 4), ['screen a\na\n', 'stdin \x04']);
      const unended = await recordPiped('cat', { input: 'a' });
      assert.deepEqual(verdicts(await retakeJson(unended.project, ['run'])), { [A]: 'passed' });
      const hungry = await recordPiped(`cat; ${GREET}`, { input: '' });
      assert.match(hungry.stderr, /piped in is used up[^]*Name:/);
      assert.deepEqual([hungry.status, hungry.told], [2, undefined]);
    });

    it('stores the size and the styles that are asked for', async () => {
      const made = await recordPiped(`printf '\\033[1m'; stty size`, {}, ['--size', '40x10', '--styles']);
      assert.equal(made.told?.[0], 'screen \x1b[1m10 40\x1b[0m\n');
      const wrong = await retake(made.project, ['record', 'b.json', '--styles', '--', 'true']);
      assert.match(wrong.stderr, /--styles goes only with --terminal/);
    });

    it('refuses a recording whose input never moved the screen, unless told to keep it', async () => {
      const script = 'stty -icanon -echo; echo still; head -c 1 >/dev/null';
      const refused = await recordPiped(script, { input: 'x' });
      assert.match(refused.stderr, /empty: its input never moved the screen.*--allow-empty/);
      assert.deepEqual([refused.status, refused.told], [2, undefined]);
      const kept = await recordPiped(script, { input: 'x' }, ['--allow-empty']);
      assert.deepEqual(kept.told, ['screen still\n', 'stdin x', 'screen still\n', 'exit 0']);
    });

    it("keeps the config's secrets off a screen that wraps them, and refuses one that the program breaks", async () => {
      const options = { env: { TOKEN: SECRET } };
      const config = { secrets: ['TOKEN'] };
      const made = await recordPiped('echo "it is $TOKEN"', options, ['--size', '10x5', '--verify'], config);
      assert.equal(made.told?.[0], 'screen it is ${secret.TOKEN}\n');
      assert.match(made.stderr, /The replay passed/);
      assert.ok(!made.stdout.includes(SECRET));
      const broken = await recordPiped('echo "$TOKEN" | fold -w 9', options, [], config);
      assert.match(broken.stderr, /screen 1 holds the value of the secret TOKEN, broken across lines/);
      assert.equal(broken.told, undefined);
    });
  });

  describe('unattended', () => {
    it('answers a safe prompt, and adds Enter only if the program wants it', async () => {
      const script = `${ONE_KEY}\nsay("Go? [Y/n] "); key(); say("\\n"); input("Sure? [Y/n] "); print("done")`;
      const made = await recordPiped(python(script), {}, ['--unattended', '--verify']);
      assert.deepEqual(
        made.told?.filter((each) => each.startsWith('stdin')),
        ['stdin y', 'stdin y\r'],
      );
      assert.match(made.stderr, /AUTO.*Go\?[^]*AUTO.*Sure\?[^]*The replay passed/);
    });

    it('leaves any other prompt to a person', async () => {
      const made = await recordPiped(`printf 'Delete? [y/N] '; read x`, {}, ['--unattended']);
      assert.match(made.stderr, /waits at "Delete\? \[y\/N\]", which only a person may answer/);
      assert.deepEqual([made.status, made.told], [2, undefined]);
    });
  });

  describe('a password', () => {
    const prompts = {
      'with the echo off, whatever the prompt says': `printf 'Word: '; stty -echo; read p; stty echo; echo; echo "is $p"`,
      'behind stars, under any prompt': python(
        `${ONE_KEY}\ntty.setcbreak(0); say("Kennwort: ")\n${STARS}\nprint("\\nok")`,
      ),
      'that is called a PIN': python(
        `${ONE_KEY}\ntty.setcbreak(0); say("PIN: "); sys.stdin.readline(); print("ok")`,
      ),
      'behind stars': python(`${ONE_KEY}\ntty.setcbreak(0); say("Password: ")\n${STARS}\nprint("\\nok")`),
      'in a full-screen form': python(
        `${ONE_KEY}\ntty.setcbreak(0); say("\\033[?1049h| Passphrase: ")\n${STARS}\nprint("\\033[?1049lok")`,
      ),
      'in plain view': `printf 'Token: '; read p; echo ok`,
    };
    for (const [title, script] of Object.entries(prompts)) {
      it(`is never stored: ${title}`, async () => {
        const made = await recordPiped(
          script,
          { input: title === 'in plain view' ? 'zq7\n' : 'zq7x\x7fzq8\n' },
          ['--verify'],
        );
        assert.deepEqual(
          made.told?.filter((each) => each.startsWith('stdin')),
          ['stdin ${secret.TYPED_1}\r'],
        );
        assert.doesNotMatch(made.project.read(A), /zq/);
        assert.match(made.stderr, /The replay passed/);
      });
    }
  });

  it('refuses a password that the program breaks across lines', async () => {
    const made = await recordPiped(`stty -echo; read p; echo "$p" | fold -w 8`, {
      input: 'hunter22hunter33\n',
    });
    assert.equal(made.told, undefined);
    assert.match(made.stderr, /broken across lines[^]*‹secret›/);
  });

  it('does not take a password for more of the typing before it', async () => {
    const script = `${ONE_KEY}\nimport getpass\nsay("Go? [Y/n]"); key(); getpass.getpass("\\rPassword: "); say("Next\\n"); key(); getpass.getpass(""); say("ok")`;
    const made = await recordPiped(python(script), { input: 'yzq7zq8\nyzq7zq9\n' });
    assert.deepEqual(
      made.told?.filter((each) => each.startsWith('stdin')),
      ['stdin y', 'stdin ${secret.TYPED_1}\r', 'stdin y', 'stdin ${secret.TYPED_2}\r'],
    );
  });

  describe('by a person', () => {
    it('gathers typing into steps, with its corrections, and takes Ctrl-C as a key', async () => {
      const made = await recordTyped(
        `${GREET}; exec sleep 60`,
        ['Name: ', 'A'],
        ['A', 'x'],
        ['x', '\x7f'],
        ['\b', 'da\r'],
        ['Hello, Ada', '\x03'],
      );
      assert.deepEqual(story(made.project.read(A)), [
        'screen Name:\n',
        'stdin Ax\x7fda\r',
        'screen Name: Ada\nHello, Ada\n',
        'stdin \x03',
        'screen Name: Ada\nHello, Ada\n^C\n',
        'exit SIGINT',
      ]);
      assert.match(made.shown, /Saved a.session.json\r\nThe replay passed/);
    });

    it("keeps the program's queries from their terminal, and its newlines as they are", async () => {
      const made = await recordTyped(
        `stty raw -echo; printf 'a\\nb\\033[6n'; head -c 6 >/dev/null; printf 'go'; head -c 1`,
        ['go', 'x'],
      );
      assert.match(made.shown, /a\nbgox[^]*The replay passed/);
    });

    it('is abandoned by Ctrl-] three times', async () => {
      const made = await recordTyped(GREET, ['Name: ', '\x1d\x1d\x1d']);
      assert.match(made.shown, /cancelled/);
      assert.deepEqual([made.status, existsSync(made.project.path(A))], [2, false]);
    });

    it('follows the size of their terminal', async () => {
      const { spawn } = await import('@lydell/node-pty');
      const project = TestProject.create({
        'run.sh': `trap 'stty size; exit 0' WINCH; stty size; while :; do sleep 60 & wait; done`,
      });
      const outer = spawn(process.execPath, [CLI, ...recordArgs([])], {
        cols: 60,
        rows: 20,
        cwd: project.root,
      });
      let shown = '';
      outer.onData((text) => (shown += text));
      await until(() => shown.includes('20 60'));
      outer.resize(70, 15);
      await until(() => shown.includes('Replay it once'));
      outer.write('y\r');
      await until(() => shown.includes('The replay passed'));
      assert.deepEqual(story(project.read(A)), [
        'screen 20 60\n',
        'resize 70 15',
        'screen 20 60\n15 70\n',
        'exit 0',
      ]);
    });
  });

  describe('again', () => {
    const again = (project: TestProject) => retake(project, ['record', '--again', '--yes', A]);

    it('leaves an equal run alone, and feeds the keys to a changed program', async () => {
      const { project } = await recordPiped(GREET, { input: 'Ada\n' });
      assert.match((await again(project)).stderr, /only timing or masked text differs/);
      project.write({ 'run.sh': `${GREET}; printf 'More? [Y/n] '; read more` });
      assert.match((await again(project)).stdout, /\+ {2}y‹enter›/);
      assert.deepEqual(story(project.read(A)).slice(1, 4), [
        'stdin Ada\r',
        'screen Name: Ada\nHello, Ada\nMore? [Y/n]\n',
        'stdin y\r',
      ]);
      assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
    });

    it('keeps the waits and named keys of a fixture written by hand, and drops input that is no longer read', async () => {
      const project = TestProject.create({
        [A]: onTty(GREET, waitFor('Name'), keys('a', 'enter'), screen('old\n'), keys('b')),
      });
      await again(project);
      assert.deepEqual(story(project.read(A)), [
        'wait Name',
        'stdin a,enter',
        'screen Name: a\nHello, a\n',
        'exit 0',
      ]);
    });

    it('waits for a slow program, so that the recorded answer is not left to the watchdog', async () => {
      const script = `sleep 3.5; printf 'Erase? [Y/n] '; read x`;
      const project = TestProject.create({ [A]: onTty(script, screen('old\n'), keys('n', 'enter')) });
      await again(project);
      assert.deepEqual(story(project.read(A)).slice(1, 3), ['stdin n,enter', 'screen Erase? [Y/n] n\n']);
    });

    it('keeps only the part of a step that the program lived to read', async () => {
      const project = TestProject.create({ [A]: onTty('stty -icanon; head -c 2', stdin('abcd')) });
      await again(project);
      assert.deepEqual(story(project.read(A)), ['stdin ab', 'screen abab\n', 'exit 0']);
    });

    it('needs a person for a password', async () => {
      const { project } = await recordPiped(`stty -echo; printf 'Password: '; read p; echo ok`, {
        input: 'zq7zq8\n',
      });
      const before = project.read(A);
      assert.match((await again(project)).stderr, /waits at "Password:", which only a person may answer/);
      assert.equal(project.read(A), before);
      const terminal = startOnTerminal(project, ['record', '--again', '--yes', A]);
      await terminal.waitFor('PROMPT');
      terminal.type('another\r');
      assert.match((await terminal.done).shown, /only timing or masked text differs/);
    });
  });
});

describe('checking screens', () => {
  it('finds a mask in use on one, and nothing happening on a blank one', async () => {
    const project = TestProject.create({
      [A]: shellWith({ terminal: {}, masks: [{ pattern: '\\d+' }] }, 'echo $$', screen('7\n')),
      'blank.session.json': onTty('true', screen('')),
    });
    const { problems } = await retakeJson(project, ['check']);
    assert.deepEqual(
      problems.map(({ file, message }) => `${file}: ${message.split(':', 1).join()}`),
      ['blank.session.json: nothing happened in this recording'],
    );
  });
});

describe('blessing screens', () => {
  it('fills in the screens of a fixture written by hand', async () => {
    const project = TestProject.create({ [A]: onTty(GREET, screen(''), keys('a', 'enter')) });
    assert.equal((await retake(project, ['bless'])).status, 0);
    assert.equal(
      project.read(A),
      onTty(GREET, screen('Name:\n'), keys('a', 'enter'), screen('Name: a\nHello, a\n')),
    );
  });

  it('refuses a credential, also in colours', async () => {
    const text = shellWith({ terminal: { styles: true } }, `printf 'ghp_\\033[1m%s' ${'a1'.repeat(18)}`);
    const project = TestProject.create({ [A]: text });
    assert.match((await retake(project, ['bless'])).stdout, /line 1 of screen 1 holds a credential/);
    assert.equal(project.read(A), text);
  });

  it('takes one group on all its screens, leaves the other, and keeps a screen that went blank', async () => {
    const script = `echo 'new title'; read x; echo 'new end'; read x; printf '\\033[H\\033[J'`;
    const fixture = (title: string, end: string, last: string) =>
      onTty(
        script,
        screen(`${title}\n`),
        keys('enter'),
        screen(`${title}\n\n${end}\n`),
        keys('enter'),
        screen(last),
      );
    const project = TestProject.create({ [A]: fixture('old title', 'last end', 'bye\n') });
    const { groups } = await retakeJson(project, ['run']);
    await retake(project, ['bless', '--group', groups.find(({ removed }) => removed === 'old')?.id ?? '']);
    assert.equal(project.read(A), fixture('new title', 'last end', 'bye\n'));
    await retake(project, ['bless']);
    assert.deepEqual(story(project.read(A)), story(fixture('new title', 'new end', '')));
  });
});

describe('programs that we did not write', () => {
  for (const session of SESSIONS.filter(({ program }) => program !== 'vim.tiny')) {
    it(`records and replays ${session.name}`, async function () {
      needsProgram(this, session.program, '--version');
      const project = await recordSession(session);
      assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [SESSION_FILE]: 'passed' });
    });
  }
});
