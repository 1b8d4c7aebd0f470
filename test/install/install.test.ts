import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { REPOSITORY, TestProject } from '../support/project';

const run = promisify(execFile);
// Under "npm test" these would point the inner npm at the repository.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:config_(?:local_)?prefix|package_|lifecycle_)/i.test(name),
  ),
);
const shell = async ({ root }: TestProject, script: string, ...args: string[]) =>
  (await run('sh', ['-ec', script, 'sh', ...args], { cwd: root, env })).stdout;

async function checkInstallFrom(spec: string): Promise<void> {
  const project = TestProject.create({
    'package.json': '{}',
    'ask.sh': 'printf "Name: "; read name; echo "Hello, $name"\n',
  });
  await shell(project, 'npm install --prefer-offline --no-audit --no-fund "$1"', spec);
  const retake = (args: string) => shell(project, `echo Ada | node_modules/.bin/retake ${args}`);
  await retake('record pipes.session.json -- sh ask.sh');
  await retake('record screen.session.json --terminal -- sh ask.sh');
  assert.match(await retake('run'), /2 passed/);
  project.replace('ask.sh', 'Hello', 'Welcome');
  assert.match(await retake('bless'), /2 blessed/);
  assert.match(project.read('screen.session.json'), /"kind": "screen"[^]*"Welcome, Ada\\n"/);
}

describe('installing', function () {
  this.timeout(600_000);

  it('the command from its npm package gives one that records, replays and blesses', async () => {
    const folder = TestProject.create();
    // Other tests are using dist/, so it is packed as it is.
    await shell(folder, 'cp -R "$1/package.json" "$1/.npmignore" "$1/dist" .', REPOSITORY);
    folder.replace('package.json', '"prepare":', '"unused":');
    const archive = (await shell(folder, 'npm pack --silent')).trim();
    await checkInstallFrom(folder.path(archive));
  });

  it('the command from a git URL does too', () => checkInstallFrom(`git+${pathToFileURL(REPOSITORY).href}`));

  it('the extension takes one small file, with a PTY for every platform', () => {
    const vsix = readFileSync(path.join(REPOSITORY, 'dist', 'retake.vsix'));
    assert.ok(vsix.length < 5e6, `it has ${vsix.length} bytes`);
    const wanted = ['linux', 'darwin', 'win32'].flatMap((system) =>
      ['x64', 'arm64'].map(
        (arch) => `node-pty-${system}-${arch}/${system === 'win32' ? 'conpty' : 'pty'}.node`,
      ),
    );
    assert.deepEqual(
      [...wanted, 'media/icon.png'].filter((name) => !vsix.includes(name)),
      [],
    );
  });
});
