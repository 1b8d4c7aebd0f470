import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { serverOf, withUpstream } from '../peers/support';
import { retake } from '../support/cli';
import { needsProgram } from '../support/needs';
import type { TestProject } from '../support/project';

const FILE = 'a.session.json';

describe('a credential in an input file', () => {
  const holding = ({ root }: TestProject, key: string) =>
    writeFileSync(path.join(root, 'key.ini'), `# café\n${key}\n`, 'latin1');
  const copyIn = (project: TestProject) =>
    Buffer.from(/"base64": "(.*)"/.exec(project.read(FILE))?.[1] ?? '', 'base64').toString();

  it('is not stored in base64, and can be recorded again once it has changed', async function () {
    needsProgram(this, 'curl', '--version');
    const files = { 'a.sh': 'curl -s -H "x-api-key: $(tail -n 1 $1)" $URL' };
    const server = serverOf((_, response) => response.end('ok'));
    const project = await withUpstream(server, { files }, async (made) => {
      holding(made, 'hush-first-key');
      const recorded = await retake(made, ['record', FILE, '--', 'sh', 'a.sh', 'key.ini']);
      assert.match(copyIn(made), /\n\$\{secret\.X_API_KEY\}\n$/, recorded.stderr);
      holding(made, 'hush-other-key');
      const env = { X_API_KEY: 'made-up', X_API_KEY_2: 'made-up-too' };
      for (let round = 0; round < 2; round++) {
        const { status, stderr } = await retake(made, ['record', '--again', '-y', FILE], { env });
        assert.equal(status, 0, stderr);
        assert.match(copyIn(made), /\n\$\{secret\.\w+\}\n$/);
      }
    });
    const { status, stdout, stderr } = await retake(project, ['run']);
    assert.equal(status, 0, stdout);
    assert.doesNotMatch(stdout + stderr, /warning/);
  });
});
