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

/** It prints the verdicts of a replay that follows a session on a terminal. */
const USE = `import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import * as library from 'retake';
import * as pi from 'retake/pi';

const require = createRequire(import.meta.url);
for (const [name, { default: _, ...imported }] of [['retake', library], ['retake/pi', pi]])
  assert.deepEqual(imported, { ...require(name) });
for (const file of ['package.json', 'dist/cli.js', 'dist/cli', 'syntaxes/cram.tmLanguage.json'])
  require.resolve('retake/' + file);

const session = await library.launch({ args: ['sh', 'ask.sh'], terminal: true });
await session.waitFor('Name:');
await session.type('Grace\\n');
await session.exit();
await session.save('library.session.json');
await session.close();
console.log((await library.replay()).results.map(({ verdict }) => verdict).join(' '));
`;

/** An error is expected where a type that had decayed to `any` would let it through. */
const TYPED = `import { launch, replay, testFixtures, text, type Report } from 'retake';
import * as pi from 'retake/pi';
import { test } from 'node:test';

testFixtures(test, ['sessions']);
export async function use(): Promise<Report> {
  await using session = await launch({ args: ['sh'], replies: { model: (request) => text(request.peer) } });
  // @ts-expect-error
  session.requests[0]?.nothing;
  // @ts-expect-error
  pi.nothing;
  // @ts-expect-error
  (await replay()).results[0]?.verdict === 'failed';
  return replay(['sessions'], { jobs: 1 });
}
`;

async function checkInstallFrom(spec: string): Promise<TestProject> {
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
  const listTools = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/list' });
  assert.match(
    await shell(project, 'echo "$1" | node_modules/.bin/retake mcp', listTools),
    /"start_recording"/,
  );
  assert.equal(await shell(project.write({ 'use.mjs': USE }), 'node use.mjs'), 'passed passed passed\n');
  return project;
}

describe('installing', function () {
  this.timeout(600_000);

  it('the npm package gives a command that records, replays and blesses, and a library with types', async () => {
    const folder = TestProject.create();
    // Other tests are using dist/, so it is packed as it is.
    await shell(folder, 'cp -R "$1/package.json" "$1/.npmignore" "$1/dist" "$1/syntaxes" .', REPOSITORY);
    folder.replace('package.json', '"prepare":', '"unused":');
    const archive = (await shell(folder, 'npm pack --silent')).trim();
    const project = await checkInstallFrom(folder.path(archive));

    const compilerOptions = {
      strict: true,
      exactOptionalPropertyTypes: true,
      module: 'node16',
      target: 'es2022',
      lib: ['es2022'],
      types: ['node'],
      typeRoots: [path.join(REPOSITORY, 'node_modules', '@types')],
      skipDefaultLibCheck: true,
      noEmit: true,
    };
    project.write({
      'typed.mts': TYPED,
      'typed.cts': TYPED,
      'tsconfig.json': JSON.stringify({ compilerOptions }),
    });
    assert.equal(await shell(project, 'node "$1" || echo failed', require.resolve('typescript/bin/tsc')), '');
  });

  it('a git URL does too', async () => {
    const project = await checkInstallFrom(`git+${pathToFileURL(REPOSITORY).href}`);
    assert.match(project.read('node_modules/retake/dist/types/api/index.d.ts'), /launch/);
  });

  it('the extension takes one small file, with a PTY for every platform', () => {
    const vsix = readFileSync(path.join(REPOSITORY, 'dist', 'retake.vsix'));
    assert.ok(vsix.length < 5e6, `it has ${vsix.length} bytes`);
    const wanted = ['linux', 'darwin', 'win32'].flatMap((system) =>
      ['x64', 'arm64'].map(
        (arch) => `node-pty-${system}-${arch}/${system === 'win32' ? 'conpty' : 'pty'}.node`,
      ),
    );
    assert.deepEqual(
      [
        ...wanted,
        'win32_x64/koffi.node',
        'win32_arm64/koffi.node',
        'media/icon.png',
        'dist/extension.js',
        'dist/mcp.js',
        'dist/api.js',
        'dist/lib/language-client.js',
      ].filter((name) => !vsix.includes(name)),
      [],
    );
    assert.doesNotMatch(vsix.toString('latin1'), /extension\/dist\/(api\.mjs|pi\.|types\/|lib\/pi-)/);
    const loadedByPath = ['flow-page.js', 'debug-hook.js', 'debug-relay.js'].map(
      (name) => `dist/lib/${name}`,
    );
    for (const name of [
      ...loadedByPath,
      'dist/node_modules/playwright-core/lib/coreBundle.js',
      'extension/readme.md',
    ])
      assert.ok(vsix.includes(name), `it lacks ${name}`);
    assert.doesNotMatch(vsix.toString('latin1'), /extension\/dist\/[\w@/.-]+\.(?:d\.ts|map)/);
  });
});
