import assert from 'node:assert/strict';
import { resultFor, retake, retakeJson, stepVerdicts } from '../support/cli';
import { cramFile, event, fixtureText, markdownFile, stdin, stdout } from '../support/fixtures';
import { TestProject, type Files } from '../support/project';

const NOTES = `#!/bin/sh
case $1 in
add) echo "$2" >"n$$"; echo "Added id=n$$" ;;
show) id=\${2:-$(cat)}; text=$(cat "$id") && echo "id=$id is $text" ;;
esac
`;

function projectWith(files: Files): TestProject {
  const config = { fixtures: ['a.*'], path: ['.'], masks: [{ pattern: '(?<=id=)\\S+', numbered: true }] };
  return TestProject.create({ notes: NOTES, 'retake.jsonc': JSON.stringify(config), ...files });
}

const notes = (...args: string[]) => event('run', { args: ['notes', ...args] });
const ADD_TWO = ['$ notes add milk', 'Added id=n1', '$ notes add eggs', 'Added id=n10'];
const SESSION = [...ADD_TWO, '$ notes show n10', 'id=n10 is eggs', '$ echo n1 | notes show', 'id=n1 is milk'];
const FILES = {
  'a.json': fixtureText(
    { format: 2, args: ['notes', 'add', 'milk'], stdin_closed: true },
    stdout('Added id=n1\n'),
    notes('add', 'eggs'),
    stdout('Added id=n10\n'),
    notes('show', 'n10'),
    stdout('id=n10 is eggs\n'),
    event('run', { args: ['notes', 'show'], stdin_closed: true }),
    stdin('n1\n'),
    stdout('id=n1 is milk\n'),
  ),
  'a.md': markdownFile(...SESSION),
  'a.t': cramFile(...SESSION),
};
const NAMES = Object.keys(FILES);

async function assertAllPass(project: TestProject): Promise<void> {
  const { results } = await retakeJson(project, ['run']);
  assert.deepEqual(
    results.map(({ fixture, verdict, reason, diff }) => `${fixture} ${verdict}${reason}${diff}`),
    NAMES.map((name) => `${name} passed`),
  );
}

describe('a value that a numbered mask learnt', () => {
  it('stands in the arguments and input of later steps', () => assertAllPass(projectWith(FILES)));

  it('fails where a later step prints another', async () => {
    const project = projectWith(FILES).replace('notes', 'echo "id=$id', 'echo "id=n1');
    assert.deepEqual(
      Object.values(stepVerdicts(await retakeJson(project, ['run']))).map((each) => each.split(':')[0]),
      ['changed', 'changed', 'changed'],
    );
  });

  for (const command of [['bless'], ['record', '--again', '-y', '.']]) {
    it(`keeps its recorded spelling through ${command.slice(0, 2).join(' ')}`, async () => {
      const project = projectWith(FILES).replace('notes', 'Added', 'Made').replace('notes', ' is ', ' has ');
      assert.equal((await retake(project, command)).status, 0);
      for (const name of NAMES) {
        assert.deepEqual(project.read(name).match(/(?:\w+ )?id=\w+(?: \w+)?/g), [
          'Made id=n1',
          'Made id=n10',
          'id=n10 has',
          'id=n1 has',
        ]);
      }
      await assertAllPass(project);
    });
  }

  it('can be given to a step that is appended', async () => {
    const project = projectWith(FILES);
    for (const name of NAMES) {
      await retake(project, ['record', name, '--append', '--', 'notes', 'show', 'n1']);
      assert.equal(project.read(name).match(/id=n1 is milk/g)?.length, 2, name);
    }
    await assertAllPass(project);
  });

  it('is not given to a shell that would read it as more than text', async () => {
    const project = projectWith({ 'a.t': cramFile('$ echo "id=a;b"', 'id=n1', '$ echo n1', 'a') });
    const { verdict, reason } = resultFor(await retakeJson(project, ['run']), 'a.t');
    assert.equal(verdict, 'errored');
    assert.match(reason, /^a\.t:3: a numbered mask stands for "a;b" here/);
  });
});
