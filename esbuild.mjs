import { cpSync, readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { build } from 'esbuild';

const PROGRAMS = {
  cli: 'src/loader/cli.ts',
  worker: 'src/loader/worker.ts',
  server: 'src/server/main.ts',
  extension: 'src/extension/main.ts',
};

/** What the loaders load. */
const LOADED = { 'lib/cli': 'src/cli/main.ts', 'lib/worker': 'src/worker/main.ts' };

/** Each gets a file of its own, so that a program does not even parse it until a fixture needs it. */
const HEAVY = [
  'ws',
  'selfsigned',
  'protobufjs',
  '@bufbuild/protobuf',
  '@bufbuild/protobuf/wkt',
  '@xterm/headless',
];

const { resolve } = createRequire(import.meta.url);
const fileOf = (library) => `lib/${library.replace('@', '').replaceAll('/', '-')}`;

const heavyApart = {
  name: 'heavy-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^[^./]/ }, ({ path }) =>
      HEAVY.includes(path) ? { path: `./${fileOf(path)}.js`, external: true } : undefined,
    );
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
  external: ['vscode', '@lydell/node-pty'],
  plugins: [heavyApart],
  // Parsing is a good part of a short run. Names stay, for stack traces.
  minifyWhitespace: true,
  minifySyntax: true,
};

await Promise.all([
  build({ ...own, entryPoints: PROGRAMS }),
  build({
    ...own,
    entryPoints: LOADED,
    banner: { js: '(function (module, require, __filename, __dirname) {' },
    footer: { js: '})' },
  }),
  build({
    ...common,
    entryPoints: HEAVY.map((library) => ({ in: resolve(library), out: fileOf(library) })),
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
]);

// The PTY library loads its binary and its helper scripts by path, so it cannot be bundled.
for (const name of readdirSync('node_modules/@lydell'))
  cpSync(`node_modules/@lydell/${name}`, `dist/node_modules/@lydell/${name}`, { recursive: true });
