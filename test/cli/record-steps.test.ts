import assert from 'node:assert/strict';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { assertAllPass, serverOf, withUpstream } from '../peers/support';
import { resultFor, retake, retakeJson, stepVerdicts, type CallOptions } from '../support/cli';
import { cramFile, markdownFile, shellWith, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

const NAMES = ['a.json', 'a.md', 'a.t'];
const FIXTURES = { fixtures: ['*.t', '*.md', '*.json'] };

async function append(project: TestProject, name: string, command: string[], options?: CallOptions) {
  const { status, stderr } = await retake(project, ['record', name, '--append', '--', ...command], options);
  assert.equal(status, 0, stderr);
}

/** Adds the commands to a fixture of each format. */
function appendToAll(project: TestProject, commands: string[][], options?: CallOptions): Promise<unknown> {
  return Promise.all(
    NAMES.map(async (name) => {
      for (const command of commands) await append(project, name, command, options);
    }),
  );
}

describe('the expected files of a transcript', () => {
  it('are not written anew by --append unless they hold', async () => {
    const page = markdownFile('$ echo BAD >s.txt');
    const project = TestProject.create({ 'a.md': page, 'a.out/r.txt': 'r\n', 'a.out/s.txt': 's\n' });
    const { status, stderr } = await retake(project, ['record', 'a.md', '--append', '--', 'echo', 'hi']);
    assert.equal(status, 2);
    assert.match(stderr, /it expects files, and is diverged/);
    assert.deepEqual(
      ['a.md', 'a.out/r.txt', 'a.out/s.txt'].map((name) => project.read(name)),
      [page, 'r\n', 's\n'],
    );
  });

  it('are not blessed through a link', async () => {
    const project = TestProject.create({ 'a.md': markdownFile('$ echo new >k'), 'a.in/k': 'old\n' });
    mkdirSync(project.path('a.out'));
    symlinkSync('../a.in/k', project.path('a.out/k'));
    const { stdout: said } = await retake(project, ['bless', 'a.md']);
    assert.match(said, /k is a link/);
    assert.equal(project.read('a.in/k'), 'old\n');
  });
});

describe('a learnt number in a transcript', () => {
  it("leaves the shell's own digits", async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ masks: [{ pattern: '(?<=id )\\d+', numbered: true }] }),
      'a.t': cramFile('$ echo id $((3 + 4))', 'id 1', '$ test 1 = 7 2>&1'),
    });
    assert.equal(resultFor(await retakeJson(project, ['run', 'a.t']), 'a.t').verdict, 'passed');
  });
});

