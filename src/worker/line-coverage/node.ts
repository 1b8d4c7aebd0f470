import { readdirSync, readFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { messageOf } from '../../base/display';
import { remember } from '../../base/remember';
import { unlessThrown } from '../../base/unless-thrown';
import type { FileLines, Measured } from '../../model/line-coverage';
import { readIfPresent, relativePath, statOf } from '../../os/disk';
import type { Collector, Site } from './collector';
import { savedCodeName } from './node-names';

type Conversion = Parameters<typeof import('ast-v8-to-istanbul').convert>[0];
type SourceMap = NonNullable<Conversion['sourceMap']>;

/** What Node writes for each process and thread. */
interface Written {
  result: Profiler.ScriptCoverage[];
  'source-map-cache'?: Record<string, { data: SourceMap | null } | undefined>;
}

/** With the counts of each process that ran this same code. */
interface Script {
  file: string;
  code: string;
  sourceMap: SourceMap | undefined;
  counts: Profiler.ScriptCoverage[];
}

const WRITTEN_NAME = /^coverage-(\d+)-\d+-(\d+)\.json$/;
const WEBPACK_SOURCE = /^webpack:\/\/[^/]*\//;

export const node: Collector = {
  additions: (folder) => ({
    variables: { NODE_V8_COVERAGE: folder },
    nodeScripts: [path.join(__dirname, 'lib', 'coverage-hook.js')],
  }),
  async read(folder, site) {
    const measured: Measured = { files: [], warnings: [] };
    for (const script of scriptsIn(folder, site)) {
      const leaveOut = (why: string) =>
        measured.warnings.push(`"${relativePath(site.project.root, script.file)}" is left out: ${why}`);
      try {
        const files = await linesOf(script, site.project.root);
        measured.files.push(...files);
        if (files.length > 0 && !files.some(({ file }) => statOf(file)))
          leaveOut('its source map names no file that exists. Build it again in this folder.');
      } catch (error) {
        leaveOut(`its code or its source map cannot be read (${messageOf(error)}). Build it again.`);
      }
    }
    return measured;
  },
};

function scriptsIn(folder: string, { own }: Site): Script[] {
  const byFile = new Map<string, Map<string, Script>>();
  for (const name of readdirSync(folder)) {
    const [, pid, thread] = WRITTEN_NAME.exec(name) ?? [];
    if (pid === undefined || thread === undefined) continue;
    // A process that was left running may have been killed while it wrote.
    const written = unlessThrown(() => JSON.parse(readFileSync(path.join(folder, name), 'utf8')) as Written);
    for (const counts of written?.result ?? []) {
      const file = counts.url.startsWith('file:') ? own.find(fileURLToPath(counts.url)) : undefined;
      if (file === undefined) continue;
      const saved = readIfPresent(path.join(folder, savedCodeName(pid, thread, counts.scriptId)));
      const code = saved ?? readFileSync(file, 'utf8');
      const sourceMap = written?.['source-map-cache']?.[counts.url]?.data ?? undefined;
      const byCode = remember(byFile, file, () => new Map<string, Script>());
      remember(byCode, code, () => ({ file, code, sourceMap, counts: [] })).counts.push(counts);
    }
  }
  return [...byFile.values()].flatMap((byCode) => [...byCode.values()]);
}

async function linesOf({ file, code, sourceMap, counts }: Script, root: string): Promise<FileLines[]> {
  const [{ parse }, { convert }, { mergeScriptCovs }] = await Promise.all([
    import('acorn'),
    import('ast-v8-to-istanbul'),
    import('@bcoe/v8-coverage'),
  ]);
  const parseAs = (sourceType: 'module' | 'commonjs') => parse(code, { ecmaVersion: 'latest', sourceType });
  const sources = sourceMap?.sources.map((source) =>
    source && WEBPACK_SOURCE.test(source)
      ? pathToFileURL(path.resolve(root, source.replace(WEBPACK_SOURCE, ''))).href
      : source,
  );
  const converted = await convert({
    code,
    ast: unlessThrown(() => parseAs('module')) ?? parseAs('commonjs'),
    coverage: { ...mergeScriptCovs(counts), url: pathToFileURL(file).href },
    sourceMap: sourceMap && sources && { ...sourceMap, sources },
  });
  return Object.entries(converted).map(([source, { statementMap, s: runs }]) => {
    const lines: FileLines = { file: source, reached: [], missed: [] };
    for (const [id, { start }] of Object.entries(statementMap))
      (runs[id] ? lines.reached : lines.missed).push(start.line);
    return lines;
  });
}
