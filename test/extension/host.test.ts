import path from 'node:path';
import { runInExtensionHost } from '../editor/host';
import { fixtureText, shell, stdout } from '../support/fixtures';
import { TestProject } from '../support/project';
import { tinyDebugger } from './tiny-debugger';

/** Drawing them takes longer than all else that the tests of debugging do. */
const WITHOUT_DEBUG_VIEWS = {
  'debug.openDebug': 'neverOpen',
  'debug.internalConsoleOptions': 'neverOpen',
  'debug.focusEditorOnBreak': false,
  'debug.toolBarLocation': 'hidden',
  'debug.javascript.enableNetworkView': false,
  'testing.automaticallyOpenTestResults': 'neverOpen',
};

const suite = (name: string) => path.join(__dirname, `${name}.suite.ts`);

describe('in the extension host', function () {
  // The first test may have to install the editor.
  this.timeout(600_000);

  it('keeps the test tree', () => {
    const project = TestProject.create({
      'repo/retake.jsonc': '{"programs": {"who-am-i": ["echo", "repo"]}}',
      'repo/a/help.session.json': shell('echo a', stdout('a\n')),
      'repo/b/deep/er/help.session.json': shell('echo b', stdout('b\n')),
      'repo/pkg/retake.jsonc': '{"programs": {"who-am-i": ["echo", "pkg"]}}',
      'repo/pkg/who.session.json': fixtureText({ args: ['/usr/local/bin/who-am-i'] }, stdout('pkg\n')),
      'other/first.session.json': shell('echo 1', stdout('1\n')),
    });
    const folders = ['repo', 'repo/pkg', 'other'].map((name) => project.path(name));
    return runInExtensionHost({
      suite: suite('tree'),
      folders,
      settings: { 'files.watcherExclude': { '**/unheard/**': true } },
    });
  });

  it('shows results and blesses', () => {
    const project = TestProject.create({ 'first.session.json': shell('true') });
    return runInExtensionHost({
      suite: suite('work'),
      folders: [project.root],
      settings: { 'editor.formatOnSave': true, ...WITHOUT_DEBUG_VIEWS },
      extensions: [tinyDebugger()],
    });
  });

  it('stays out of other workspaces', () => {
    const project = TestProject.create({ 'plain/package.json': '{}', 'plain/testdata/other.json': '{}' });
    return runInExtensionHost({ suite: suite('inactive'), folders: [project.path('plain')] });
  });
});
