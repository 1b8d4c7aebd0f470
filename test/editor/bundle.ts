import { readFileSync } from 'node:fs';
import { SourceMap, type SourceMapPayload } from 'node:module';
import path from 'node:path';
import { build, type Plugin, transform } from 'esbuild';

export interface Bundle {
  file: string;
  /** The extension host formats stacks itself and ignores source maps. */
  mapStack: (stack: string) => string;
}

// Suites and their helpers find files relative to their sources, as they do under tsx.
const keepSourceLocations: Plugin = {
  name: 'keep-source-locations',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$/ }, async ({ path: file }) => {
      const { code } = await transform(readFileSync(file, 'utf8'), {
        loader: 'ts',
        sourcefile: file,
        sourcemap: 'inline',
        define: { __filename: JSON.stringify(file), __dirname: JSON.stringify(path.dirname(file)) },
      });
      return { contents: code };
    });
  },
};

export async function bundleSuite(suite: string, folder: string, resultFile: string): Promise<Bundle> {
  const file = path.join(folder, 'suite.js');
  const load = `() => require(${JSON.stringify(path.resolve(suite))})`;
  await build({
    stdin: {
      contents: `exports.run = () => require('./inside').runSuite(${load}, ${JSON.stringify(resultFile)});`,
      resolveDir: __dirname,
    },
    outfile: file,
    bundle: true,
    platform: 'node',
    target: 'node20',
    mainFields: ['module', 'main'],
    external: ['vscode'],
    sourcemap: 'external',
    sourcesContent: false,
    logLevel: 'silent',
    plugins: [keepSourceLocations],
  });

  const map = new SourceMap(JSON.parse(readFileSync(`${file}.map`, 'utf8')) as SourceMapPayload);
  const mapFrame = (frame: string) =>
    frame.replace(/(?<=\(|at (?!.*\())[^(]*suite\.js:(\d+):(\d+)/, (whole, line: string, column: string) => {
      const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
      if (!('originalSource' in entry)) return whole;
      return `${path.resolve(folder, entry.originalSource)}:${entry.originalLine + 1}:${entry.originalColumn + 1}`;
    });
  const mapStack = (stack: string) =>
    stack
      .split('\n')
      .map(mapFrame)
      .filter((frame) => !/^\s+at .*node_modules[\\/]mocha[\\/]/.test(frame))
      .join('\n');
  return { file, mapStack };
}