describe('record, with --append', () => {
  it("writes the format of the file's name, with the state of earlier steps and any argument", async () => {
    const project = TestProject.create({ 'retake.jsonc': JSON.stringify(FIXTURES) });
    const words = ['a b', "it's", '', '$HOME', '*', 'x\ny', '~', '#'];
    await appendToAll(project, [
      ['mkdir', 'made'],
      ['printf', '<%s>', ...words, '\n'],
      ['sh', '-c', 'ls; exit 3'],
    ]);
    const session = [
      '$ mkdir made',
      "$ printf '<%s>' 'a b' 'it'\\''s' '' '$HOME' '*' 'x",
      "> y' '~' '#' '",
      "> '",
      "<a b><it's><><$HOME><*><x",
      'y><~><#><',
    ];
    assert.ok(project.read('a.t').startsWith(cramFile(...session)), project.read('a.t'));
    assert.ok(project.read('a.t').endsWith(cramFile("$ sh -c 'ls; exit 3'", 'made', '[3]')));
    assert.ok(project.read('a.md').startsWith(['```console', ...session].join('\n')), project.read('a.md'));
    assert.ok(project.read('a.md').endsWith("$ sh -c 'ls; exit 3'\n? 3\nmade\n```\n"));
    assert.deepEqual(
      Object.values(stepVerdicts(await retakeJson(project, ['run']))),
      NAMES.map(() => 'passed: passed passed passed'),
    );
  });

  it('keeps prose, comments and text that has changed, and raises the format', async () => {
    const project = TestProject.create({
      'a.json': `// mine\n${shellWith({}, 'echo new', stdout('old\n'))}`,
      'a.t': `Prose.\n${cramFile('$ echo new', 'old')}`,
      'a.md': `# Title\n\n${markdownFile('$ echo new', 'old')}`,
    });
    await appendToAll(project, [['echo', 'more']]);
    assert.match(project.read('a.json'), /^\/\/ mine\n.*"format": 2/s);
    assert.equal(project.read('a.t'), `Prose.\n${cramFile('$ echo new', 'old', '$ echo more', 'more')}`);
    assert.equal(
      project.read('a.md'),
      `# Title\n\n${markdownFile('$ echo new', 'old', '$ echo more', 'more')}`,
    );
    assert.deepEqual(
      Object.values(stepVerdicts(await retakeJson(project, ['run', ...NAMES]))),
      NAMES.map(() => 'changed: changed passed'),
    );
  });

  it('runs nothing after a step that diverged, and replaces no file without the flag', async () => {
    const text = cramFile('$ true', '$ false');
    const project = TestProject.create({ 'a.t': text });
    const touch = ['--', 'touch', '${retake.root}/ran'];
    assert.match(
      (await retake(project, ['record', 'a.t', '--append', ...touch])).stderr,
      /step 2 has diverged/,
    );
    assert.match((await retake(project, ['record', 'a.t', ...touch])).stderr, /exists already.*--append/);
    assert.match((await retake(project, ['record', '.', '--append', ...touch])).stderr, /not a folder/);
    assert.equal(project.read('a.t'), text);
    assert.ok(!existsSync(project.path('ran')));
    await retake(project.write({ 'a.t': cramFile('$ true') }), ['record', 'a.t', '--append', ...touch]);
    assert.ok(existsSync(project.path('ran')));
  });

  it('copies a project file once, so that a later step sees what an earlier one did to it', async () => {
    const project = TestProject.create({ 'retake.jsonc': '{}', list: 'milk\n' });
    await appendToAll(project, [
      ['sh', '-c', 'echo $0 | tr a-z A-Z >>$0', 'list'],
      ['cat', 'list'],
    ]);
    for (const name of NAMES) assert.match(project.read(name), /LIST/, name);
  });

  it('adds a step to a terminal session', async () => {
    const project = TestProject.create();
    await retake(project, ['record', '--terminal', 'a.session.json', '--', 'sh', '-c', 'echo one | tee f']);
    await append(project, 'a.session.json', ['sh', '-c', 'test -t 1 && cat f']);
    assert.equal(project.read('a.session.json').match(/"one\\n"/g)?.length, 2);
    assert.deepEqual(stepVerdicts(await retakeJson(project, ['run'])), {
      'a.session.json': 'passed: passed passed',
    });
  });
});

