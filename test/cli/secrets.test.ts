import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { contentOfFile, inputOf, recordedOutput } from '../../src/model/channels';
import { eventsOf } from '../../src/model/fixture';
import { retake, retakeJson, verdicts } from '../support/cli';
import { fixtureText, shell, shellWith, stdin, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { parsed } from '../support/parsed';
import { TestProject, type Files } from '../support/project';

const A = 'a.session.json';
/** Each value ends in this, so that a part of one is noticed too. */
const TELLTALE = 'Zq7Zq7';
const VALUE = `${TELLTALE}-made/up&${TELLTALE}`;
const TOKEN = 'gh' + `p_${TELLTALE.repeat(6)}`;
const PLACEHOLDER = '${secret.PASS}';
const AGAIN = ['record', '--again', '--yes', A];

const projectOf = (config: object = {}, files: Files = {}) =>
  TestProject.create({ 'retake.jsonc': JSON.stringify({ secrets: ['PASS'], ...config }), ...files });
const outputOf = (project: TestProject) => recordedOutput(parsed(project.read(A)));

/** Calls Retake with the real value set, and returns all that it printed, which must not give a value away. */
async function discreetly(
  project: TestProject,
  args: string[],
  status: number,
  value = VALUE,
): Promise<string> {
  const call = await retake(project, args, { env: { PASS: value } });
  const said = call.stdout + call.stderr;
  assert.equal(call.status, status, said);
  assert.ok(!said.includes(TELLTALE), said);
  return said;
}

async function assertPassesWithoutValue(project: TestProject): Promise<void> {
  assert.ok(!project.read(A).includes(TELLTALE), project.read(A));
  assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [A]: 'passed' });
}

describe('secrets', () => {
  it('reach the program, and become placeholders everywhere', async () => {
    const script =
      'printf %s "$PASS" > "$2"; echo "$1 $COPY"; cat in.txt >&2; printf "\\377%s" "$PASS" > out.bin';
    const seen = TestProject.create().path('seen');
    const project = projectOf({}, { 'in.txt': `in ${VALUE}\n` });
    const flags = ['--env', `COPY=${VALUE}`, '--file', 'in.txt', '--output', '*.bin'];
    await discreetly(project, ['record', A, ...flags, '--', 'sh', '-c', script, 'sh', VALUE, seen], 0);
    assert.equal(new TestProject('/').read(seen), VALUE);
    const {
      steps: [{ args, env }],
      metadata: { files },
    } = parsed(project.read(A));
    assert.deepEqual(
      [args[4], env?.COPY, contentOfFile(files?.['in.txt'] ?? {})],
      [PLACEHOLDER, PLACEHOLDER, `in ${PLACEHOLDER}\n`],
    );
    assert.deepEqual(outputOf(project), {
      stdout: `${PLACEHOLDER} ${PLACEHOLDER}\n`,
      stderr: `in ${PLACEHOLDER}\n`,
      files: new Map([['out.bin', `\udcff${PLACEHOLDER}`]]),
      shapes: new Map([['out.bin', { mode: 0o644 }]]),
    });
    await assertPassesWithoutValue(project);
  });

  it('are found across writes and events, and fed as input', async () => {
    const script = 'printf %.7s "$PASS"; read a; echo "${PASS#???????}"; [ "$a" = "$PASS" ] && echo same';
    const project = projectOf({}, { [A]: shell(script, stdout('old'), stdin(`${PLACEHOLDER}\n`)) });
    await discreetly(project, AGAIN, 0);
    assert.equal(outputOf(project).stdout, `${PLACEHOLDER}\nsame\n`);
    assert.deepEqual(eventsOf(parsed(project.read(A)), 'stdin').map(inputOf), [`${PLACEHOLDER}\n`]);
    await assertPassesWithoutValue(project);
  });

  it('are found trimmed, and escaped for JSON or a URL', async function () {
    needsProgram(this, 'python3', '--version');
    const code =
      'import json, os, urllib.parse as u; p = os.environ["PASS"].strip(); print(p, json.dumps(p), u.quote(p), u.quote_plus(p))';
    const project = projectOf();
    await discreetly(project, ['record', A, '--', 'python3', '-c', code], 0, `é "!${VALUE}\n`);
    assert.equal(outputOf(project).stdout, `${PLACEHOLDER} "${PLACEHOLDER}" ${PLACEHOLDER} ${PLACEHOLDER}\n`);
    await assertPassesWithoutValue(project);
  });

  it('may have the value "secret"', async () => {
    const project = projectOf();
    await discreetly(project, ['record', A, '--', 'sh', '-c', 'echo "$PASS"'], 0, 'secret');
    assert.equal(outputOf(project).stdout, `${PLACEHOLDER}\n`);
  });

  it('must be set for a live run', async () => {
    const project = projectOf({}, { [A]: shell('echo new') });
    assert.match(await discreetly(project, AGAIN, 2, ''), /the secret PASS is not set/);
  });

  it('are not shown from an edited command, or from a recording older than their listing', async () => {
    const project = projectOf({}, { [A]: shell('echo "$PASS"', stdout(`${VALUE}\n`)) });
    assert.match(await discreetly(project, ['run'], 1), /-‹value of PASS›\n\s*\+\$\{secret\.PASS\}/);
    await discreetly(project, [...AGAIN, '--', 'echo', VALUE], 0);
    await assertPassesWithoutValue(project);
  });

  it('stay out of every file and report through record, record again, run and bless', async function () {
    needsProgram(this, 'curl', '--version');
    const headers: unknown[] = [];
    let word = 'first';
    const server = createServer(({ headers: { authorization } }, response) => {
      headers.push(authorization);
      response.end(`${word} ${authorization ?? ''}\n`);
    }).listen(0, '127.0.0.1');
    await once(server, 'listening');
    try {
      const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;
      const project = projectOf();
      const calls: [next: string, args: string[], status: number][] = [
        ['first', ['record', A, '--', 'curl', '-s', '-H', `Authorization: Bearer ${TOKEN}`, url], 0],
        ['second', AGAIN, 0],
        ['third', ['run', '--json'], 1],
        ['third', ['run', '--verbose'], 1],
        ['third', ['bless', '--verbose'], 0],
        ['fourth', ['bless', '--json'], 0],
      ];
      for (const [next, args, status] of calls) {
        word = next;
        await discreetly(project, args, status, TOKEN);
        assert.ok(!project.read(A).includes(TELLTALE));
      }
      assert.deepEqual(headers.map((header) => header === `Bearer ${TOKEN}`).slice(0, 3), [
        true,
        true,
        false,
      ]);
      assert.equal(headers.lastIndexOf(`Bearer ${TOKEN}`), 1);
      assert.equal(outputOf(project).stdout, `fourth Bearer ${PLACEHOLDER}\n`);
      await assertPassesWithoutValue(project);
    } finally {
      server.close();
    }
  });

  it('are hidden in what a build prints, also where its message is cut', async () => {
    const script = 'echo "with $PASS"; printf "%290s%s\\n" . "$PASS" >&2; exit 1';
    const project = projectOf({ build: ['sh', '-c', script] }, { [A]: shell('true') });
    for (const args of [['run', '--verbose'], ['bless', '--json'], AGAIN])
      assert.match(await discreetly(project, args, 2), /with \$\{secret\.PASS\}/);
  });

  describe('under a command harness', () => {
    const harnessOf = (script: string) =>
      projectOf(
        { harness: { command: ['sh', '-c', script, '${retake.fixture}'] } },
        { [A]: shell('true', stdout('old\n')), stored: VALUE },
      );

    it('are blessed as placeholders, and need no value', async () => {
      const project = harnessOf('printf "$(cat template)" "$PASS" > "$0"');
      project.write({ template: fixtureText({ args: ['sh', '-c', 'true'] }, stdout('is %s')) });
      await discreetly(project, ['bless', '--verbose'], 0);
      assert.equal(outputOf(project).stdout, `is ${PLACEHOLDER}`);
      await assertPassesWithoutValue(project);
    });

    it('are hidden in its complaint', async () => {
      const said = await discreetly(harnessOf('echo "$PASS $(cat stored)"; exit 1'), ['run', '--json'], 1);
      assert.ok(said.includes(`${PLACEHOLDER} ${PLACEHOLDER}`), said);
    });
  });
});

