import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { TestProject } from '../support/project';

const run = promisify(execFile);
// Under "npm test" these would point the inner npm at the repository.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(?:config_(?:local_)?prefix|package_|lifecycle_)/i.test(name),
  ),
);
export const shell = async ({ root }: TestProject, script: string, ...args: string[]) =>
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

export async function checkInstallFrom(spec: string): Promise<TestProject> {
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
