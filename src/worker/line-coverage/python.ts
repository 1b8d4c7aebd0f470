import { readdirSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { commandLine } from '../../base/display';
import { userEnvironment } from '../../drivers/prepare/environment';
import type { FileLines } from '../../model/line-coverage';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import type { Collector, Site } from './collector';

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
        return `coverage.py is not installed for ${each}, so Python's lines are left out. Run "${install}". For the system's own Python, install its package, such as python3-coverage.`;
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
    throw new Error(`coverage.py ${describeEnding(finished, remedy, 3)}`);
  }
  return JSON.parse(readFileSync(output, 'utf8')) as FileLines[];
}
