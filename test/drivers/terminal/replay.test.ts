import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import path from 'node:path';
import { checkCases } from '../../support/cases';
import { CLI, retakeJson, startRetake } from '../../support/cli';
import { event, exit, fixtureText, shell, shellWith, stdin, stdout } from '../../support/fixtures';
import { hasEnded, pidsIn, until } from '../../support/processes';
import { TestProject } from '../../support/project';
import { keys, nodeOnTty, onTty, screen, waitFor } from '../../support/screens';

const GREET = `printf 'Name: '; read name; echo "Hello, $name"`;
const GREETED = [screen('Name:\n'), stdin('Ada\r'), screen('Name: Ada\nHello, Ada\n')];

/** Prints what each read gives it, until "q". */
const SHOW_KEYS = (first = '') => `
  process.stdin.setRawMode(true).on('data', (key) => key == 'q' ? process.exit() : console.log(JSON.stringify(String(key))));
  console.log('${first}ready');`;

const SPINNER = (label: string) => `
  let turn = 0;
  setInterval(() => process.stdout.write('\\r' + '|/-+'[turn++ % 4] + ' ${label}'), 20);
  process.stdin.setRawMode(true).on('data', () => { console.log('\\r\\x1b[Kdone'); process.exit(); });`;

const ASK = (query: string, end: string) => `
  let answer = '';
  process.stdin.setRawMode(true).on('data', (more) => {
    if ((answer += more).endsWith('${end}')) { console.log(answer.replaceAll('\\x1b', '^')); process.exit(); }
  });
  process.stdout.write('${query}');`;

