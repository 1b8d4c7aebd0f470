import assert from 'node:assert/strict';
import { EventEmitter, on } from 'node:events';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { mock } from 'node:test';
import { FolderWatcher } from '../../../src/engine/watch/folder-watcher';
import { TestProject } from '../../support/project';

describe('the folder watcher', () => {
  let project: TestProject;
  let watcher: FolderWatcher;
  let errors: string[];
  const events = new EventEmitter();

  function replaceSystemWatch(replacement: typeof fs.watch) {
    const replaced = mock.method(fs, 'watch', replacement);
    syncBuiltinESMExports();
    return replaced.mock;
  }

  async function hears(name: string, change: () => void): Promise<void> {
    const changes = on(events, 'change');
    change();
    for await (const [file] of changes) if (file === project.path(name)) return;
  }

  beforeEach(() => {
    const files = { '.git/HEAD': '', '.gitignore': 'out\n', 'out/a': '', 'node_modules/a': '', 'src/a': '' };
    project = TestProject.create(files);
    errors = [];
    watcher = new FolderWatcher(
      (file) => events.emit('change', file),
      ({ message }) => errors.push(message),
    );
  });

  afterEach(async () => {
    await watcher.close();
    mock.restoreAll();
    syncBuiltinESMExports();
  });

  it('asks the system to watch no ignored folder', async function () {
    // Elsewhere one watch covers a whole tree.
    if (process.platform !== 'linux') this.skip();
    const system = replaceSystemWatch(fs.watch);
    await watcher.addTree(project.root);
    assert.deepEqual(system.calls.map((call) => call.arguments[0]).sort(), [
      project.root,
      project.path('src'),
    ]);
  });

  it('hears inside a folder that was renamed', async () => {
    await watcher.addTree(project.root);
    await hears('lib/a', () => fs.renameSync(project.path('src'), project.path('lib')));
    await hears('lib/b', () => fs.writeFileSync(project.path('lib/b'), ''));
  });

  it('hears inside a folder that replaced a file', async () => {
    await watcher.addTree(project.root);
    await hears('src/a', () => {
      fs.rmSync(project.path('src/a'));
      fs.mkdirSync(project.path('src/a'));
    });
    await watcher.addTree(project.root);
    await hears('src/a/b', () => fs.writeFileSync(project.path('src/a/b'), ''));
  });

  it('hears inside a folder that is no longer ignored', async () => {
    await watcher.addTree(project.root);
    await hears('.gitignore', () => fs.writeFileSync(project.path('.gitignore'), ''));
    await watcher.addTree(project.root);
    await hears('out/b', () => fs.writeFileSync(project.path('out/b'), ''));
  });

  it("says what to do at the system's limit", async () => {
    replaceSystemWatch((path) => {
      throw Object.assign(new Error('no space'), { code: 'ENOSPC', path });
    });
    await watcher.addTree(project.root);
    assert.equal(
      errors[0],
      `cannot watch ${project.root}: the system's limit is reached. Have git ignore large folders, or raise the limit.`,
    );
  });
});
