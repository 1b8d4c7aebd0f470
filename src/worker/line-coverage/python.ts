import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { commandLine } from '../../base/display';
import { userEnvironment } from '../../drivers/prepare/environment';
import type { FileLines } from '../../model/line-coverage';
import { readIfPresent } from '../../os/disk';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import type { Collector, Site } from './collector';

/** Of `coverage json`. */
interface Report {
  files: Record<string, { executed_lines: number[]; missing_lines: number[]; excluded_lines: number[] }>;
}

const shipped = (name = '') => path.join(__dirname, 'lib', name);

export const python: Collector = {
  additions: (folder) => ({
    variables: {
      COVERAGE_PROCESS_START: shipped('coverage-run.ini'),
      COVERAGE_FILE: path.join(folder, 'data'),
      RETAKE_COVERAGE_HOME: homedir(),
      PYTHONDONTWRITEBYTECODE: '1',
    },
    variablesFor: ({ PYTHONPATH }) => ({
      PYTHONPATH: [shipped(), PYTHONPATH].filter(Boolean).join(path.delimiter),
    }),
  }),
  async read(folder, site) {
    const names = readdirSync(folder);
    // sitecustomize.py has each process name its interpreter.
    const interpreters = (outcome: string) =>
      new Set(
        names
          .filter((name) => name.endsWith(outcome))
          .map((name) => readFileSync(path.join(folder, name), 'utf8')),
      );
    const [interpreter] = interpreters('.measured');
    const hasData = names.some((name) => name.startsWith('data.'));
    return {
      files: interpreter && hasData ? await report(interpreter, folder, site) : [],
      warnings: Array.from(interpreters('.missing'), (each) => {
        const install = commandLine([each, '-m', 'pip', 'install', 'coverage']);
        return `coverage.py is not installed for ${each}, so Python's lines are left out. Run "${install}", or install your system's python3-coverage.`;
      }),
    };
  },
};

async function report(executable: string, folder: string, site: Site): Promise<FileLines[]> {
  const [cwd, output] = [site.project.root, path.join(folder, 'report.json')];
  const args = ['-B', shipped('coverage-report.py'), folder, site.own.realFolder, output];
  const finished = await supervise({ executable, args, cwd, env: userEnvironment(cwd) }, {}, site.context);
  if (!succeeded(finished)) {
    const remedy = "Check the project's settings for it, and that it is version 6.4 or later.";
    throw new Error(`coverage.py ${describeEnding(finished, remedy, 1)}`);
  }
  const { files } = JSON.parse(readIfPresent(output) ?? '{"files": {}}') as Report;
  return Object.entries(files).map(([name, lines]) => ({
    file: path.resolve(cwd, name),
    reached: lines.executed_lines.filter((line) => line > 0 && !lines.excluded_lines.includes(line)),
    missed: lines.missing_lines,
  }));
}
