import assert from 'node:assert/strict';
import path from 'node:path';
import { chooseDriver } from '../../src/drivers/drivers';
import { checkSuite } from '../../src/engine/suite/suite';
import { readSource } from '../../src/os/disk';
import { Projects } from '../../src/project/projects';
import { retake } from '../support/cli';
import { event, exit, fixtureText, stderr, stdin, stdout, type EventJson } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';

const OK = stdout('ok\n');
const ran = (line: string, metadata: object = {}, ...events: EventJson[]) =>
  fixtureText({ args: line.split(' '), ...metadata }, OK, ...events);

/** Checks the fixtures named a, b and so on. Each finding must match its pattern, in order. */
function check(title: string, config: object, fixtures: string[], expected: RegExp[], others: Files = {}) {
  it(title, () => {
    const files = Object.fromEntries(
      fixtures.map((text, index) => [`${String.fromCharCode(97 + index)}.session.json`, text]),
    );
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify(config, undefined, 2),
      ...files,
      ...others,
    });
    const paths = Object.keys(files).map((name) => project.path(name));
    const found = checkSuite(paths, new Projects(readSource, [], chooseDriver)).map(
      ({ path: file, range, severity, message }) =>
        `${path.basename(file)}:${range.start.line + 1}: ${severity}: ${message}`,
    );
    assert.equal(found.length, expected.length, found.join('\n'));
    for (const [index, pattern] of expected.entries()) assert.match(found[index] ?? '', pattern);
  });
}

describe('required commands', () => {
  check(
    'are met whatever flags and values surround them',
    { require: ['notes add', ['notes', 'tag', 'two words'], 'notes', 'notes add --due', 'notes --db x'] },
    [ran('/bin/notes --db=x add milk --due 5'), fixtureText({ args: ['notes', 'tag', 'two words'] }, OK)],
    [],
  );
  check(
    'are not met by a value, a longer word, another program or other flags',
    { require: ['notes add', 'notes help --all', 'notes help --page 2'] },
    [ran('notes help add --page 1'), ran('notes address'), ran('git add'), ran('notes --db add help')],
    [/^retake.jsonc:3: error: "notes add"/, /^retake.jsonc:4: /, /^retake.jsonc:5: /],
  );
  check(
    'are not met by a skipped fixture',
    { require: ['ls'] },
    [ran('ls', { skip: 'later' })],
    [/only skipped/],
  );
  check('must be commands', { require: ['notes "add'] }, [ran('ls')], [/not a command: a " is never closed/]);
  check(
    'count fixtures that are not being checked, but not those of a nested project',
    { require: ['notes add', 'notes rm'] },
    [ran('ls')],
    [/"notes rm" is required/],
    { 'x/a.session.json': ran('notes add'), 'y/retake.jsonc': '{}', 'y/a.session.json': ran('notes rm') },
  );

  it('fail "retake check" until the command that it prints is run', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{"require": ["echo hello"]}',
      'cases/a.session.json': ran('echo ok'),
    });
    assert.deepEqual(await retake(project, ['check']), {
      status: 2,
      stderr: '',
      stdout: `retake.jsonc:1:14: error: "echo hello" is required, and has no fixture. Record one: retake record cases/ -- echo hello
Checked 1 fixture: 1 error, 0 warnings\n`,
    });
    await retake(project, ['record', 'cases/', '--', 'echo', 'hello']);
    assert.equal((await retake(project, ['check'])).stdout, 'Checked 2 fixtures: 0 errors, 0 warnings\n');
  });

  it('are reported for a project with no fixture', async () => {
    const project = TestProject.create({ 'new/retake.jsonc': '{"require": ["ls"]}' });
    for (const paths of [[], ['new/retake.jsonc']]) {
      const { status, stdout: said } = await retake(project, ['check', ...paths]);
      assert.equal(status, 2);
      assert.match(said, /Record one: retake record new\/sessions\/ -- ls$/m);
    }
  });
});

