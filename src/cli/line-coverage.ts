import { mkdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { visible } from '../base/display';
import { unlessThrown } from '../base/unless-thrown';
import type { Result } from '../compare/result';
import { findObjection } from '../engine/export/destination';
import { measureLines } from '../engine/line-coverage/measure';
import { lcovOf, summaryOf } from '../engine/line-coverage/report';
import type { Pool } from '../engine/pool';
import type { CoveredFile } from '../model/line-coverage';
import { describeSystemError, readHead, relativePath, statOf } from '../os/disk';
import { EXIT } from './exit-status';
import { printError, printLines, ProgressLine } from './output';
import type { ReplayOptions } from './replaying';
import type { Targets } from './targets';

const DEFAULT_FILE = 'coverage/lcov.info';

const LCOV_START = /^\s*(?:TN:|SF:|$)/;
const HEAD_BYTES = 64;

function findLoss(file: string, junit: string | undefined): string | undefined {
  if (junit !== undefined && path.resolve(junit) === path.resolve(file))
    return 'that is the JUnit report. Name another file.';
  const head = statOf(file)?.isFile() ? unlessThrown(() => readHead(file, HEAD_BYTES).toString()) : '';
  return head !== undefined && LCOV_START.test(head)
    ? undefined
    : 'it holds something else than LCOV. Name another file with --coverage-file, or delete it.';
}

/** What `run --coverage` writes. */
export class LcovFile {
  /**
   * It throws if the file would replace anything but LCOV, as "--coverage-file src/main.js" asks for by accident.
   * It writes nothing yet, since a fixture might see that.
   */
  constructor(
    private readonly targets: Targets,
    private readonly file = DEFAULT_FILE,
    junit?: string,
  ) {
    const objection =
      findObjection(path.resolve(file), targets.fixtures, targets.projects) ?? findLoss(file, junit);
    if (objection !== undefined) throw new Error(`cannot write the coverage to "${file}": ${objection}`);
  }

  /** So that an earlier run's lines never stand for this one. */
  empty(): void {
    if (statOf(this.file)) this.write([]);
  }

  /** Measures the fixtures that have these results. Returns the exit status. */
  async measure(
    results: readonly Result[],
    pool: Pool,
    { signal, json, verbose }: ReplayOptions & { signal: AbortSignal },
  ): Promise<number> {
    this.empty();
    if (signal.aborted) return EXIT.ok;
    // A shard may have no fixtures, and its file is still collected.
    if (results.length === 0) {
      this.write([]);
      return EXIT.ok;
    }
    const progress = new ProgressLine();
    const coverage = await measureLines(results, this.targets.projects, pool, {
      signal,
      onProgress: (done, count) => progress.show(`Measuring coverage ${done}/${count}`),
      onBuildOutput(text) {
        if (!verbose) return;
        progress.clear();
        process.stderr.write(visible(text));
      },
    }).finally(() => progress.clear());
    if (!coverage) return EXIT.ok;

    const isEmpty = coverage.files.length === 0;
    for (const warning of coverage.warnings)
      printError(`${isEmpty ? 'no coverage' : 'coverage'}: ${warning}`);
    if (isEmpty) return EXIT.errored;
    this.write(coverage.files);
    const said = `${summaryOf(coverage.files)} Wrote ${visible(this.file)}.`;
    printLines([said], json ? process.stderr : process.stdout);
    return EXIT.ok;
  }

  private write(files: readonly CoveredFile[]): void {
    const text = lcovOf(files, (each) => relativePath(process.cwd(), each));
    try {
      mkdirSync(path.dirname(this.file), { recursive: true });
      writeFileSync(this.file, text);
    } catch (error) {
      throw new Error(
        `cannot write the coverage to "${this.file}": ${describeSystemError(error)}. Give --coverage-file another file.`,
        { cause: error },
      );
    }
  }
}
