import { basename } from 'node:path';
import { isError, type Problem } from '../../base/source';
import { problemResult, type Result } from '../../compare/result';
import { statOf } from '../../os/disk';
import { CONFIG_NAME } from '../../project/config';
import { checkFile, distinctProblems } from '../check';
import { absolutePaths, targetsIn } from '../targets';
import { checkSuite } from './suite';

export interface Checked {
  /** A valid fixture has `passed`. */
  results: Result[];
  problems: Problem[];
  complaint: string | undefined;
}

/** Validates the fixtures that `paths` name, and their configs. Nothing is run. */
export function checkTargets(cwd: string, paths: readonly string[]): Checked {
  const { fixtures, configs, projects, problems, complaint } = targetsIn(cwd, paths);
  const named = absolutePaths(cwd, paths);
  const checked = fixtures.map((path) => ({ path, problems: checkFile(path, projects) }));
  const onlyConfigs = named.every((path) => basename(path) === CONFIG_NAME && statOf(path));
  return {
    results: checked.map(({ path, problems: own }) => {
      const error = own.find(isError);
      return error
        ? problemResult(path, error)
        : { path, verdict: 'passed', reason: '', hunks: [], durationMs: 0 };
    }),
    problems: distinctProblems([
      ...problems,
      ...checked.flatMap((fixture) => fixture.problems),
      // A project that has no fixture yet is the one that most needs to hear what it requires.
      ...checkSuite([...fixtures, ...configs], projects, cwd),
    ]),
    complaint: onlyConfigs ? undefined : complaint,
  };
}
