import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { lstatSync, symlinkSync } from 'node:fs';
import { retake } from '../support/cli';
import { shell, stdout } from '../support/fixtures';
import { needsProgram } from '../support/needs';
import { TestProject } from '../support/project';

function fixtures(word: string): Record<string, string> {
  const plain = shell('echo new', stdout(`${word}\n`));
  const lines = (first: string) => `${first}\n1\n${word}\n2\n3\n4\n5\n6\n7\n8\n9\n${word}\n`;
  return {
    'sub/plain.session.json': plain,
    'sub/windows.session.json': `\ufeff${plain.replaceAll('\n', '\r\n')}`,
    'sub/one-line.session.json': `\ufeff${JSON.stringify(JSON.parse(plain))}`,
    'sub/a space.session.json': plain,
    'sub/"quoted" \\ é\t.session.json': plain,
    'sub/hunks.session.json': shell(
      "printf '%s\\n' 0 extra 1 new 2 3 4 5 6 7 8 9 new",
      stdout(lines(word === 'new' ? '0\nextra' : '0')),
    ),
    'sub/real.json': plain,
    'outside/real.json': plain,
  };
}

function git(project: TestProject, cwd: string, args: string[], input?: string): void {
  execFileSync('git', args, { cwd: project.path(cwd), input, stdio: 'pipe' });
}

function assertHolds(project: TestProject, word: string, under = ''): void {
  for (const [name, text] of Object.entries(fixtures(word)))
    if (name.startsWith(under)) assert.equal(project.read(name), text, name);
}

describe('retake bless --dry-run', () => {
  before(function () {
    needsProgram(this, 'git', '--version');
  });

  for (const [title, isRepository, cwd] of [
    ['at the top of a repository', true, '.'],
    ['in a subfolder of one', true, 'sub'],
    ['outside any', false, 'sub'],
  ] as const) {
    it(`writes nothing, and prints a patch that git applies ${title}`, async () => {
      const project = TestProject.create(fixtures('old'));
      for (const link of ['link', 'twin']) symlinkSync('real.json', project.path(`sub/${link}.session.json`));
      if (isRepository) git(project, '.', ['init']);
      const call = await retake(project, ['bless', '--dry-run'], { cwd, env: { FORCE_COLOR: '1' } });
      assert.equal(call.status, 0, call.stderr);
      assert.match(call.stdout, /^(?:(?:diff --git |@@ |[-+ \\])[^\n]*\n)+$/);
      assertHolds(project, 'old');
      git(project, cwd, ['apply'], call.stdout);
      assertHolds(project, 'new', 'sub/');
      assert.ok(lstatSync(project.path('sub/link.session.json')).isSymbolicLink());
    });
  }

  it('says where to apply a patch that leaves the current folder', async () => {
    const project = TestProject.create(fixtures('old'));
    symlinkSync('../outside/real.json', project.path('sub/link.session.json'));
    const call = await retake(project, ['bless', '--dry-run', 'link.session.json'], { cwd: 'sub' });
    assert.match(call.stderr, /Use: git -C \.\. apply/);
    git(project, 'sub', ['-C', '..', 'apply'], call.stdout);
    assertHolds(project, 'new', 'outside/');
  });

  it('puts the patch of one group in the JSON document', async () => {
    const fixture = (label: string) => shell('echo Total: 1; echo; echo b', stdout(`${label}: 1\n\na\n`));
    const project = TestProject.create({ 'a.session.json': fixture('Amount') });
    const call = await retake(project, ['bless', '--dry-run', '--json', '--group', '9beb055c86']);
    const { patch, results } = JSON.parse(call.stdout) as { patch: string; results: { blessed: boolean }[] };
    assert.deepEqual([results[0]?.blessed, project.read('a.session.json')], [false, fixture('Amount')]);
    git(project, '.', ['apply'], patch);
    assert.equal(project.read('a.session.json'), fixture('Total'));
  });

  it('keeps refusals and faults off stdout', async () => {
    const refused = await retake(TestProject.create({ 'a.session.json': shell('false') }), [
      'bless',
      '--dry-run',
    ]);
    assert.deepEqual([refused.status, refused.stdout], [1, '']);
    assert.match(refused.stderr, /Not blessed/);
    const faulty = await retake(TestProject.create({ 'retake.jsonc': '{' }), ['bless', '--dry-run']);
    assert.deepEqual([faulty.status, faulty.stdout], [2, '']);
  });
});
