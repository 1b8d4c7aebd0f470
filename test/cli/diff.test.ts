import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { retake, type CallOptions } from '../support/cli';
import {
  cramFile,
  event,
  exit,
  fixtureText,
  markdownFile,
  shellWith,
  stdout,
  story,
} from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject, type Files } from '../support/project';

interface Document {
  fixtures: { fixture: string; status: string; from?: string; transcript?: string }[];
  changes: { kind: string; shape: boolean; title: string; fixtures: string[]; diffs: string[] }[];
  problems: { file: string; severity: string; message: string }[];
}

const OK = exit({ code: 0 });
const CONFIG = { fixtures: ['**/*.session.json', '**/*.t', '**/*.md'] };

const greeting = (name: string, word = 'Hello') => story(`greet ${name}`, stdout(`${word}, ${name}\n`), OK);

function git(project: TestProject, ...args: string[]): void {
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b.test', ...args], {
    cwd: project.root,
    stdio: 'pipe',
  });
}

function commit(project: TestProject): TestProject {
  git(project, 'add', '-A');
  git(project, 'commit', '-qm', 'a');
  return project;
}

function repository(files: Files): TestProject {
  const project = TestProject.create({ 'retake.jsonc': JSON.stringify(CONFIG), ...files });
  git(project, 'init', '-qb', 'main');
  return project;
}

async function diff(project: TestProject, args: string[] = [], options?: CallOptions) {
  const { status, stdout: text, stderr } = await retake(project, ['diff', '--json', ...args], options);
  assert.equal(stderr, '');
  const document = JSON.parse(text) as Document;
  return {
    ...document,
    status,
    statuses: Object.fromEntries(document.fixtures.map((each) => [each.fixture, each.status])),
    titles: document.changes.map(({ kind, title, fixtures }) => `${kind} ${title} (${fixtures.join(' ')})`),
  };
}

