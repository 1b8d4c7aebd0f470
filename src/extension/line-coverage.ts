import * as vscode from 'vscode';
import type { LineCoverage } from '../server/protocol';
import { notify } from './notices';
import type { Runs, RunUnderWay } from './runs';
import type { Server } from './server';
import type { Tree } from './tree';

type Lines = LineCoverage['files'][number]['lines'];

/** VS Code hands this same object back when it wants the lines. */
class CoveredFile extends vscode.FileCoverage {
  constructor(
    path: string,
    private readonly lines: Lines,
    /** By the indexes in `lines`. A fixture that has been deleted since has no item. */
    private readonly items: readonly (vscode.TestItem | undefined)[],
  ) {
    const reached = lines.filter(({ fixtures }) => fixtures.length > 0);
    const reaching = [...new Set(reached.flatMap(({ fixtures }) => fixtures))].sort((a, b) => a - b);
    super(
      vscode.Uri.file(path),
      new vscode.TestCoverageCount(reached.length, lines.length),
      undefined,
      undefined,
      reaching.flatMap((index) => items[index] ?? []),
    );
  }

  statements(only?: vscode.TestItem): vscode.StatementCoverage[] {
    const index = only && this.items.findIndex((item) => item?.id === only.id);
    return this.lines.map(
      ({ line, fixtures }) =>
        new vscode.StatementCoverage(
          index === undefined ? fixtures.length : fixtures.includes(index),
          new vscode.Position(line - 1, 0),
        ),
    );
  }
}

/** Replays as the Replay profile does, and then shows which lines the fixtures reach. */
export function createCoverageProfile(tree: Tree, runs: Runs, server: Server): vscode.TestRunProfile {
  const perform = async ({ run, runId, paths, cancel, replay }: RunUnderWay) => {
    await replay(paths);
    if (cancel.token.isCancellationRequested) return;
    const coverage = await server.ask('retake/lineCoverage', { runId, paths }, cancel.token);
    if (!coverage) return;
    const items = coverage.fixtures.map((path) => tree.item(path));
    for (const { path, lines } of coverage.files) run.addCoverage(new CoveredFile(path, lines, items));
    warn(coverage);
  };
  const profile = tree.controller.createRunProfile(
    'Coverage',
    vscode.TestRunProfileKind.Coverage,
    async (request, token) => {
      await runs.searchFor(request);
      await runs.run(request, token, perform);
    },
    true,
  );
  const load = (file: vscode.FileCoverage, only?: vscode.TestItem) =>
    Promise.resolve(file instanceof CoveredFile ? file.statements(only) : []);
  profile.loadDetailedCoverage = (_, file) => load(file);
  profile.loadDetailedCoverageForTest = (_, file, item) => load(file, item);
  return profile;
}

function warn({ files, warnings: [first, ...rest] }: LineCoverage): void {
  if (first === undefined) return;
  const others = rest.length > 0 ? ` (and ${rest.length} more)` : '';
  notify('warning', `${files.length === 0 ? 'No coverage' : 'Coverage'}: ${first}${others}`, {
    'Show Output': () => vscode.commands.executeCommand('testing.showMostRecentOutput'),
  });
}
