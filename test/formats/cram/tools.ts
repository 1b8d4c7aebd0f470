import { spawnSync } from 'node:child_process';
import { skipIfMissing } from '../../support/needs';
import type { TestProject } from '../../support/project';

export type Tool = 'cram' | 'prysk';

/** The command of the tool. Debian calls cram "cram3". */
export function needsTool(context: Mocha.Context, tool: Tool): string {
  const found = [tool, `${tool}3`].find((name) => spawnSync(name, ['--version']).status === 0);
  skipIfMissing(context, found ? undefined : `"${tool}" is not installed`);
  return found ?? tool;
}

/** The files that the tool passes. It leaves what it would write for each other one in FILE.err. */
export function passedBy(command: string, project: TestProject, files: readonly string[]): Set<string> {
  const passed = new Set<string>();
  // A faulty escape or glob crashes the tool. That file has failed, and the rest need another start.
  for (let rest = files; rest.length > 0;) {
    const { stdout } = spawnSync(command, ['--verbose', '--quiet', ...rest], {
      cwd: project.root,
      encoding: 'utf8',
    });
    const results = [...stdout.matchAll(/^(\S+): (passed|failed)/gm)];
    for (const [, file = '', result] of results) if (result === 'passed') passed.add(file);
    rest = rest.slice(results.length + 1);
  }
  return passed;
}
