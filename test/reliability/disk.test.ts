import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readdirSync } from 'node:fs';
import { CLI } from '../support/cli';
import { event, shell, shellWith, stdout } from '../support/fixtures';
import { skipIfMissing } from '../support/needs';
import { TestProject } from '../support/project';

const OLD = shell('echo new', stdout('old\n'));
const NEW = shell('echo new', stdout('new\n'));

/** Runs a script in namespaces of its own, where `retake` is the built command. Its mounts end with it. */
function unshared(flags: string, project: TestProject, script: string) {
  const prelude = 'node=$0 cli=$1; retake() { "$node" "$cli" "$@" 2>&1; echo "status $?"; }; ';
  const args = [...flags.split(' '), 'sh', '-c', prelude + script, process.execPath, CLI];
  return spawnSync('unshare', args, { cwd: project.root, encoding: 'utf8' });
}

function needsNamespaces(context: Mocha.Context, flags: string, script: string): void {
  // Elsewhere they cannot be installed, so CI must not ask for them.
  if (process.platform !== 'linux') context.skip();
  const works = unshared(flags, TestProject.create(), script).status === 0;
  skipIfMissing(context, works ? undefined : `"unshare ${flags}" is not allowed`);
}

describe('a full disk', () => {
  const MOUNT = 'mkdir small && mount -t tmpfs -o size=64k tmpfs small || exit';
  const FILL = 'head -c 1000000 /dev/zero >small/filler 2>/dev/null';
  before(function () {
    needsNamespaces(this, '-rm', MOUNT);
  });

  for (const command of ['bless', 'record --again --yes']) {
    it(`is named by "${command}", which leaves the fixture whole and works once there is room`, () => {
      const project = TestProject.create({ 'a.session.json': OLD });
      const script = `${MOUNT}; cp a.session.json small; ${FILL}
        retake ${command} small >refused; cp -r small full
        rm small/filler; retake ${command} small >written; cp -r small roomy`;
      unshared('-rm', project, script);
      assert.match(project.read('refused'), /cannot write the file: the disk is full[^]*status 2\n$/);
      assert.deepEqual(readdirSync(project.path('full')).sort(), ['a.session.json', 'filler']);
      assert.equal(project.read('full/a.session.json'), OLD);
      assert.match(project.read('written'), /status 0\n$/);
      assert.match(project.read('roomy/a.session.json'), /"new\\n"/);
    });
  }

  it('leaves no part of a new recording', () => {
    const project = TestProject.create();
    const script = `${MOUNT}; ${FILL}; retake record small/a.session.json -- echo new; ls -A small`;
    assert.match(unshared('-rm', project, script).stdout, /the disk is full[^]*status 2\nfiller\n$/);
  });

  it('under the scratch folders errors a fixture whose input does not fit, and no other', () => {
    const files = { big: { lines: ['x'.repeat(100_000)] } };
    const big = shellWith({ files }, 'wc -c <big', stdout('100000\n'));
    const project = TestProject.create({ 'a.session.json': big, 'b.session.json': OLD });
    const script = `${MOUNT}; TMPDIR=$PWD/small retake bless --jobs 1; ls -A small`;
    assert.match(unshared('-rm', project, script).stdout, /"big": the disk is full[^]*status 2\n$/);
    assert.deepEqual([project.read('a.session.json'), project.read('b.session.json')], [big, NEW]);
  });
});

describe('what is read-only', () => {
  /* Under another name even root has no more rights than a file's owner. */
  const AS_USER = '--user --map-user=1000 --map-group=1000';
  before(function () {
    needsNamespaces(this, AS_USER, 'true');
  });

  it('is named and left as it was, be it a fixture or its folder, and the rest is blessed', () => {
    const names = ['file.session.json', 'folder/a.session.json', 'free.session.json'];
    const project = TestProject.create(Object.fromEntries(names.map((name) => [name, OLD])));
    chmodSync(project.path('file.session.json'), 0o444);
    const report = unshared(AS_USER, project, 'chmod a-w folder; retake bless; chmod u+w folder').stdout;
    assert.match(report, /file\.session\.json:.*\n.*cannot write the file: permission denied/);
    assert.match(report, /folder\/a\.session\.json:.*\n.*cannot write the file: permission denied/);
    assert.match(report, /status 2\n$/);
    assert.deepEqual(
      names.map((name) => project.read(name)),
      [OLD, OLD, NEW],
    );
    assert.deepEqual(readdirSync(project.root, { recursive: true }).sort(), [...names, 'folder'].sort());
  });

  it('compares an output file that the program has made unreadable', () => {
    const writing = (text: string) =>
      shell(`echo ${text} >out; chmod 0 out`, event('file', { path: 'out', lines: ['a\n'] }));
    const project = TestProject.create({ 'a.session.json': writing('a'), 'b.session.json': writing('b') });
    assert.match(
      unshared(AS_USER, project, 'retake run').stdout,
      /-a\n *\+b\n[^]*1 passed, 1 changed[^]*status 1\n$/,
    );
  });
});
