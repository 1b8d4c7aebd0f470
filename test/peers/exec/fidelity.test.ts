import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { resultFor, retakeJson, type JsonReport } from '../../support/cli';
import type { TestProject } from '../../support/project';
import { projectWith, recordScript, storedCalls } from './support';

const node = (code: string) =>
  `exec node --input-type=module <<'END'\nimport { execFile, spawn, spawnSync } from 'node:child_process';\nimport { once } from 'node:events';\n${code}\nEND`;

/** A script, and what it prints with the real program. */
const CASES: Record<string, [script: string, prints: string]> = {
  'streams and status': ['tool fail 2>err; echo "$? $(cat err)"', 'out\n3 err\n'],
  'death by a signal': [node(`console.log(spawnSync('tool', ['crash']).signal)`), 'SIGUSR1\n'],
  'odd arguments': [`tool say '' 'a  b' "$(printf 'x\\377')" | od -An -tx1`, ' 20 61 20 20 62 20 78 ff 0a\n'],
  'binary data': [`printf 'a\\000\\377' | tool copy | od -An -tx1`, ' 61 00 ff\n'],
  'large streams': ['seq 1 60000 | tool copy | tail -1', '60000\n'],
  'a loop over a pipe': [`printf 'a\\nb\\n' | while read -r x; do tool say $x; done`, 'a\nb\n'],
  'a loop over a file': [
    `printf 'a\\nb\\n' >f; while read -r x; do tool say same; echo $x; done <f`,
    'same\na\nsame\nb\n',
  ],
  'a part of stdin': [`printf 'a\\nb\\n' | { tool first; cat; }`, 'took a\nb\n'],
  'a closed stdin': ['tool say a <&-', 'a\n'],
  'a stdin that stays open': [node(`execFile('tool', ['say', 'a'], (_, out) => console.log(out))`), 'a\n\n'],
  'a dialogue': [
    node(`const child = spawn('tool', ['talk']);
      const answer = async () => process.stdout.write((await once(child.stdout, 'data'))[0]);
      for (const line of ['a\\n', 'b\\n']) { child.stdin.write(line); await answer(); }
      child.stdin.end(); await answer();`),
    're: a\nre: b\nbye\n',
  ],
  'a caller that stops the child': [
    node(`for (const signal of ['SIGTERM', 'SIGKILL']) {
      const child = spawn('tool', ['serve']);
      await once(child.stdout, 'data');
      child.kill(signal);
      child.stdout.pipe(process.stdout);
      console.log(...(await once(child, 'close')));
    }`),
    'stopping\n7 null\nnull SIGKILL\n',
  ],
  'a caller that stops reading': ['tool flood | head -1', 'y\n'],
  'a pipeline of calls': ['tool count 2 | tool copy', '1\n2\n'],
  'a real program that calls itself': ['tool run tool say inner', 'inner\n'],
  "the caller's folder and variables": [
    `mkdir sub; cd sub; umask 027; LC_ALL=xx_YY PERL5OPT=-Mnone tool run sh -c 'echo \${PWD##*/} $PERL5OPT $(umask)' 2>&1 | grep -v setlocale`,
    'sub -Mnone 0027\n',
  ],
};

const fileOf = (name: string) => name.replace(/\W+/g, '-');

describe('a child program', () => {
  let project: TestProject;
  let report: JsonReport;
  const printed = new Map<string, string>();
  before(async function () {
    this.timeout(120_000);
    project = projectWith(
      Object.fromEntries(Object.entries(CASES).map(([name, [script]]) => [fileOf(name), script])),
    );
    for (const name of Object.keys(CASES)) printed.set(name, await recordScript(project, fileOf(name)));
    rmSync(project.path('bin/tool'));
    report = await retakeJson(project, ['run']);
  });

  for (const [name, [, prints]] of Object.entries(CASES)) {
    it(`is recorded, and replayed without the real one: ${name}`, () => {
      assert.equal(printed.get(name), prints);
      const { verdict, reason, diff } = resultFor(report, `${fileOf(name)}.session.json`);
      assert.equal(verdict, 'passed', `${reason}\n${diff}`);
    });
  }

  it('is stored in few events, without the calls that it makes itself', () => {
    assert.deepEqual(storedCalls(project, 'a-real-program-that-calls-itself'), [
      { peer: 'tool', event: 'call', args: ['run', 'tool', 'say', 'inner'] },
      { event: 'stdout', lines: ['inner\n'] },
      { event: 'exit', code: 0 },
    ]);
    assert.deepEqual(
      storedCalls(project, 'a-dialogue').map(({ event }) => event),
      ['call', 'stdout', 'stdin', 'stdout', 'close', 'stdout', 'exit'],
    );
  });
});
