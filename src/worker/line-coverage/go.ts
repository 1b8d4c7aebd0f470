import { readFileSync } from 'node:fs';
import path from 'node:path';
import { remember } from '../../base/remember';
import { toolCommand } from '../../drivers/tool';
import type { FileLines } from '../../model/line-coverage';
import { readIfPresent } from '../../os/disk';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import type { Collector } from './collector';
import { goModulesOf, INSTALL_GO } from './go-modules';

/** NAME:LINE.COLUMN,LINE.COLUMN STATEMENTS COUNT */
const BLOCK = /^(.+):(\d+)\.(\d+),(\d+)\.(\d+) [1-9]\d* (\d+)\r?$/gm;
const NO_CODE = /^[\s{}(),]*(?:\/\/.*)?$/s;

export const go: Collector = {
  additions: (folder) => ({ variables: { GOCOVERDIR: folder } }),
  async read(folder, { project, own, context }) {
    const command = toolCommand(['go'], project.root, {}, INSTALL_GO);
    if (typeof command === 'string') throw new Error(command);
    const output = path.join(folder, 'profile');
    const args = ['tool', 'covdata', 'textfmt', `-i=${folder}`, `-o=${output}`];
    const finished = await supervise({ ...command, args }, {}, context);
    if (!succeeded(finished))
      throw new Error(`"go tool covdata" ${describeEnding(finished, 'It needs Go 1.20 or later.')}`);

    const modules = [...goModulesOf(project, own)].sort(([a], [b]) => b.length - a.length);
    const fileOf = (name: string) => {
      const [module = '', root] = modules.find(([each]) => name.startsWith(`${each}/`)) ?? [];
      return root === undefined ? name : path.join(root, name.slice(module.length));
    };
    const profile = readFileSync(output, 'utf8');
    return { files: linesOfProfile(profile, fileOf, readIfPresent), warnings: [] };
  },
};

/** Go counts blocks. A line belongs to each block that has code on it. */
export function linesOfProfile(
  profile: string,
  fileOf: (name: string) => string,
  read: (file: string) => string | undefined,
): FileLines[] {
  const files = new Map<string, { lines: FileLines; source: Buffer[] }>();
  for (const [, name = '', ...numbers] of profile.matchAll(BLOCK)) {
    const [first = 0, from = 0, last = 0, to = 0, count] = numbers.map(Number);
    const { lines, source } = remember(files, name, () => {
      const file = fileOf(name);
      // Its columns are bytes.
      const source = (read(file) ?? '').split('\n').map((line) => Buffer.from(line));
      return { lines: { file, reached: [], missed: [] }, source };
    });
    for (let line = first; line <= last; line++) {
      const part = source[line - 1]?.subarray(
        line === first ? from - 1 : 0,
        line === last ? to - 1 : undefined,
      );
      if (part && !NO_CODE.test(part.toString())) (count ? lines.reached : lines.missed).push(line);
    }
  }
  return Array.from(files.values(), ({ lines }) => lines);
}