describe('a replay on a terminal', () => {
  describe('passes', () => {
    checkCases({
      'a prompt and its answer': [onTty(GREET, ...GREETED), 'passed'],
      'a prompt on /dev/tty': [
        onTty(GREET.replace('read name', 'read name </dev/tty'), ...GREETED),
        'passed',
      ],
      'with a size and a type, and no COLUMNS': [
        shellWith(
          { terminal: { cols: 33, rows: 7 } },
          'stty size; echo "$TERM [$COLUMNS]"',
          screen('7 33\nxterm-256color []\n'),
        ),
        'passed',
      ],
      'named keys and raw sequences, each in a read of its own': [
        nodeOnTty(
          SHOW_KEYS(),
          waitFor('ready'),
          keys('down', 'ctrl+c', 'escape', 'enter'),
          stdin('\x1b[27uaq'),
          screen('ready\n"\\u001b[B"\n"\\u0003"\n"\\u001b"\n"\\r"\n"\\u001b[27u"\n"a"\n'),
        ),
        'passed',
      ],
      'arrows as the program has asked for them': [
        nodeOnTty(
          SHOW_KEYS('\\x1b[?1h'),
          event('wait', { pattern: '^rea.y$' }),
          keys('up', 'q'),
          screen('ready\n"\\u001bOA"\n'),
        ),
        'passed',
      ],
      'a password prompt whose echo goes off late': [
        onTty(
          `printf 'Password: '; sleep 0.3; stty -echo; read p; echo "got $p"`,
          screen('Password:\n'),
          stdin('${secret.TYPED_1}\r'),
          screen('Password: got ${secret.TYPED_1}\n'),
        ),
        'passed',
      ],
      'Ctrl-C to a program that does not read': [
        onTty(
          'echo up; exec sleep 60',
          screen('up\n'),
          keys('ctrl+c'),
          screen('up\n^C\n'),
          exit({ signal: 'interrupt' }),
        ),
        'passed',
      ],
      'a Ctrl-D that is read': [
        onTty('echo ok; cat', screen('ok\n'), keys('ctrl+d'), screen('ok\n')),
        'passed',
      ],
      'a signal': [
        onTty(
          'echo up; exec sleep 60',
          screen('up\n'),
          event('signal', { signal: 'terminated' }),
          screen('up\n'),
          exit({ signal: 'terminated' }),
        ),
        'passed',
      ],
      'a resize': [
        nodeOnTty(
          `process.stdout.on('resize', () => { console.log(process.stdout.columns); process.exit(); }); console.log('up'); setInterval(() => {}, 1e6);`,
          screen('up\n'),
          event('resize', { cols: 50, rows: 9 }),
          screen('up\n50\n'),
        ),
        'passed',
      ],
      'a spinner, whichever frame was recorded': [
        nodeOnTty(SPINNER('Pick'), screen('- Pick\n'), stdin('x'), screen('done\n')),
        'passed',
      ],
      'the alternate screen, and the way back': [
        onTty(
          `echo before; printf '\\033[?1049h\\033[2;3Hfull'; read x; printf '\\033[?1049l'`,
          screen('\n  full\n'),
          keys('enter'),
          screen('before\n'),
        ),
        'passed',
      ],
      'wide characters, also where one does not fit the row': [
        shellWith(
          { terminal: { cols: 5 } },
          `printf '日本語e\\314\\201\\n🙂ab\\033[4GX'`,
          screen('日本語e\u0301\n🙂aX\n'),
        ),
        'passed',
      ],
      'a character that comes in two parts': [
        onTty(`printf '\\346'; sleep 0.1; printf '\\227\\245\\033[2b'`, screen('日日日\n')),
        'passed',
      ],
      'a path that wraps': [
        shellWith({ terminal: { cols: 10 } }, 'echo "in $PWD."', screen('in ${retake.work}.\n')),
        'passed',
      ],
      'a query for the cursor': [nodeOnTty(ASK('ab\\x1b[6n', 'R'), screen('ab^[1;3R\n')), 'passed'],
      'queries for the background and the device': [
        nodeOnTty(ASK('\\x1b]11;?\\x07\\x1b[c', 'c'), screen('^]11;rgb:0000/0000/0000^\\^[?1;2c\n')),
        'passed',
      ],
      'other colours, unless asked': [onTty(`printf '\\033[31mred\\033[m'`, screen('red\n')), 'passed'],
      'styles, however they are spelt': [
        shellWith(
          { terminal: { styles: true } },
          `printf '\\033[38;5;1m\\033[1ma\\nb\\033[22;38;2;1;2;3mc  \\033[m\\n\\033[44m \\033[m'`,
          screen('\x1b[1;31ma\x1b[0m\n\x1b[1;31mb\x1b[0m\x1b[38;2;1;2;3mc\x1b[0m\n\x1b[44m \x1b[0m\n'),
        ),
        'passed',
      ],
      'masked text': [
        shellWith(
          { terminal: {}, masks: [{ pattern: '\\d+' }] },
          'echo "pid $$"; read x',
          screen('pid 0\n'),
          keys('enter'),
          screen('pid 0\n'),
        ),
        'passed',
      ],
      'text that must appear once, and stays on two screens': [
        shellWith({ terminal: {}, expect: { once: ['Name'] } }, GREET, ...GREETED),
        'passed',
      ],
    });
  });

  describe('does not pass', () => {
    checkCases(
      {
        'other text': [
          onTty(GREET.replace('Name', 'Who'), ...GREETED),
          'changed',
          /2 lines of 2 screens changed[^]*screen 1[^]*\+Who:/,
        ],
        'a screen that only passes by': [
          onTty(
            `printf 'Name: '; sleep 0.2; printf '\\rWho?  '; read x; printf '\\033[H\\033[J'`,
            screen('Name:\n'),
            keys('enter'),
          ),
          'changed',
          /\+Who\?/,
        ],
        'output after the last recorded screen': [
          onTty(GREET, waitFor('Name: '), stdin('Ada\r')),
          'changed',
          /\+Hello, Ada/,
        ],
        'other text beside a spinner': [
          nodeOnTty(SPINNER('Take'), screen('- Pick\n'), stdin('x'), screen('done\n')),
          'changed',
          /\+- Take/,
        ],
        'another colour, when asked': [
          shellWith({ terminal: { styles: true } }, `printf '\\033[32mok'`, screen('\x1b[31mok\x1b[0m\n')),
          'changed',
        ],
        'a byte that is not UTF-8': [
          onTty(`printf 'caf\\351!'`, screen('caf!\n')),
          'changed',
          /\+caf\ufffd!/,
        ],
        'text that varies': [onTty('echo $$', screen('0\n')), 'unstable'],
        'a prompt that is not answered': [
          onTty(`${GREET}; printf 'Age: '; read age`, ...GREETED),
          'diverged',
          /waits for input that the recording does not have\nThe screen:\n {2}Name: Ada\n {2}Hello, Ada\n {2}Age:/,
        ],
        'an exit before the input': [
          onTty('echo Hello', ...GREETED),
          'diverged',
          /ends without reading the recorded input "Ada‹enter›"[^]*Hello/,
        ],
        'the right screens from a program that never reads': [
          onTty(`printf 'Name: '; sleep 3.5`, screen('Name:\n'), stdin('Ada'), screen('Name: Ada\n')),
          'diverged',
          /ends without reading/,
        ],
        'input that is not read, after other input that was typed ahead': [
          onTty(
            'read a; echo ok; sleep 3.5',
            event('stdin', { text: 'a\r', ahead: true }),
            screen('a\nok\n'),
            stdin('b\r'),
            screen('a\nok\nb\n'),
          ),
          'diverged',
          /ends without reading the recorded input "b‹enter›"/,
        ],
        'a Ctrl-D that is not read': [
          onTty('echo ok; sleep 3.5', screen('ok\n'), keys('ctrl+d'), screen('ok\n')),
          'diverged',
          /ends without reading the recorded input "‹ctrl\+d›"/,
        ],
        'a program that never asks': [
          onTty('echo busy; sleep 60', ...GREETED),
          'diverged',
          /never asks for the recorded input[^]*busy/,
        ],
        'a wait in vain': [
          onTty(GREET, waitFor('Age'), stdin('7\r')),
          'diverged',
          /never shows "Age"[^]*Name:/,
        ],
        'another exit code': [
          onTty('echo oops; exit 3', screen('oops\n')),
          'diverged',
          /now exits 3[^]*oops/,
        ],
        'a new crash': [onTty(`echo 'panic: oops'`, screen('fine\n')), 'diverged', /Go panic/],
        'text that must be absent': [
          shellWith({ terminal: {}, expect: { absent: ['^Hello'] } }, GREET, ...GREETED),
          'diverged',
          /absent/,
        ],
        'a hang': [
          shellWith({ terminal: {}, timeout_ms: 500 }, 'echo stuck; sleep 60'),
          'errored',
          /timed out after 500 ms[^]*stuck/,
        ],
        'more scrollback than is kept': [onTty('seq 51000'), 'errored', /limit of 50000 rows/],
        'a sequence that would take minutes to draw': [
          onTty(`printf 'a\\033[2000000000b\\033[2000000000L'`),
          'errored',
          /count above the limit of 65535/,
        ],
        'a script with no interpreter': [
          fixtureText({ args: ['${retake.root}/broken'], terminal: {} }, exit({ code: 1 })),
          'errored',
          /could not be started/,
        ],
        'a key that there is not': [
          onTty('true', keys('entr')),
          'errored',
          /is not a key. Use a name such as "enter"/,
        ],
        'a screen on pipes': [shell('true', screen('')), 'errored', /needs a terminal/],
        'stdout on a terminal': [
          onTty('echo a', stdout('a\n')),
          'errored',
          /has "screen" events, not "stdout"/,
        ],
      },
      { files: { broken: '#!/no/such/interpreter\n' } },
    );
  });

  it('loses nothing of a fast exit, 100 times', async () => {
    const lines = Array.from({ length: 5000 }, (_, index) => `${index + 1}\n`).join('');
    const text = JSON.stringify({
      metadata: { args: ['seq', '5000'], terminal: {} },
      events: [screen(lines)],
    });
    const project = TestProject.create(
      Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`${index}.session.json`, text])),
    );
    const { results } = await retakeJson(project, ['run']);
    assert.deepEqual(
      results.map(({ verdict }) => verdict),
      Array(100).fill('passed'),
    );
  });

  it('ends every job of the session when cancelled', async () => {
    const project = TestProject.create({
      'a.session.json': onTty(
        `set -m; trap '' TERM HUP; sleep 60 & echo $$ $! > '\${retake.root}/pids'; wait`,
      ),
    });
    const { child, done } = startRetake(project, ['run']);
    const pids = await pidsIn(project.path('pids'));
    child.kill('SIGINT');
    assert.notEqual((await done).status, 0);
    await until(() => pids.every(hasEnded));
  });

  it('says so if the terminal library cannot be loaded, and replays the other fixtures', () => {
    const project = TestProject.create({ 'a.session.json': onTty('true'), 'b.session.json': shell('true') });
    cpSync(path.dirname(CLI), project.path('dist'), {
      recursive: true,
      filter: (file) => !file.endsWith('.node'),
    });
    const call = spawnSync(process.execPath, ['dist/cli.js', 'run'], { cwd: project.root, encoding: 'utf8' });
    assert.match(call.stdout, /the terminal library cannot be loaded[^]*Install Retake again[^]*1 passed/);
    assert.equal(call.status, 2);
  });
});
