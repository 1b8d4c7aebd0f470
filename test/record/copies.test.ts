import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { encodeBytes } from '../../src/base/bytes';
import { placeholdersFor } from '../../src/project/placeholders';
import { copyOf } from '../../src/record/copies';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

function copy({ root }: TestProject, name: string, secrets: Record<string, string> = {}) {
  const project = { root, config: {}, configSource: undefined };
  const placeholders = placeholdersFor(project, undefined, {
    values: new Map(Object.entries(secrets)),
    live: true,
  });
  const said: string[] = [];
  const files =
    copyOf(`${root}/${name}`, name, { root, placeholders, say: (remark) => said.push(remark) }) ?? {};
  return { files, names: Object.keys(files), said: said.join('\n') };
}

describe('the copy of a folder', () => {
  it('is the tree as it is', () => {
    const project = TestProject.create({ 'd/key': '', 'd/ssh/id': '', shared: '' });
    chmodSync(project.path('d/key'), 0o600);
    chmodSync(project.path('d/ssh'), 0o700);
    mkdirSync(project.path('d/empty'), 0o755);
    writeFileSync(encodeBytes(project.path('d/caf\udce9')), '', { mode: 0o644 });
    execFileSync('mkfifo', [project.path('d/pipe')]);
    const links = { near: 'key', loop: '.', up: '../shared', whole: project.path('shared'), all: '/' };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, project.path(`d/${name}`));
    const { files, said } = copy(project, 'd');
    assert.deepEqual(files, {
      'd/caf${byte.E9}': { lines: [] },
      'd/empty': { folder: true },
      'd/key': { lines: [], mode: '600' },
      'd/loop': { link: '.' },
      'd/near': { link: 'key' },
      'd/ssh': { folder: true, mode: '700' },
      'd/ssh/id': { lines: [] },
      'd/up': { link: '../shared' },
      'd/whole': { link: '${retake.root}/shared' },
      shared: { from: 'shared' },
    });
    assert.match(said, /"d\/all" is left out[^]*leaves out pipes, sockets and devices: d\/pipe\./);
  });

  it('has placeholders for secrets in names and targets', () => {
    const project = TestProject.create({ 'd/made-up-value.txt': '' });
    symlinkSync('made-up-value.txt', project.path('d/l'));
    assert.deepEqual(copy(project, 'd', { KEY: 'made-up-value' }).files, {
      'd/l': { link: '${secret.KEY}.txt' },
      'd/${secret.KEY}.txt': { lines: [] },
    });
  });

  describe('leaves out what git ignores', () => {
    let project: TestProject;
    before(function () {
      needsProgram(this, 'git', '--version');
      const folder = (name: string) =>
        Object.fromEntries(['kept', 'a.personal', 'a.local', '.env'].map((file) => [`${name}/${file}`, '']));
      project = TestProject.create({
        personal: '*.personal\n',
        'main/.gitignore': '.env\nbuilt/\n',
        ...folder('main/d'),
        ...folder('main/built/sub'),
        ...folder('main/outer/module'),
        'main/tracked/.env': '',
        'main/only/.env': '',
      });
      const git = (cwd: string, ...args: string[]) =>
        execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@a.test', ...args], {
          cwd: project.path(cwd),
          stdio: 'pipe',
        });
      git('main', 'init');
      git('main', 'config', 'core.excludesFile', project.path('personal'));
      git('main', 'add', '-f', '.gitignore', 'tracked');
      git('main', 'commit', '-m', 'first');
      git('main', 'worktree', 'add', '../linked');
      git('main/outer/module', 'init', '--separate-git-dir', project.path('module.git'));
      project.write({
        ...folder('linked/d'),
        'main/.git/info/exclude': '*.local\n',
        'module.git/info/exclude': 'a.*\n.env\n',
      });
    });

    const cases = {
      'by core.excludesFile': ['main/d', 'main/d/kept'],
      'in a linked work tree': ['linked/d', 'linked/d/kept'],
      'in a repository within the folder': ['main/outer', 'main/outer/module/kept'],
      'in an ignored folder that is named': ['main/built/sub', 'main/built/sub/kept'],
      'but not what it tracks': ['main/tracked', 'main/tracked/.env'],
      'though nothing else is there': ['main/only', 'main/only'],
    };
    for (const [title, [name = '', kept]] of Object.entries(cases))
      it(title, () => assert.deepEqual(copy(project, name).names, [kept]));

    it('and says so', () =>
      assert.match(
        copy(project, 'main/d').said,
        /leaves out what git ignores: main\/d\/\.env, main\/d\/a\.local, /,
      ));

    it('or says that git could not be asked', () => {
      const broken = TestProject.create({
        '.git': 'gitdir: gone\n',
        '.gitignore': '.env\n',
        'd/.env': '',
        'd/kept': '',
      });
      const { names, said } = copy(broken, 'd');
      assert.deepEqual(names, ['d/kept']);
      assert.match(said, /git could not be asked/);
    });
  });
});
