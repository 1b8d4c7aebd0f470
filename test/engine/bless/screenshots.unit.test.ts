import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { changesOf } from '../../../src/compare/groups';
import { judge } from '../../../src/compare/judge';
import { undoRewrites } from '../../../src/engine/bless/bless';
import { blessFixture } from '../../../src/engine/bless/edit';
import { selectFrom } from '../../../src/engine/bless/selection';
import { projectsIn } from '../../../src/engine/targets';
import { WatchScope } from '../../../src/engine/watch/scope';
import { fixtureWriter, rewriteTo } from '../../../src/engine/write';
import { readFixture } from '../../../src/formats/formats';
import { runWith } from '../../../src/model/run';
import { rulesOf } from '../../compare/runs';
import { plainPicture, screenshot } from '../../support/desktop';
import { fixtureText } from '../../support/fixtures';
import { TestProject } from '../../support/project';

const FLOW = 'a.session.json';
const FILES = [1, 2, 3].map((number) => `a.screenshots/${number}.png`);
const [WHITE, LABEL, ICON] = [
  [255, 255, 255],
  { x: 0, y: 0, width: 9, height: 9 },
  { x: 50, y: 50, width: 20, height: 5 },
];
const RECORDED = [plainPicture(WHITE), plainPicture(WHITE, ICON), plainPicture(WHITE)];
/** The first two gain a label, and the third an icon. */
const REPLAYED = [plainPicture(WHITE, LABEL), plainPicture(WHITE, LABEL, ICON), plainPicture(WHITE, ICON)];

function newProject(): TestProject {
  const text = fixtureText(
    { format: 2, args: ['app'], desktop: {} },
    screenshot(1),
    screenshot(2),
    screenshot(3),
  );
  const pictures = RECORDED.map((png, index): [string, Buffer] => [FILES[index] ?? '', png]);
  return TestProject.create({ [FLOW]: text, ...Object.fromEntries(pictures) });
}

/** Blesses all, or the group of the first screenshot, or only that one. Returns what undoes it. */
async function bless(project: TestProject, scope: 'all' | 'group' | 'hunk') {
  const { read } = projectsIn(project.root);
  const fixture = readFixture(read(project.path(FLOW)));
  assert.ok(fixture.ok);
  const [run, rules] = [[runWith({ screenshots: REPLAYED.map((png) => ({ png })) })], rulesOf()];
  const [[first, { id }] = assert.fail()] = changesOf(judge(fixture.value, run, rules));
  const selection = { groups: [id], only: scope === 'hunk' ? first : undefined };
  const blessing = blessFixture(
    fixture.value,
    scope === 'all' ? run : selectFrom(fixture.value, run, rules, selection),
    rules,
  );
  assert.equal(blessing.kind, 'edited');
  const rewrite = rewriteTo(fixture.value.source, blessing.source);
  assert.deepEqual(await fixtureWriter()(rewrite), { kind: 'written' });
  return async () => (await undoRewrites([rewrite], read)).get(project.path(FLOW))?.kind;
}

const picturesIn = (project: TestProject) =>
  FILES.map((file) => (existsSync(project.path(file)) ? readFileSync(project.path(file)) : undefined));

describe('the bless of screenshots', () => {
  for (const [scope, count] of [
    ['all', 3],
    ['group', 2],
    ['hunk', 1],
  ] as const)
    it(`writes ${count} of 3 for "${scope}", and is undone`, async () => {
      const project = newProject();
      const undo = await bless(project, scope);
      assert.deepEqual(picturesIn(project), [...REPLAYED.slice(0, count), ...RECORDED.slice(count)]);
      assert.equal(await undo(), 'written');
      assert.deepEqual(picturesIn(project), RECORDED);
    });

  it('replaces a broken picture and makes a missing one, and is undone', async () => {
    const project = newProject().write({ 'a.screenshots/1.png': 'broken' });
    rmSync(project.path('a.screenshots/3.png'));
    const before = picturesIn(project);
    const undo = await bless(project, 'all');
    assert.deepEqual(picturesIn(project), REPLAYED);
    assert.equal(await undo(), 'written');
    assert.deepEqual(picturesIn(project), before);
  });

  it('is not undone over a picture that has been replaced since', async () => {
    const project = newProject();
    const undo = await bless(project, 'all');
    const before = picturesIn(project.write({ 'a.screenshots/3.png': 'mine' }));
    assert.equal(await undo(), 'refused');
    assert.deepEqual(picturesIn(project), before);
  });

  it('has a watch replay the flow of a picture, and no other', () => {
    const project = newProject().write({ 'b.session.json': fixtureText({ args: ['ls'] }) });
    const fixtures = [project.path(FLOW), project.path('b.session.json')];
    const scope = new WatchScope(fixtures, { fixtures, projects: projectsIn(project.root) });
    assert.ok(scope.folders.has(project.path('a.screenshots')));
    assert.deepEqual(scope.effectOf(project.path('a.screenshots/2.png'))?.fixtures, [project.path(FLOW)]);
  });
});
