import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import path from 'node:path';
import { REPOSITORY, TestProject } from '../support/project';
import { checkInstallFrom, shell } from './check-install';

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
