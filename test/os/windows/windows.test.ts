import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import { createServer as createHttpServer } from 'node:http';
import { checkCases, type Case } from '../../support/cases';
import { resultFor, retake, retakeJson, verdicts } from '../../support/cli';
import { cramFile, event, exit, fixtureText, node, nodeWith, stdout } from '../../support/fixtures';
import { skipIfMissing } from '../../support/needs';
import { until } from '../../support/processes';
import { TestProject } from '../../support/project';
import {
  jsonOnWindows,
  onWindows,
  startOnWindows,
  startWindowsNode,
  UNDER_WINE,
  useWindows,
} from '../../support/windows';
import { EVERYWHERE, LAUNCHER_FILES } from '../launcher-cases';

const V2 = { format: 2 };
const prints = (text: string) => `process.stdout.write(${JSON.stringify(text)})`;

const ONLY_ON_WINDOWS: Record<string, Case> = {
  'takes CRLF for the LF of a fixture': [node(prints('a\r\nb\r\n'), stdout('a\nb\n')), 'passed'],
  'passes a fixture that has CRLF and backslashes itself': [
    node(String.raw`console.log(path.resolve('a') + '\r\nb')`, stdout('${retake.work}\\a\r\nb\n')),
    'passed',
  ],
  'sees a CR within a line': [node(prints('a\rb\r\n'), stdout('ab\n')), 'changed'],
  'sees CRLF in what is no text': [node(prints('\0\r\n'), stdout('\0\n')), 'changed'],
  'sees a backslash in a path under no placeholder': [node(prints('a\\b'), stdout('a/b')), 'changed'],
  'gives the folders and variables that programs expect': [
    nodeWith(
      V2,
      `for (const name of ['APPDATA', 'LOCALAPPDATA', 'USERPROFILE', 'TEMP']) console.log(fs.realpathSync(process.env[name]));
      const { ProgramFiles, ProgramData, PYTHONUTF8 } = process.env;
      console.log([ProgramFiles, ProgramData].map(fs.existsSync).join(), PYTHONUTF8)`,
      stdout(
        '${retake.work}/.home/AppData/Roaming\n${retake.work}/.home/AppData/Local\n${retake.work}/.home\n${retake.tmp}\ntrue,true 1\n',
      ),
    ),
    'passed',
  ],
  'starts a .cmd shim, with spaces in its path and its arguments': [
    fixtureText({ args: ['shim', 'a b', 'c&d'] }, stdout('a b|c&d\n'), exit({ code: 3 })),
    'passed',
  ],
  'refuses what cmd.exe would act on': [
    fixtureText({ args: ['shim', '"&calc'] }),
    'errored',
    /a quote before/,
  ],
  "finds a virtual environment's Python by its path on Linux": [
    fixtureText({ args: ['${retake.root}/.venv/bin/python3'] }, stdout('venv\n')),
    'passed',
  ],
  'opens no file that is no program': [
    fixtureText({ args: ['${retake.root}/notes.txt'] }),
    'errored',
    /no Windows program/,
  ],
  'skips a signal': [node('0', event('signal', { signal: 'interrupt' })), 'skipped', /has no signals/],
  'skips death by a signal': [node('0', exit({ signal: 'SIGABRT' })), 'skipped', /ends by the signal/],
  'skips Ctrl-C': [
    nodeWith({ terminal: { cols: 80, rows: 24 } }, '0', event('stdin', { text: '\x03' })),
    'skipped',
    /presses Ctrl-C/,
  ],
  'skips a fixture for other platforms': [
    nodeWith({ ...V2, platforms: ['linux', 'macos'] }, '0'),
    'skipped',
    /only for Linux and macOS/,
  ],
  'runs a fixture for Windows': [nodeWith({ ...V2, platforms: ['windows'] }, '0'), 'passed'],
  "sets Node's clock": [
    nodeWith({ ...V2, clock: 'frozen', clock_start_unix: 1 }, 'console.log(Date.now())', stdout('1000\n')),
    'passed',
  ],
  'calls no text changed under a clock that it cannot set': [
    fixtureText(
      { ...V2, clock: 'frozen', clock_start_unix: 1, args: ['cmd', '/c', 'echo', '%TIME%'] },
      stdout('0:00\n'),
    ),
    'errored',
    /cannot set the clock of "cmd"/,
  ],
};

