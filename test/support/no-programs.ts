// Loaded by `npm run test:quick`, so that a test which starts a program cannot join that tier unnoticed.
import childProcess from 'node:child_process';

function refuse(): never {
  throw new Error('A *.unit.test.ts file starts no program. Move this test to a *.test.ts file.');
}

for (const name of ['spawn', 'spawnSync', 'exec', 'execSync', 'execFile', 'execFileSync', 'fork'] as const) {
  const start: (...values: never[]) => unknown = childProcess[name];
  // tsx compiles the tests with esbuild, and mocha runs them in workers. Those are programs too.
  const guarded = (...values: never[]) =>
    /esbuild(\.exe)?$|mocha[\\/].*worker\.c?js$/.test(String(values[0])) ? start(...values) : refuse();
  Object.assign(childProcess, { [name]: guarded });
}
