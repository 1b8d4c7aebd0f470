import assert from 'node:assert/strict';
import { renameSync, rmSync } from 'node:fs';
import * as vscode from 'vscode';
import { shell, stdout } from '../support/fixtures';
import {
  childrenOf,
  eventually,
  extension,
  itemAt,
  open,
  retake,
  rootNamed,
  startRun,
  treeText,
  verdictsOf,
  watching,
} from './harness';

/* The folders are laid out in host.test.ts: "repo", "repo/pkg" and "other". */

async function otherShows(expected: string): Promise<void> {
  await eventually(async () =>
    assert.equal(await treeText((await itemAt(rootNamed('other').root)).children), expected),
  );
}

describe('the test tree', () => {
  before('activates by itself', () => eventually(() => assert.ok(extension().isActive)));

  it('creates no children until a folder is expanded', () => {
    const tops = childrenOf(retake().controller.items);
    assert.deepEqual(
      tops.map(({ label, children }) => [label, children.size]),
      [
        ['other', 0],
        ['repo', 0],
      ],
    );
  });

  it('gives an opened fixture an item with a range, for the gutter', async () => {
    const file = rootNamed('repo').path('a/help.session.json');
    await open(file);
    const folder = childrenOf(retake().controller.items)[1]?.children.get(rootNamed('repo').path('a'));
    assert.equal(folder?.children.get(file)?.range?.start.line, 0);
  });

  it('shows every root once, each fixture with its command line', async () => {
    const expected = [
      'other',
      "  first: sh -c 'echo 1'",
      'repo',
      '  a',
      "    help: sh -c 'echo a'",
      '  b/deep/er',
      "    help: sh -c 'echo b'",
      '  pkg',
      '    who: who-am-i',
      '',
    ].join('\n');
    await eventually(async () => assert.equal(await treeText(), expected));
  });

  it('runs a fixture of nested roots once, under its nearest config', async () => {
    const { results } = await watching(() => vscode.commands.executeCommand('testing.runAll'));
    assert.deepEqual(verdictsOf(results), ['first passed', 'help passed', 'help passed', 'who passed']);
  });

  it('applies exclusions after inclusions, to whole folders too', async () => {
    const repo = rootNamed('repo');
    const { results } = await watching(() =>
      startRun([repo.root, repo.path('pkg')], [repo.path('b/deep/er'), repo.path('pkg/who.session.json')]),
    );
    assert.deepEqual(
      results.map(({ item }) => item.id),
      [repo.path('a/help.session.json')],
    );
  });

  it('follows creates, edits, renames and deletes, and keeps the other items', async () => {
    const other = rootNamed('other');
    const first = await itemAt(other.path('first.session.json'));
    const firstLine = "first: sh -c 'echo 1'\n";

    other.write({ 'sub/second.session.json': shell('echo 2', stdout('2\n')) });
    await otherShows(`sub\n  second: sh -c 'echo 2'\n${firstLine}`);
    other.write({ 'sub/second.session.json': shell('echo two') });
    await otherShows(`sub\n  second: sh -c 'echo two'\n${firstLine}`);
    renameSync(other.path('sub'), other.path('moved'));
    await otherShows(`moved\n  second: sh -c 'echo two'\n${firstLine}`);
    rmSync(other.path('moved'), { recursive: true });
    await otherShows(firstLine);
    assert.equal(await itemAt(other.path('first.session.json')), first);
  });

  it('runs all that a search would find, though no file event told of it', async () => {
    // host.test.ts has the editor's watcher leave this folder out.
    const other = rootNamed('other').write({ 'unheard/lost.session.json': shell('true') });
    const { results } = await watching(() => vscode.commands.executeCommand('testing.runAll'));
    assert.ok(verdictsOf(results).includes('lost passed'));
    rmSync(other.path('unheard'), { recursive: true });
  });

  it('follows the config', async () => {
    const other = rootNamed('other').write({
      'x.take': shell('echo x'),
      'retake.jsonc': '{"fixtures": ["*.take"]}',
    });
    await otherShows("x.take: sh -c 'echo x'\n");
    rmSync(other.path('retake.jsonc'));
    await otherShows("first: sh -c 'echo 1'\n");
  });
});
