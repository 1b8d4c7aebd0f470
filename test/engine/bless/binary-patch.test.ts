import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { decodeBytes } from '../../../src/base/bytes';
import { binaryPatch } from '../../../src/engine/bless/binary-patch';
import { plainPicture } from '../../support/desktop';
import { TestProject } from '../../support/project';

describe('the patch of a picture', () => {
  it('is applied and taken back by git, for a changed file and a new one', () => {
    const [old, fresh] = [
      plainPicture([1, 2, 3]),
      plainPicture([255, 9, 9], { x: 3, y: 4, width: 5, height: 6 }),
    ];
    const [changed, made] = ['é a.screenshots/1.png', 'b c.screenshots/1.png'];
    const project = TestProject.create({ [changed]: old });
    const input =
      binaryPatch(changed, { path: changed, before: decodeBytes(old), after: decodeBytes(fresh) }) +
      binaryPatch(made, { path: made, after: decodeBytes(fresh) });
    assert.match(input, /^[ -~\n]+$/);

    execFileSync('git', ['apply'], { cwd: project.root, input });
    for (const name of [changed, made]) assert.deepEqual(readFileSync(project.path(name)), fresh);
    execFileSync('git', ['apply', '--reverse'], { cwd: project.root, input });
    assert.deepEqual([readFileSync(project.path(changed)), existsSync(project.path(made))], [old, false]);
  });
});
