import assert from 'node:assert/strict';
import * as vscode from 'vscode';
import type { Shown } from '../../src/extension/runs';
import type { Files } from '../support/project';
import {
  childrenOf,
  closeEditors,
  command,
  eventually,
  itemAt,
  open,
  projectWith,
  retake,
  treeText,
  type,
  watching,
} from './harness';
import { tokensOf } from './tokens';

const STORY = '  $ echo milk > list\n  $ cat list\n  eggs\n  $ echo "$(echo done)"\n  done\n';

async function suiteWith(files: Files, name: string) {
  const project = await projectWith({ 'retake.jsonc': '{"fixtures": ["*.t"]}', ...files });
  return { project, item: await eventually(() => itemAt(project.path(name))) };
}

describe('a fixture of several steps', () => {
  afterEach(closeEditors);

  it('expands into its steps, and runs whole when one of them is run', async () => {
    const { project, item } = await suiteWith({ 'story.t': STORY }, 'story.t');
    await eventually(async () =>
      assert.equal(
        await treeText(item.parent?.children),
        'story.t: 3 steps\n  echo milk > list\n  cat list\n  echo "\\$(echo done)"\n',
      ),
    );
    const [first, second] = childrenOf(item.children);
    assert.ok(first && second);
    const profile = retake().runs.profile();
    let events: Shown[] = [];
    await watching(async (shown) => {
      events = shown;
      const request = new vscode.TestRunRequest([second], [first], profile);
      await profile.runHandler(request, new vscode.CancellationTokenSource().token);
    });
    assert.deepEqual(
      events.flatMap((each) =>
        each.kind === 'step'
          ? [
              [
                each.item.range?.start.line,
                each.outcome.verdict,
                ...each.messages.map(({ actualOutput }) => actualOutput),
              ],
            ]
          : [],
      ),
      [
        [0, 'passed'],
        [1, 'changed', 'milk'],
        [3, 'passed'],
      ],
    );

    assert.deepEqual(await command('retake.bless', second), ['story.t passed']);
    assert.equal(project.read('story.t'), STORY.replace('eggs', 'milk'));
  });

  it('gets a row for a step that is typed, and keeps the rows of the others', async () => {
    const { project, item } = await suiteWith({ 'story.t': STORY }, 'story.t');
    const editor = await open(project.path('story.t'));
    await eventually(() => assert.equal(item.children.size, 3));
    const before = childrenOf(item.children);
    await type(editor, '  $ cat', '  $ true\n  $ cat');
    await eventually(() => assert.equal(item.children.size, 4));
    assert.deepEqual(
      childrenOf(item.children).map((step) => [before.indexOf(step), step.range?.start.line]),
      [
        [0, 0],
        [-1, 1],
        [1, 2],
        [2, 4],
      ],
    );
  });

  it("is cram to the editor, while a Perl test beside it stays Perl's", async () => {
    const { project } = await suiteWith({ 'story.t': STORY, 'perl.t': 'use strict;\n' }, 'story.t');
    const perl = await open(project.path('perl.t'));
    const { document } = await open(project.path('story.t'));
    await eventually(() => assert.equal(document.languageId, 'retake-cram'));
    assert.equal(perl.document.languageId, 'perl');
  });

  it('is coloured by the grammar for cram', async () => {
    const lines = [
      'A $ story',
      '  $ cat "a" |',
      '  > sort',
      '    $ deeper',
      '  a* (glob)',
      '  b (no-eol)',
      '  [1]',
      '  $ true',
      'End',
    ];
    assert.deepEqual(await tokensOf('retake-cram', lines), [
      'A $ story: comment.line.prose.cram',
      '$: keyword.control.prompt.cram',
      'cat: entity.name.function.command.cram',
      '"a": string.quoted.cram',
      '|: keyword.operator.cram',
      '>: keyword.control.prompt.cram',
      'sort: entity.name.function.command.cram',
      '$ deeper: meta.output.cram',
      'a*: string.regexp.cram',
      '(glob): storage.modifier.cram',
      'b: meta.output.cram',
      '(no-eol): storage.modifier.cram',
      '[1]: constant.numeric.status.cram',
      '$: keyword.control.prompt.cram',
      'true: entity.name.function.command.cram',
      'End: comment.line.prose.cram',
    ]);
  });
});
