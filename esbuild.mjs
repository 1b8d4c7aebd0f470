import { cpSync, readdirSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { build } from 'esbuild';

/** Each gets a file of its own, so that a program does not even parse it until it is needed. */
const HEAVY = [
  'ws',
  'chokidar',
  'markdown-it',
  'protobufjs',
  '@bufbuild/protobuf',
  '@bufbuild/protobuf/wkt',
  '@xterm/headless',
  'pngjs',
  'acorn',
  'ast-v8-to-istanbul',
  '@bcoe/v8-coverage',
];

const require = createRequire(import.meta.url);
const fileOf = (library) => `lib/${library.replace('@', '').replaceAll('/', '-')}`;

const heavyApart = {
  name: 'heavy-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path }) =>
      HEAVY.includes(path) ? { path: `./${fileOf(path)}.js`, external: true } : undefined,
    );
  },
};

/** Only a worker calls a driver's `load`, so the other programs need not parse what is behind it. */
const withoutDriverRuns = {
  name: 'without-driver-runs',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\// }, ({ kind, importer }) =>
      kind === 'dynamic-import' && basename(importer) === 'driver.ts' ? { external: true } : undefined,
    );
  },
};

/** Keeps the extension's first block of the host short. */
const lightExtension = {
  name: 'light-extension',
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^\.\/language-client$/ }, () => ({
      path: './lib/language-client.js',
      external: true,
    }));
    // Otherwise each file makes its own copy of the API's hundreds of properties.
    onResolve({ filter: /^vscode$/ }, ({ path, namespace }) =>
      namespace === 'file' ? { path, namespace: 'shared' } : undefined,
    );
    onLoad({ filter: /./, namespace: 'shared' }, () => ({ contents: "export * from 'vscode';" }));
  },
};

/** A test that uses both `retake` and `retake/pi` gets one library, and not a copy in each. */
const sharedLibrary = {
  name: 'shared-library',
  setup({ onResolve }) {
    onResolve({ filter: /^(\.\.\/)+api(\/index)?$/ }, () => ({ path: './api.js', external: true }));
  },
};

const common = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  supported: { 'dynamic-import': false },
  outdir: 'dist',
  logLevel: 'warning',
};

const own = {
  ...common,
  external: ['vscode', '@lydell/node-pty', 'playwright-core'],
  plugins: [heavyApart],
  // Parsing is a good part of a short run. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
};

await Promise.all([
  build({ ...own, entryPoints: { worker: 'src/worker/main.ts' } }),
  build({
    ...own,
    entryPoints: { cli: 'src/cli/main.ts', server: 'src/server/main.ts', api: 'src/api/index.ts' },
    plugins: [...own.plugins, withoutDriverRuns],
  }),
  build({ ...own, entryPoints: { pi: 'src/pi/index.ts' }, plugins: [sharedLibrary] }),
  build({ ...own, entryPoints: { mcp: 'src/mcp/main.ts' }, plugins: [sharedLibrary] }),
  // An extension for Pi, which Pi loads from a scratch folder.
  build({
    ...own,
    entryPoints: { 'lib/pi-bridge': 'src/pi/bridge/main.ts' },
    format: 'esm',
    external: ['@mariozechner/pi-coding-agent'],
  }),
  build({ ...own, entryPoints: { 'lib/clock': 'src/os/clock/node-script.ts' } }),
  build({ ...own, entryPoints: { 'lib/coverage-hook': 'src/worker/line-coverage/node-hook.ts' } }),
  build({
    ...own,
    entryPoints: {
      'lib/debug-hook': 'src/os/debug/node-hook.ts',
      'lib/debug-relay': 'src/os/debug/relay.ts',
    },
  }),
  build({ ...own, entryPoints: { extension: 'src/extension/main.ts' }, plugins: [lightExtension] }),
  build({
    ...own,
    entryPoints: { 'lib/language-client': 'src/extension/language-client.ts' },
    minifyIdentifiers: true,
  }),
  build({ ...common, entryPoints: { 'lib/proxy-hook': 'src/peers/proxy/node-hook.ts' } }),
  build({
    ...common,
    entryPoints: HEAVY.map((library) => ({ in: require.resolve(library), out: fileOf(library) })),
    mainFields: ['main'],
    // Native speed-ups that ws uses if it finds them.
    external: ['bufferutil', 'utf-8-validate'],
    minify: true,
  }),
  build({
    ...common,
    platform: 'browser',
    target: 'chrome122',
    entryPoints: ['main.ts', 'player.css'].map((name) => ({
      in: `src/player/page/${name}`,
      out: 'lib/player',
    })),
    minify: true,
  }),
  // Runs in the pages of a flow that is recorded in a window.
  build({
    ...common,
    platform: 'browser',
    target: 'chrome122',
    entryPoints: { 'lib/flow-page': 'src/drivers/browser/page/main.ts' },
    minify: true,
  }),
]);

// To import a bundle itself, Node would first search all of it for its exports, which takes far longer than loading it.
for (const name of ['api', 'pi']) {
  const lines = [
    "import { createRequire } from 'node:module';",
    `const library = createRequire(import.meta.url)('./${name}.js');`,
    `export const { ${Object.keys(require(`./dist/${name}.js`)).join(', ')} } = library;`,
    'export default library;\n',
  ];
  writeFileSync(`dist/${name}.mjs`, lines.join('\n'));
}

// Compiled on the user's machine.
cpSync('src/os/clock/library.c', 'dist/lib/clock.c');

// Run by the user's Python.
cpSync('src/worker/line-coverage/python', 'dist/lib', { recursive: true });

// The PTY library loads its binary and its helper scripts by path, so it cannot be bundled.
for (const name of readdirSync('node_modules/@lydell'))
  cpSync(`node_modules/@lydell/${name}`, `dist/node_modules/@lydell/${name}`, { recursive: true });

// Nor can koffi, which makes the system calls that Node lacks on Windows and macOS. Its sources are not needed.
for (const file of [
  'package.json',
  'LICENSE.txt',
  'index.cjs',
  'src/koffi/index.cjs',
  'src/koffi/src/static.cjs',
])
  cpSync(`node_modules/koffi/${file}`, `dist/node_modules/koffi/${file}`);

// Nor can Playwright, which finds its own files by path. Its types, its tools' pages and WebP are not needed.
cpSync('node_modules/playwright-core', 'dist/node_modules/playwright-core', {
  recursive: true,
  filter: (file) => !/playwright-core[\\/](?:types|bin|lib[\\/](?:vite|tools|webp_codec\.wasm))$/.test(file),
});
