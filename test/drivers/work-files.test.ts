import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { checkCases } from '../support/cases';
import { retakeJson, verdicts } from '../support/cli';
import { event, shell, shellWith, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';

const file = (path: string, ...lines: string[]) => event('file', { path, lines });

describe('the scratch folder', () => {
  describe('files and setup', () => {
    const sh = (script: string) => ['sh', '-c', script];
    checkCases(
      {
        'writes lines, in folders': [
          shellWith({ files: { 'a/b': { lines: ['1\n', '2'] } } }, 'cat a/b', stdout('1\n2')),
          'passed',
        ],
        'writes base64': [
          shellWith({ files: { a: { base64: '/wA=' } } }, 'cat a', event('stdout', { base64: '/wA=' })),
          'passed',
        ],
        'copies a project file or folder': [
          shellWith(
            { files: { a: { from: '${retake.root}/data/x' }, b: { from: 'data' } } },
            'cat a b/deep/y',
            stdout('x\ny\n'),
          ),
          'passed',
        ],
        'sets a mode': [
          shellWith(
            { files: { a: { lines: [], mode: '750' } } },
            'ls -l a | cut -c1-10',
            stdout('-rwxr-x---\n'),
          ),
          'passed',
        ],
        "lets a fixture replace the config's read-only file": [
          shellWith({ files: { shared: { from: 'data/x' } } }, 'cat shared', stdout('x\n')),
          'passed',
        ],
        'names a missing source': [
          shellWith({ files: { a: { from: 'gone' } } }, 'true'),
          'errored',
          /cannot copy "gone".*does not exist/,
        ],
        'names a file that is in the way': [
          shellWith({ files: { 'shared/a': { lines: [] } } }, 'true'),
          'errored',
          /cannot write "shared\/a": a file is in the way/,
        ],
        'refuses a path out of the folder': [
          shellWith({ files: { '../a': { lines: [] } } }, 'true'),
          'errored',
          /leaves the scratch folder/,
        ],
        "runs the config's setup, then the fixture's, and ignores their output": [
          shellWith({ setup: [sh('echo fixture | tee -a log')] }, 'cat log', stdout('config\nfixture\n')),
          'passed',
        ],
        'errors on a failed setup, with its output': [
          shellWith({ setup: [sh('echo no database >&2; exit 3')] }, 'true'),
          'errored',
          /exited 3\. It must succeed\.\n {2}no database/,
        ],
      },
      {
        config: { files: { shared: { lines: ['config\n'], mode: '444' } }, setup: [sh('cat shared >log')] },
        files: { 'data/x': 'x\n', 'data/deep/y': 'y\n' },
      },
    );

    it('never lets a replay alter the original of a copy', async () => {
      const project = TestProject.create({
        original: 'kept',
        'data/plain': 'kept',
        'a.session.json': shellWith({ files: { d: { from: 'data' } } }, 'echo >d/link && echo >d/plain'),
      });
      symlinkSync(project.path('original'), project.path('data/link'));
      assert.equal((await retakeJson(project, ['run'])).status, 0);
      assert.deepEqual([project.read('original'), project.read('data/plain')], ['kept', 'kept']);
    });

    it('is fresh for each replay, and so is the folder above it', async () => {
      const fixture = shell('test ! -e a && test ! -e ../a && test ! -e ~/a && touch a ../a ~/a');
      const project = TestProject.create({ 'a.session.json': fixture, 'b.session.json': fixture });
      const report = await retakeJson(project, ['run', '--jobs', '1']);
      assert.deepEqual(Object.values(verdicts(report)), ['passed', 'passed']);
    });
  });

  describe('output files', () => {
    const outputs = ['out/*.txt'];
    const write = 'mkdir out; echo a >out/a.txt; echo b >out/b.log';
    checkCases({
      'pass when equal': [shellWith({ outputs }, write, file('out/a.txt', 'a\n')), 'passed'],
      'are text': [
        shellWith({ outputs }, write, file('out/a.txt', 'z\n')),
        'changed',
        /file out\/a\.txt[^]*-z\n\+a/,
      ],
      'diverge when one is new': [
        shellWith({ outputs }, write),
        'diverged',
        /now writes the file "out\/a\.txt"/,
      ],
      'diverge when one is gone': [
        shellWith({ outputs }, 'true', file('out/a.txt')),
        'diverged',
        /never written/,
      ],
      'are compared when recorded, though no pattern matches': [
        shell(write, file('out/b.log', 'z\n')),
        'changed',
      ],
      'can be left out by a negated pattern': [
        shellWith({ outputs: ['out/*', '!out/*.log'] }, `${write}; touch other`, file('out/a.txt', 'a\n')),
        'passed',
      ],
      'can be named by their folder': [
        shellWith({ outputs: ['out'] }, write, file('out/a.txt', 'a\n')),
        'diverged',
        /out\/b\.log/,
      ],
      'do not include HOME and TMPDIR': [shellWith({ outputs: ['**'] }, 'touch ~/a "$TMPDIR/a"'), 'passed'],
    });
  });

  describe('as the working folder', () => {
    const pwd = (folder: string) => shell('pwd -P', stdout(`${folder}\n`));
    checkCases({
      'is the default': [pwd('${retake.work}'), 'passed'],
      'has a fixed name': [shell('basename "$PWD"', stdout('work\n')), 'passed'],
    });

    it('gives way to "cwd"', async () => {
      const project = TestProject.create({
        'inner/retake.jsonc': '{"cwd": "${retake.work}/a/b"}',
        'inner/a.session.json': pwd('${retake.work}/a/b'),
        'relative/retake.jsonc': '{"cwd": "sub"}',
        'relative/sub/a.session.json': pwd('${retake.root}/sub'),
        'wrong/retake.jsonc': '{\n"cwd": "gone"}',
        'wrong/a.session.json': shell('true'),
      });
      const report = await retakeJson(project, ['run']);
      assert.deepEqual(Object.values(verdicts(report)), ['passed', 'passed', 'errored']);
      assert.deepEqual(report.results[2]?.location, { file: 'wrong/retake.jsonc', line: 2 });
    });
  });
});
