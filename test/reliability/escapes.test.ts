import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { checkCases, type Case } from '../support/cases';
import { resultFor, retakeJson } from '../support/cli';
import { event, shell, shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const LEAVES = /leaves the scratch folder/;
const content = { lines: ['written\n'] };

describe('paths in files and outputs', () => {
  const outside = TestProject.create({ kept: 'kept\n' });
  const linking = (target: string) => ['ln', '-s', target, 'link'];
  const refused = Object.entries({
    'an absolute path': outside.path('kept'),
    'a parent': '../kept',
    'a parent further in': 'a/../../kept',
    'a parent, as Windows spells it': 'a\\..\\..\\kept',
    'a drive': 'C:\\kept',
    'a path from the root of a drive': '\\kept',
  }).flatMap(([title, path]): [string, Case][] => [
    [`refuse ${title} in files`, [shellWith({ files: { [path]: content } }, 'true'), 'errored', LEAVES]],
    [`refuse ${title} in outputs`, [shellWith({ outputs: [path] }, 'true'), 'errored', LEAVES]],
    [
      `refuse ${title} in a file event`,
      [shell('true', event('file', { path, ...content })), 'errored', LEAVES],
    ],
  ]);

  checkCases(
    {
      ...Object.fromEntries(refused),
      'refuse the project': [
        shellWith({ files: { '${retake.root}/kept': content } }, 'true'),
        'errored',
        /Remove the placeholder/,
      ],
      'take a tilde and a variable as names': [
        shellWith(
          { files: { '~/a': content, '$HOME/a': content } },
          `cat './~/a' './$HOME/a'`,
          stdout('written\nwritten\n'),
        ),
        'passed',
      ],
      'match nothing above the folder through braces': [
        shellWith({ outputs: ['{..,a}/*', '@(..)/*'] }, 'echo a >../above'),
        'passed',
      ],
      'match nothing through a link to a folder': [
        shellWith(
          { outputs: ['link/*', '**'], setup: [linking(outside.root)] },
          'cat link/kept',
          stdout('kept\n'),
        ),
        'passed',
      ],
      'read no recorded file through a link': [
        shellWith(
          { setup: [linking(outside.path('kept'))] },
          'true',
          event('file', { path: 'link', lines: ['kept\n'] }),
        ),
        'diverged',
        /never written/,
      ],
      "are written before a setup of the config's can put a link in their way": [
        shellWith({ files: { 'early/kept': content } }, 'cat early/kept', stdout('written\n')),
        'passed',
      ],
    },
    { config: { setup: [['ln', '-s', outside.root, 'early']] } },
  );

  it('are held to the same in a config', async () => {
    const project = TestProject.create({
      'retake.jsonc': JSON.stringify({ files: { [outside.path('kept')]: content } }),
      'a.session.json': shell('true'),
    });
    assert.match(resultFor(await retakeJson(project, ['run']), 'a.session.json').reason, LEAVES);
  });

  it('have changed nothing outside, nor has the removal of a link to it', () =>
    assert.deepEqual([readdirSync(outside.root), outside.read('kept')], [['kept'], 'kept\n']));
});