describe('a newly appearing credential', () => {
  const SCRIPT = 'echo first; cat "${retake.root}/printed"';
  const REFUSAL = /line 2 of stdout holds a credential \(GitHub token\)/;
  const edge = (word: string) => `-----${word} PRIVATE` + ' KEY-----';

  it('is not recorded, nor echoed to a log when it comes byte by byte', async () => {
    const project = projectOf({}, { printed: TOKEN });
    const script = `echo first; fold -w1 '${project.path('printed')}' | while read c || [ "$c" ]; do printf $c; sleep 0.01; done`;
    assert.match(await discreetly(project, ['record', A, '--', 'sh', '-c', script], 2), REFUSAL);
    assert.equal(existsSync(project.path(A)), false);
  });

  it('is neither recorded again nor blessed, until it is allowed', async () => {
    const old = shell(SCRIPT, stdout('first\n'));
    const project = projectOf({}, { [A]: old, printed: `${TOKEN}\n` });
    assert.match(await discreetly(project, [...AGAIN, '--allow-failure'], 2), REFUSAL);
    for (const flag of ['--verbose', '--json'])
      assert.match(await discreetly(project, ['bless', flag], 1), REFUSAL);
    assert.equal(project.read(A), old);
    project.write({ 'retake.jsonc': JSON.stringify({ allowCredentials: [`(${TELLTALE}){6}$`] }) });
    await discreetly(project, ['bless'], 0);
    assert.equal(outputOf(project).stdout, `first\n${TOKEN}\n`);
  });

  it('is not one that the fixture already holds', async () => {
    const project = projectOf({}, { [A]: shell(SCRIPT, stdout(`${TOKEN}\n`)) });
    for (const [word, args] of [
      ['again', AGAIN],
      ['blessed', ['bless']],
    ] as const) {
      project.write({ printed: `${word} ${TOKEN}\n` });
      await discreetly(project, [...args], 0);
      assert.equal(outputOf(project).stdout, `first\n${word} ${TOKEN}\n`);
    }
  });

  it('is not shown when it is a key that is new in each replay', async () => {
    const script = `printf '%s\\n' '${edge('BEGIN')}' "${TELLTALE.repeat(4)}$$" '${edge('END')}'`;
    const project = projectOf({}, { [A]: shellWith({}, '. "${retake.root}/keygen"'), keygen: script });
    assert.match(await discreetly(project, ['run', '--json'], 1), /"unstable".*‹private key›/s);
  });
});