describe('duplicate fixtures', () => {
  const answer = (id: number) => event('grpc', { method: '/a/B', event: 'response', payload: { id } });
  check(
    'are found despite other times, descriptions, text and order of variables',
    {},
    [
      ran('ls', { env: { A: '1', B: '2' }, clock_start_unix: 1 }),
      ran('ls', { env: { B: '2', A: '1' }, clock_start_unix: 2, duration: 5, description: 'again' }),
      ran('ls', { env: { A: '1', B: '2' }, clock_start_unix: 1 }, stderr('more\n')),
    ],
    [/^b.session.json:3: warning: .* same command and inputs as a.session.json/, /^c.* as a.session.json/],
  );
  check(
    'are not those that differ in any input',
    {},
    [
      ran('ls'),
      ran('ls -l'),
      ran('./ls'),
      ran('ls', { env: { A: '1' } }),
      ran('ls', { files: { a: { lines: [] } } }),
      ran('ls', { setup: [['true']] }),
      ran('ls', { clock_start_unix: 5 }, stderr('1970\n')),
      ran('ls', { skip: 'later' }),
      ran('ls', {}, stdin('y\n')),
      ran('ls', {}, event('signal', { signal: 'interrupt' })),
      ran('ls', {}, answer(7)).replace('"id": 7', '"id": 9007199254740992'),
      ran('ls', {}, answer(7)).replace('"id": 7', '"id": 9007199254740993'),
    ],
    [],
  );
  check('share a mapped program', { programs: { ls: ['true'] } }, [ran('ls'), ran('/bin/ls')], [/^b.*same/]);
});

describe('recordings in which nothing happened', () => {
  check(
    'get a warning',
    {},
    [fixtureText({ args: ['a'] }), fixtureText({ args: ['b'] }, stdin('y'), stdout(''), exit({ code: 0 }))],
    [/^a.session.json:3: warning: nothing happened/, /^b.*nothing happened/],
  );
  check(
    'are not those that fail, write a file or expect silence',
    {},
    [
      fixtureText({ args: ['a'] }, exit({ code: 1 })),
      fixtureText({ args: ['b'] }, event('file', { path: 'out', lines: [] })),
      fixtureText({ args: ['c'], expect: { absent: ['.'] } }),
    ],
    [],
  );
});

describe('unused masks', () => {
  const masks = (...patterns: string[]) => ({ masks: patterns.map((pattern) => ({ pattern })) });
  check(
    'are reported at their entry in a fixture or the config',
    { masks: [{ pattern: 'ok' }, 'uuid'] },
    [ran('a', masks('^ok$', 'x*')), ran('b', { masks: [{ name: 'took', pattern: '\\d+ms' }] })],
    [
      /^a.session.json:10: warning: the mask "x\*" matches nothing in this fixture's/,
      /^b.*the mask "took"/,
      /^retake.jsonc:6: warning: the mask "uuid" matches nothing in any fixture's/,
    ],
  );
  check(
    'are not those that match stderr, run_error or a file',
    {},
    [
      ran(
        'a',
        { ...masks('one', 'two', 'three'), run_error: 'two' },
        stderr('one\n'),
        event('file', { path: 'out', lines: ['three'] }),
      ),
    ],
    [],
  );
  check('are never "instants" or "json"', { masks: ['instants'] }, [ran('a', { masks: ['json'] })], []);
  check('count fixtures that are not being checked', masks('late'), [ran('a')], [], {
    'x/a.session.json': ran('b', {}, stdout('late\n')),
  });
  check('are not guessed at while a fixture does not parse', masks('late'), [ran('a'), '{'], []);
  check(
    'are not those that run out of time',
    masks('(a+)+$'),
    [ran('a', masks('(a|a)+$'), stdout(`${'a'.repeat(60)}!\n`))],
    [],
  );
});