const ONLY_UNDER_WINE: Record<string, Case> = {
  'skips a link that cannot be made': [
    nodeWith({ ...V2, files: { a: { link: 'b' } } }, '0'),
    'skipped',
    /symbolic link/,
  ],
  'says that the pseudoconsole shows nothing': [
    nodeWith({ terminal: { cols: 80, rows: 24 } }, 'console.log(1)', event('screen', { lines: ['1\n'] })),
    'errored',
    /pseudoconsole shows nothing/,
  ],
};

/** It prints and writes as programs do: with its platform's line ends and separators. Node's `fetch` cannot connect under Wine. */
const APP = `
const { EOL } = require('node:os'), fs = require('node:fs'), path = require('node:path');
const say = (text) => process.stdout.write(text + EOL);
const { out } = JSON.parse(fs.readFileSync(0, 'utf8'));
const file = path.resolve(out, 'my notes', 'a.txt');
fs.mkdirSync(path.dirname(file), { recursive: true });
fs.writeFileSync(file, 'from ' + __filename + EOL + 'end' + EOL);
say('wrote ' + file + ' for a\\\\b');
say(JSON.stringify({ file, text: __dirname + '\\nnext' }));
say(require('node:url').pathToFileURL(file).href);
require('node:http')
  .request(process.env.API + '/greeting', { method: 'POST' }, (response) => response.on('data', (text) => say('Hello, ' + text)))
  .end(JSON.stringify({ file }));
`;

/** The program, a child in a group of its own, and the child of one that has ended each hold a connection. */
const TREE = `
const { spawn } = require('node:child_process');
const [role, ending] = process.argv.slice(2);
const start = (next) => spawn(process.execPath, [__filename, next], { detached: true, stdio: ['ignore', 'pipe', 'ignore'] });
const ready = (child) => new Promise((resolve) => child.stdout.once('data', resolve));
if (role === 'between') ready(start('child')).then(() => process.stdout.write('.', () => process.exit()));
else require('node:net').connect(process.env.PORT, '127.0.0.1', async () => {
  if (role === 'child') return console.log('.');
  await Promise.all([ready(start('child')), ready(start('between'))]);
  if (ending === 'exits') process.exit();
});
`;

