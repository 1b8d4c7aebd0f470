import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, statSync } from 'node:fs';
import { withReusedFolder } from '../../src/os/reused-folders';
import { skipIfMissing } from '../support/needs';
import { TestProject } from '../support/project';

describe('the folders of a run', () => {
  let scratch: string;
  let made: Set<string>;
  const layout = {
    key: '',
    inner: ['work'],
    short: true,
    make(folder: string) {
      mkdirSync(`${folder}/work`, 0o755);
      made.add(folder);
    },
  };
  const run = (script: (isReused: boolean) => string) =>
    withReusedFolder(
      { scratch, signal: new AbortController().signal, onGroup: () => undefined },
      layout,
      (folder) => {
        const [cwd, isReused] = [`${folder}/work`, !made.has(folder)];
        assert.deepEqual(
          [readdirSync(folder), readdirSync(cwd), statSync(cwd).mode & 0o777],
          [['work'], [], 0o755],
        );
        const printed = execFileSync('sh', ['-c', script(isReused)], { cwd, encoding: 'utf8' });
        return Promise.resolve({ folder, isReused, printed, inode: statSync(folder).ino });
      },
    );
  async function inReusedFolder(script: string) {
    for (;;) {
      const ran = await run((isReused) => (isReused ? script : ':'));
      if (ran.isReused) return ran;
    }
  }

  const isKept = ({ inode }: { inode: number }) =>
    readdirSync(scratch).some((name) => statSync(`${scratch}/${name}`).ino === inode);

  beforeEach(function () {
    skipIfMissing(this, process.platform === 'linux' ? undefined : 'this is not Linux');
    [scratch, made] = [TestProject.create().root, new Set()];
  });

  it('are kept if untouched, and have a new name for the next run', async () => {
    // Any young orphan on the machine, or a slow run, is a reason to keep none.
    let kept = await inReusedFolder(':');
    while (!isKept(kept)) kept = await inReusedFolder(':');
    assert.equal(existsSync(kept.folder), false);
  });

  for (const script of [
    'touch a',
    'touch a; rm a',
    'touch .',
    'chmod 700 .',
    'touch ../a',
    'chmod 755 ..',
    'touch ..',
    'touch ../a; rm ../a',
    'sleep 0.06',
    'cd ..; rmdir work; mkdir work',
  ]) {
    it(`are removed after "${script}"`, async () => {
      assert.equal(isKept(await inReusedFolder(script)), false);
    });
  }

  it('are removed if a process of the run lives on', async () => {
    const ran = await inReusedFolder('setsid sleep 600 >/dev/null 2>&1 </dev/null & echo $!');
    process.kill(Number(ran.printed), 'SIGKILL');
    assert.equal(isKept(ran), false);
  });
});