describe('the traffic and secrets of several steps', () => {
  const [TOKEN, ISSUED] = ['listed-value-0123456789', 'issued-value-0123456789'];
  const WITH_TOKEN = { env: { TOKEN } };
  const APP = `#!/bin/sh
case $1 in
login) curl -s $URL/login | cut -d'"' -f4 | tee .token ;;
save) curl -s -H "Authorization: Bearer $(cat .token)" -H "X-Api-Key: $2" -d v=1 $URL/save ;;
esac
`;
  let answer = 'saved';
  const server = () =>
    serverOf(({ url, headers }, response) => {
      if (url === '/login') response.setHeader('Content-Type', 'application/json');
      const echo = [answer, headers.authorization, headers['x-api-key']].join(' ');
      response.end(`${url === '/login' ? JSON.stringify({ access_token: ISSUED }) : echo}\n`);
    });
  const setUp = { config: { ...FIXTURES, secrets: ['TOKEN'], path: ['.'] }, files: { app: APP } };
  const filesOf = (project: TestProject) =>
    Object.fromEntries(readdirSync(project.root).map((name) => [name, project.read(name)]));
  const holders = (project: TestProject, part: string) =>
    Object.entries(filesOf(project)).flatMap(([name, text]) => (text.includes(part) ? name : []));
  const copy = () => TestProject.create(filesOf(recorded));

  let recorded: TestProject;
  before(async function () {
    needsProgram(this, 'curl', '--version');
    recorded = await withUpstream(server(), setUp, async (project) => {
      await appendToAll(
        project,
        [
          ['app', 'login'],
          ['app', 'save', TOKEN],
        ],
        WITH_TOKEN,
      );
      assert.deepEqual(holders(project, 'value-0123456789'), []);
      answer = 'stored';
      const { status, stderr } = await retake(project, ['record', '--again', '-y', '.'], WITH_TOKEN);
      assert.equal(status, 0, stderr);
    });
  });

  it('are recorded, and recorded again, with no secret in any file', async () => {
    assert.deepEqual(holders(recorded, 'value-0123456789'), []);
    assert.deepEqual(holders(recorded, 'stored Bearer'), [
      'a.json',
      'a.md',
      'a.md.traffic.json',
      'a.t',
      'a.t.traffic.json',
    ]);
    assert.equal(
      recorded.read('a.t'),
      cramFile(
        '$ app login',
        '${secret.ACCESS_TOKEN}',
        '$ app save "$TOKEN"',
        'stored Bearer ${secret.ACCESS_TOKEN} ${secret.TOKEN}',
      ),
    );
    await assertAllPass(recorded, 3);
  });

  it('are not written by a bless either', async () => {
    const project = copy().replace('app', 'esac', 'esac; echo "key $TOKEN"');
    assert.equal((await retake(project, ['bless'], WITH_TOKEN)).status, 0);
    assert.deepEqual(holders(project, 'key ${secret.TOKEN}'), NAMES);

    project.replace('app', '"key $TOKEN"', `ghp_${'aB3dE5'.repeat(6)}`);
    assert.equal((await retake(project, ['bless'])).status, 1);
    assert.deepEqual(holders(project, 'ghp_'), ['app']);
  });

  it('diverge where a call is made in another step', async () => {
    const project = copy().write({
      app: APP.replace('login) ', 'login) exit;;\nsave) $0 early >/dev/null; $0 late $2;;\nearly) ').replace(
        'save) curl',
        'late) curl',
      ),
    });
    assert.deepEqual(
      Object.values(stepVerdicts(await retakeJson(project, ['run']))),
      NAMES.map(() => 'diverged: diverged diverged'),
    );
  });

  it('are amended in the step that made the call, and in the traffic file alone', async () => {
    const project = copy().replace('app', 'v=1', 'v=2');
    const { location } = resultFor(await retakeJson(project, ['run', 'a.t']), 'a.t');
    assert.deepEqual(location, { file: 'a.t', line: 3 });
    assert.equal((await retake(project, ['amend', '-y'])).status, 0);
    const expected = Object.entries(filesOf(recorded)).map(([name, text]) => [
      name,
      text.replace('v=1', 'v=2'),
    ]);
    assert.deepEqual(filesOf(project), Object.fromEntries(expected));
  });

  it('take no traffic file for a fixture, and no fixture for a traffic file', async () => {
    const project = copy().write({ 'api.traffic.json': shellWith({}, 'true') });
    const { results, problems } = await retakeJson(project, ['run', 'a.t.traffic.json', '.']);
    assert.deepEqual(
      results.map(({ fixture }) => fixture),
      [...NAMES, 'api.traffic.json'],
    );
    assert.match(problems[0]?.message ?? '', /belongs to the transcript beside it/);
  });

  it('warn of the calls of a command that is gone, until it is recorded again', async () => {
    const project = copy().write({ 'a.t': cramFile('$ true') });
    const { problems } = await retakeJson(project, ['run', 'a.t']);
    assert.match(problems[0]?.message ?? '', /the traffic file has calls of "app .*Record it again/);
    await retake(project, ['record', '--again', '-y', 'a.t'], WITH_TOKEN);
    assert.ok(!existsSync(project.path('a.t.traffic.json')));
  });

  it('keep a credential out of the command of a transcript', async () => {
    await withUpstream(server(), setUp, async (project) => {
      const { stderr } = await retake(project, ['record', 'a.t', '--', 'app', 'save', ISSUED], WITH_TOKEN);
      assert.match(stderr, /would hold a credential in its command/);
      assert.deepEqual(readdirSync(project.root), ['app', 'retake.jsonc']);
    });
  });
});
