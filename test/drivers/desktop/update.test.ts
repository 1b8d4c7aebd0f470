import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { retake, retakeJson, verdicts } from '../../support/cli';
import { needsDesktop } from '../../support/desktop';
import { TestProject } from '../../support/project';
import { ADD, appProject, SIZE } from './app';

const FLOW = 'a.session.json';

async function record(project: TestProject, actions: object[], ...command: string[]) {
  project.write({ 'actions.json': JSON.stringify(actions) });
  const flags = ['--desktop', '--size', `${SIZE.width}x${SIZE.height}`, '--actions', 'actions.json'];
  return retake(project, ['record', FLOW, ...flags, ...command]);
}

/** The bytes of each file in the folder of screenshots. */
function picturesIn(project: TestProject): Record<string, string> {
  const names = readdirSync(project.path('a.screenshots'));
  return Object.fromEntries(
    names.map((name) => [name, readFileSync(project.path(`a.screenshots/${name}`), 'base64')]),
  );
}

describe('a recorded desktop flow', function () {
  this.timeout(300_000);
  let recorded: TestProject;
  const copy = () => {
    const project = TestProject.create();
    cpSync(recorded.root, project.root, { recursive: true });
    return project;
  };

  before(async function () {
    needsDesktop(this);
    recorded = appProject({ 'a.screenshots/notes.txt': 'mine' });
    const { status, stderr } = await record(recorded, [{ do: 'click', ...ADD }], '--', 'app');
    assert.equal(status, 0, stderr);
  });

  it('has one group for a label that is in all its screenshots, and passes once that is blessed', async () => {
    const project = copy().replace('app.tcl', '-text Notes', '-text Motes');
    const { groups, results } = await retakeJson(project, ['bless']);
    assert.deepEqual([groups.length, results[0]?.blessed], [1, true]);
    const [before, after] = [picturesIn(recorded), picturesIn(project)];
    assert.deepEqual(
      Object.keys(after).filter((name) => after[name] !== before[name]),
      ['1.png', '2.png'],
    );
    assert.equal(project.read(FLOW), recorded.read(FLOW));
    assert.deepEqual(verdicts(await retakeJson(project, ['run'])), { [FLOW]: 'passed' });
  });

  it('cannot be blessed with a dead button, though that still lights up', async () => {
    const project = copy().replace('app.tcl', '-command add', '');
    const [result] = (await retakeJson(project, ['bless'])).results;
    assert.deepEqual([result?.verdict, result?.blessed], ['diverged', false]);
    assert.match(result?.reason ?? '', /click window "Notes" at 40,75 no longer changes anything/);
    assert.deepEqual(picturesIn(project), picturesIn(recorded));
  });

  it('is recorded again with a dead button only on demand, and then loses only the unused picture', async () => {
    const project = copy().replace('app.tcl', '-command add', '');
    // Of two screenshots in a row, a recording keeps one.
    project.replace(FLOW, '"events": [', '"events": [{"kind": "screenshot", "data": {"file": "0.png"}},');
    cpSync(project.path('a.screenshots/1.png'), project.path('a.screenshots/0.png'));
    const before = picturesIn(project);
    const again = (...more: string[]) => retake(project, ['record', '--again', '--yes', ...more, FLOW]);
    const refused = await again();
    assert.match(refused.stdout + refused.stderr, /--allow-failure/);
    assert.deepEqual(picturesIn(project), before);
    assert.equal((await again('--allow-failure')).status, 0);
    // The flow now ends with the picture that it starts with.
    assert.deepEqual(picturesIn(project), { ...picturesIn(recorded), '2.png': before['1.png'] });
  });

  it('is not overwritten by a new recording, if only its pictures are left', async () => {
    const project = copy();
    renameSync(project.path(FLOW), project.path('b.session.json'));
    const { status, stderr } = await record(project, [{ do: 'click', ...ADD }], '--', 'app');
    assert.equal(status, 2);
    assert.match(stderr, /a\.screenshots has pictures already/);
    assert.deepEqual(picturesIn(project), picturesIn(recorded));
  });
});

describe('the recording of a desktop flow', function () {
  this.timeout(300_000);
  before(function () {
    needsDesktop(this);
  });

  it('is refused if a button only lit up', async () => {
    const project = appProject();
    const { stderr } = await record(project, [{ do: 'click', ...ADD }], '--', 'app', 'proc add {} {}');
    assert.match(stderr, /the recording is empty/);
    assert.deepEqual(
      readdirSync(project.root).filter((name) => name.startsWith('a.')),
      [],
    );
  });

  it('passes and is blessed though a caret blinks', async () => {
    const project = appProject();
    const script = '.field configure -insertontime 100 -insertofftime 100; focus -force .field';
    const { stderr } = await record(project, [{ do: 'click', ...ADD }], '--verify', '--', 'app', script);
    assert.match(stderr, /The replay passed/);
    project.replace('app.tcl', 'blue', 'green');
    const [result] = (await retakeJson(project, ['bless'])).results;
    assert.deepEqual([result?.verdict, result?.blessed], ['changed', true]);
  });

  it('holds for xcalc, and notices another sum', async () => {
    const project = TestProject.create();
    const { stderr } = await record(
      project,
      [{ do: 'type', value: '12*12=' }],
      '--allow-empty',
      '--verify',
      '--',
      'xcalc',
    );
    assert.match(stderr, /The replay passed/);
    project.replace(FLOW, '12*12=', '12*13=');
    const [result] = (await retakeJson(project, ['run'])).results;
    assert.match(result?.reason ?? '', /^\d+ pixels of screenshot 2 changed$/);
  });
});