describe('on Windows', function () {
  this.timeout(180_000);
  useWindows();

  describe('the launcher', () =>
    checkCases(
      { ...EVERYWHERE, ...ONLY_ON_WINDOWS, ...(UNDER_WINE && ONLY_UNDER_WINE) },
      {
        run: jsonOnWindows,
        config: { path: ['my tools'], timeoutMs: 60_000 },
        files: {
          ...LAUNCHER_FILES,
          'notes.txt': 'text\n',
          'my tools/shim.cmd': '@node "%~dp0shim.js" %*\r\n',
          'my tools/shim.js': 'console.log(process.argv.slice(2).join("|")); process.exitCode = 3;',
          '.venv/Scripts/python.cmd': '@echo venv\r\n',
        },
      },
    ));

  it('says why it runs no transcript, no stand-in for a program and no isolated network', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"fixtures": ["*.t"]}',
      'a.t': cramFile('$ true'),
      'exec/retake.jsonc': '{"peers": {"git": {"protocol": "exec"}}}',
      'exec/a.session.json': node('0'),
      'isolated/retake.jsonc': '{"network": "isolated"}',
      'isolated/a.session.json': node('0'),
    });
    const { results } = await jsonOnWindows(project, ['run', '--jobs', '1']);
    const lines = results.map(({ verdict, reason }) => `${verdict}: ${reason}`).sort();
    assert.match(
      lines.join('\n'),
      /^errored: .*a stand-in.*WSL.*\nerrored: .*needs Linux.*\nskipped: .*POSIX shell/,
    );
  });

  describe('a project in a folder with spaces, which calls a peer', () => {
    const upstream = createHttpServer((_, response) => response.end('world'));
    const cwd = 'my project';
    let project: TestProject;
    const record = (name: string) => [
      'record',
      `${name}.session.json`,
      '--output',
      'my notes/*',
      '--',
      'app',
    ];
    const input = '{"out": "."}';
    before(async () => {
      await once(upstream.listen(0, '127.0.0.1'), 'listening');
      const url = `http://127.0.0.1:${(upstream.address() as AddressInfo).port}`;
      const config = {
        build: [
          ['node', '--version'],
          ['node', '--check', 'app.js'],
        ],
        programs: { app: ['node', '${retake.root}/app.js'] },
        env: { API: '${peer.api.url}' },
        peers: { api: { protocol: 'http', upstream: url } },
        timeoutMs: 60_000,
      };
      project = TestProject.create({
        [`${cwd}/retake.jsonc`]: JSON.stringify(config),
        [`${cwd}/app.js`]: APP,
      });
      const calls = [
        await retake(project, record('linux'), { cwd, input }),
        await onWindows(project, record('windows'), { cwd, input }),
      ];
      for (const { status, stderr } of calls)
        assert.deepEqual([status, stderr.includes('Error')], [0, false], stderr);
      for (const name of ['linux', 'windows'])
        project.replace(
          `${cwd}/${name}.session.json`,
          '\\"out\\": \\".\\"',
          '\\"out\\": \\"${retake.work}\\"',
        );
      upstream.close();
    });
    after(() => upstream.close());
    const bothPass = { 'linux.session.json': 'passed', 'windows.session.json': 'passed' };

    it('is recorded there as on Linux, and passes on Linux', async () => {
      const stored = project.read(`${cwd}/windows.session.json`);
      assert.match(stored, /"wrote \$\{retake\.work\}\/my notes\/a\.txt for a\\\\b\\n"/);
      assert.doesNotMatch(stored, /\\r/);
      assert.deepEqual(verdicts(await retakeJson(project, ['run'], { cwd })), bothPass);
    });

    it('passes there', async () => {
      const report = await jsonOnWindows(project, ['run', '--jobs', '1'], { cwd });
      assert.deepEqual(verdicts(report), bothPass, JSON.stringify(report.results));
    });

    it('has only its changed words blessed, also while a scanner has the file open', async () => {
      const file = `${cwd}/linux.session.json`;
      const before = project.read(file);
      project.replace(`${cwd}/app.js`, 'Hello', 'Welcome');
      // Each try takes the lock. The file is closed once a first has let go of it.
      const holder = startWindowsNode(
        project,
        [
          '-e',
          `fs.openSync('linux.session.json'); fs.writeFileSync('held', ''); let seen = 0;
          fs.watch('.', (_, name) => name === '.retake-lock.tmp' && ++seen > 4 && process.exit())`,
        ],
        { cwd },
      );
      await until(() => existsSync(project.path(`${cwd}/held`)));
      const report = await jsonOnWindows(project, ['bless', 'linux.session.json'], { cwd });
      holder.child.kill('SIGKILL');
      assert.equal(resultFor(report, 'linux.session.json').refusal, undefined);
      assert.equal(project.read(file), before.replace('Hello', 'Welcome'));
    });
  });

  describe('a tree of processes', () => {
    /** A connection closes when its process ends. */
    async function watchTree(...args: string[]) {
      const sockets: Socket[] = [];
      const server = createServer((socket) => sockets.push(socket.on('error', () => undefined).resume()));
      await once(server.listen(0, '127.0.0.1').unref(), 'listening');
      const env = { PORT: String((server.address() as AddressInfo).port) };
      const project = TestProject.create({
        'retake.jsonc': JSON.stringify({ env, timeoutMs: 40_000 }),
        'tree.js': TREE,
        'a.session.json': fixtureText({ args: ['node', '${retake.root}/tree.js', 'top', ...args] }),
        'b.session.json': node('0'),
      });
      const hasStarted = () => sockets.length === 3;
      const hasEnded = () => hasStarted() && sockets.every(({ destroyed }) => destroyed);
      return { project, hasStarted, hasEnded };
    }

    it('is ended when its program exits, with a warning', async () => {
      const { project, hasEnded } = await watchTree('exits');
      const { status, problems } = await jsonOnWindows(project, ['run', 'a.session.json']);
      assert.equal(status, 0);
      assert.match(problems.map(({ message }) => message).join(), /were ended: "node.exe"\./);
      await until(hasEnded);
    });

    it('is ended by Ctrl-C, and no other fixture starts', async function () {
      skipIfMissing(this, UNDER_WINE ? undefined : 'only Wine turns a signal into Ctrl-C');
      const { project, hasStarted, hasEnded } = await watchTree();
      const { child, done } = startOnWindows(project, ['run', '--jobs', '1']);
      await until(hasStarted);
      child.kill('SIGINT');
      assert.match((await done).stdout, /2 skipped/);
      await until(hasEnded);
    });

    it('is ended when Retake is killed', async () => {
      const { project, hasStarted, hasEnded } = await watchTree();
      const { child } = startOnWindows(project, ['run', 'a.session.json']);
      await until(hasStarted);
      child.kill('SIGKILL');
      await until(hasEnded);
    });
  });
});
