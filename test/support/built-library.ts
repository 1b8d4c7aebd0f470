import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Library from '../../src/api/index';
import { REPOSITORY, type TestProject } from './project';

export const API = path.join(REPOSITORY, 'dist', 'api.js');

/** The built one, since it finds its worker beside itself. */
export const library = createRequire(__filename)(API) as typeof Library;

/** Puts the built package and two test runners in `node_modules`. Retake is a copy, since vitest compiles what is linked. */
export function withLibrary(project: TestProject): TestProject {
  for (const name of [
    'package.json',
    ...readdirSync(path.dirname(API))
      .filter((name) => /\.m?js$/.test(name))
      .map((name) => `dist/${name}`),
    'dist/lib',
  ])
    cpSync(path.join(REPOSITORY, name), project.path(`node_modules/retake/${name}`), { recursive: true });
  for (const name of ['mocha', 'vitest', '@lydell', 'playwright-core'])
    symlinkSync(path.join(REPOSITORY, 'node_modules', name), project.path(`node_modules/${name}`));
  return project;
}