describe('retake diff', () => {
  before(function () {
    needsProgram(this, 'git', '--version');
  });

  it('shows each change once, shape first, and runs nothing that the project or its repository names', async () => {
    const project = commit(
      repository({
        '.gitattributes': '* diff=own filter=own\n',
        'ada.session.json': greeting('Ada'),
        'bob.t': cramFile('$ greet Bob', 'Hello, Bob'),
        'exit.session.json': story('false', OK),
        'gone.session.json': story('gone', OK),
        'layout.session.json': greeting('Cy'),
        'old.session.json': greeting('Di'),
        'twin.session.json': greeting('Di'),
        'untouched.session.json': '{',
      }),
    );
    const hook = `touch ${project.path('ran')}; cat`;
    for (const key of [
      'diff.external',
      'diff.own.textconv',
      'filter.own.clean',
      'filter.own.smudge',
      'core.fsmonitor',
      'core.pager',
    ])
      git(project, 'config', key, hook);
    for (const name of ['gone', 'old', 'twin']) rmSync(project.path(`${name}.session.json`));
    project.write({
      'retake.jsonc': JSON.stringify({
        ...CONFIG,
        masks: ['uuid'],
        secrets: ['TOKEN'],
        build: ['sh', '-c', hook],
      }),
      'ada.session.json': greeting('Ada', 'Hi'),
      'bob.t': cramFile('$ greet Bob', 'Hi, Bob'),
      'exit.session.json': story('false', exit({ code: 1 })),
      'layout.session.json': JSON.stringify(JSON.parse(greeting('Cy'))),
      'moved/new.session.json': greeting('Di'),
      'moved/other.session.json': greeting('Di'),
      'untracked.session.json': shellWith({ skip: 'later' }, 'login', stdout('hunter2hunter2\n'), OK),
    });
    const env = { TOKEN: 'hunter2hunter2' };
    const [text, markdown] = await Promise.all(
      [[], ['--markdown']].map((flags) => retake(project, ['diff', ...flags], { env })),
    );
    assert.equal(text?.status, 0);
    assert.equal(
      text.stdout.replaceAll(hook, 'HOOK').replace(/^setting {2}\+ build.*/m, 'setting  + build'),
      `weakened the fixture is deleted (1 fixture)
  gone.session.json

weakened + masks: "uuid" (1 config)
  +masks: "uuid"
  retake.jsonc

exit     exit 0 → exit 1 (1 fixture)
   $ sh -c false
  -[exit 0]
  +[exit 1]
  exit.session.json

setting  + secrets: "TOKEN" (1 config)
  +secrets: "TOKEN"
  retake.jsonc

setting  + build
  +build: ["sh", "-c", "HOOK"]
  retake.jsonc

text     Hello, → Hi, (2 fixtures)
   $ sh -c 'greet Ada'
   [stdout]
  -Hello, Ada
  +Hi, Ada
  ada.session.json
  bob.t

added    untracked.session.json
  +skip: "later"
  +$ sh -c login
  +
  +[stdout]
  +  ‹value of TOKEN›
  +
  +[exit 0]

renamed  (2 fixtures)
  old.session.json → moved/new.session.json
  twin.session.json → moved/other.session.json

same     changed only in layout, times, prose or masked text (1 fixture)
  layout.session.json

Since HEAD: 3 fixtures changed, 1 added, 1 deleted, 2 renamed; 5 changes of shape and 1 of text.
`,
    );
    assert.match(markdown?.stdout ?? '', /^\*\*Text\*\* `Hello, → Hi,` \(2 fixtures\)\n\n```diff\n/m);
    assert.ok(!existsSync(project.path('ran')));
  });

  it('reads each side with its own config and companions', async () => {
    const traffic = (status: number) =>
      fixtureText(
        { format: 2, args: ['get'] },
        event('http', { event: 'request', method: 'GET', path: '/a' }),
        event('http', { event: 'response', status }),
      );
    const project = repository({
      'calls.t': cramFile('$ get'),
      'calls.t.traffic.json': traffic(200),
      'wide/.cramrc': '[cram]\nindent = 4\n',
      'wide/a.t': '    $ a\n    b\n',
      'linked/a.t': cramFile('$ a'),
      'page.md': markdownFile('$ a'),
      'page.in/input': 'one\n',
      'page.out/output': 'left\n',
      'moved.md': markdownFile('$ b'),
      'moved.in/input': 'one\n',
      'app.session.json': fixtureText(
        { format: 2, args: ['a'], desktop: {} },
        event('screenshot', { file: '1.png' }),
      ),
      'app.screenshots/1.png': Buffer.from([0x89, 1]),
      'own/retake.jsonc': '{ "fixtures": ["*.case"] }',
      'own/a.case': greeting('Ada'),
      'target.txt': cramFile('$ a', 'up'),
    });
    symlinkSync('target.txt', project.path('link.t'));
    commit(project).write({
      'calls.t.traffic.json': traffic(404),
      'wide/.cramrc': '[cram]\nindent = 2\n',
      'wide/a.t': cramFile('$ a', 'b'),
      'page.in/input': 'two\n',
      '.gitignore': '.env\ninput\n',
      'page.in/.env': 'private\n',
      'page.out/output': 'right\n',
      'app.screenshots/1.png': Buffer.from([0x89, 2]),
      'own/retake.jsonc': '{ "fixtures": ["*.other"] }',
      'target.txt': cramFile('$ a', 'down'),
    });
    for (const ending of ['md', 'in'])
      renameSync(project.path(`moved.${ending}`), project.path(`there.${ending}`));
    git(project, 'add', '-f', 'there.in/input');
    const outside = TestProject.create({ key: '[default]\nkey = private\n' });
    symlinkSync(outside.path('key'), project.path('linked/.cramrc'));
    for (const folder of ['page.in', 'page.out'])
      symlinkSync(outside.path('key'), project.path(`${folder}/key`));
    const { titles, statuses, changes } = await diff(project);
    assert.doesNotMatch(JSON.stringify(changes), /private/);
    assert.deepEqual(
      titles.map((title) => title.replace(/[\da-f]{12}/g, 'ID')),
      [
        'weakened the file no longer counts as a fixture (own/a.case)',
        'traffic the answer to GET /a: 200 → 404 (calls.t)',
        'files a new file key (page.md)',
        'input .cramrc: + [.cramrc]⏎(a link that leads out of the repository) (linked/a.t)',
        'input .cramrc: 4 → 2 (wide/a.t)',
        'input input in the folder *.in: one → two (page.md)',
        'input key in the folder *.in: + [key in the folder *.in]⏎(a link that leads out of the repo… (page.md)',
        'text a screenshot: ID → ID (app.session.json)',
        'text up → down (link.t)',
        'text left → right (page.md)',
      ],
    );
    assert.equal(statuses['there.md'], 'renamed');
  });

  it('takes a revision, a merge base and paths, from a subfolder of a sparse checkout with CRLF', async () => {
    const project = commit(
      repository({
        'sub/a.t': cramFile('$ a', 'one', 'two'),
        'sub/b.md': markdownFile('$ b', 'one'),
        'sub/b.in/input': 'one\n',
        'sub/c.session.json': greeting('Cy'),
        'top.session.json': greeting('Di'),
        'far/e.session.json': greeting('Ed'),
      }),
    );
    git(project, 'branch', 'topic');
    commit(project.write({ 'sub/main.session.json': greeting('Main') }));
    git(project, 'checkout', '-q', 'topic');
    commit(
      project.write({ 'sub/a.t': cramFile('$ a', 'one', 'three'), 'top.session.json': greeting('Di', 'Hi') }),
    );
    git(project, 'config', 'core.autocrlf', 'true');
    rmSync(project.path('sub'), { recursive: true });
    git(project, 'checkout', '-q', '.');
    git(project, 'sparse-checkout', 'set', '--cone', 'sub');
    assert.match(project.read('sub/a.t'), /\r\n/);
    mkdirSync(project.path('sub/nested/.git'), { recursive: true });
    project.write({ 'sub/nested/a.session.json': greeting('Other') });

    const [head, base, tip, named] = await Promise.all([
      diff(project),
      diff(project, ['main...'], { cwd: 'sub' }),
      diff(project, ['main', '--', 'main.session.json'], { cwd: 'sub' }),
      diff(project, ['HEAD~1', '../top.session.json'], { cwd: 'sub' }),
    ]);
    assert.deepEqual([head.statuses, head.titles], [{}, []]);
    assert.deepEqual([base.statuses, base.titles], [{ 'a.t': 'changed' }, ['text two → three (a.t)']]);
    assert.deepEqual(tip.statuses, { 'main.session.json': 'deleted' });
    assert.deepEqual(named.statuses, { '../top.session.json': 'changed' });
  });

  it('says what is wrong with a call or a fixture', async () => {
    const project = commit(repository({ 'was.session.json': '{', 'is.session.json': greeting('Ada') }));
    project.write({ 'was.session.json': greeting('Bob'), 'is.session.json': '{\n<<<<<<< ours' });
    const { status, problems, statuses } = await diff(project);
    assert.equal(status, 2);
    assert.deepEqual(statuses, { 'is.session.json': 'invalid', 'was.session.json': 'added' });
    assert.deepEqual(
      problems.map(({ file, severity }) => `${severity} ${file}`),
      ['error is.session.json', 'warning was.session.json'],
    );

    const refusals: [TestProject, string[], RegExp, CallOptions?][] = [
      [project, [], /git is not on PATH/, { env: { PATH: project.root } }],
      [TestProject.create(), [], /in no git work tree/],
      [repository({}), [], /no commit yet/],
      [project, ['nowhere'], /git knows no commit "nowhere"/],
      [project, ['HEAD..main'], /is a range/],
      [project, ['--output=x'], /unknown option/],
      [project, ['--', '--output=x'], /"--output=x" does not exist/],
      [project, ['--markdown', 'out.md'], /takes no file/],
    ];
    await Promise.all(
      refusals.map(async ([where, args, message, options]) => {
        const call = await retake(where, ['diff', ...args], options);
        assert.deepEqual([call.status, call.stdout], [2, '']);
        assert.match(call.stderr, message);
      }),
    );
  });
});
