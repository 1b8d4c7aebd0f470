import assert from 'node:assert/strict';
import { once } from 'node:events';
import { existsSync, linkSync } from 'node:fs';

import { retake, startRetake } from '../support/cli';
import { exit, markdownFile, stdout, story } from '../support/fixtures';
import { TestProject } from '../support/project';

const OK = exit({ code: 0 });
const TOKEN = 'hunter2-hunter2';

describe('retake run --markdown', () => {
  it('replaces an earlier report, adds to the summary of a step, and holds no secret', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{ "secrets": ["TOKEN"] }',
      'a.session.json': story(`echo '"metadata": {'`, stdout(`${TOKEN}\n`), OK),
      summary: '# Earlier\n',
    });
    const env = { TOKEN, GITHUB_STEP_SUMMARY: project.path('summary') };
    const calls = await Promise.all(
      ['out/r.md', 'summary'].map((file) => retake(project, ['run', '--markdown', file], { env })),
    );
    assert.deepEqual(
      calls.map(({ status }) => status),
      [1, 1],
    );
    const report = project.read('out/r.md');
    assert.match(report, /^-‹value of TOKEN›\n\+"metadata": \{$/m);
    assert.ok(!report.includes(TOKEN));
    assert.equal(project.read('summary'), `# Earlier\n\n${report}`);

    assert.equal((await retake(project, ['run', 'missing', '--markdown', 'out/r.md'])).status, 2);
    assert.match(
      project.read('out/r.md'),
      /^<!--.*\n\n## Retake: the run has an error\n\n.*"missing" does not exist.*\n\n$/,
    );
  });

  it('refuses a fixture, a config and any other file, before it replays', async () => {
    const files = {
      'retake.jsonc': '{ "fixtures": ["page.md"], "build": ["touch", "built"] }',
      'page.md': `<!-- retake report -->\n${markdownFile('$ true')}`,
      'README.md': '# Mine\n',
    };
    const project = TestProject.create(files);
    linkSync(project.path('page.md'), project.path('twin.md'));
    const names = [...Object.keys(files), 'twin.md'];
    for (const call of await Promise.all(names.map((name) => retake(project, ['run', '--markdown', name])))) {
      assert.equal(call.status, 2);
      assert.match(call.stderr, /cannot write the Markdown report/);
    }
    for (const [name, text] of Object.entries(files)) assert.equal(project.read(name), text);
    assert.ok(!existsSync(project.path('built')));
  });

  it('does not take the next flag for its file, and nor do the other reports', async () => {
    const project = TestProject.create({ 'a.session.json': story('true', OK) });
    const flags = ['--markdown', '--junit', '--artifacts', '--coverage-file'];
    for (const call of await Promise.all(flags.map((flag) => retake(project, ['run', flag, '--keep'])))) {
      assert.equal(call.status, 2);
      assert.match(call.stderr, /Give a path, not a flag\. If that is the path, write \.\/--keep/);
    }
    assert.ok(!existsSync(project.path('--keep')));
  });

  it('leaves no earlier verdict behind a run that is killed', async () => {
    const project = TestProject.create({
      'retake.jsonc': '{ "build": ["sleep", "600"] }',
      'a.session.json': story('true', OK),
      'r.md': '<!-- retake report -->\n\n## Retake: 1 fixture passed\n',
    });
    const { child, done } = startRetake(project, ['run', '--verbose', '--markdown', 'r.md']);
    await once(child.stderr, 'readable');
    child.kill('SIGKILL');
    await done;
    assert.match(project.read('r.md'), /^<!--.*\n\n## Retake: the run did not finish\n\n$/);
  });
});
