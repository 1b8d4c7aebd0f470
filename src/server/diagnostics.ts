import { setImmediate as nextTurn } from 'node:timers/promises';
import { DiagnosticSeverity, type Connection, type Diagnostic } from 'vscode-languageserver/node';
import { visible } from '../base/display';
import { remember } from '../base/remember';
import { isError, type Problem } from '../base/source';
import { checkFile, distinctProblems } from '../engine/check';
import { uriOf } from './buffers';
import type { Change, Workspace } from './workspace';

/** Requests are answered between slices, so checking a large workspace holds nothing up. */
const SLICE_MS = 20;

/** Checks every fixture and config, open or not, and publishes each problem in the file that it is in. */
export class Diagnostics {
  private readonly problemsByChecked = new Map<string, Problem[]>();
  private published = new Map<string, string>();
  private readonly queue = new Set<string>();
  private working = false;
  private ofResults: Problem[] = [];

  constructor(
    private readonly connection: Connection,
    private readonly workspace: Workspace,
    private readonly onChecked: () => void,
  ) {}

  /** The first error of each fixture, config and folder, as last checked. */
  errors(): Problem[] {
    const firsts = [...this.problemsByChecked.values()].flatMap((problems) => problems.find(isError) ?? []);
    return distinctProblems([...this.workspace.discovery.problems, ...firsts]);
  }

  update({ edited, settingsChanged }: Change): void {
    const { configs, fixtures } = this.workspace.discovery;
    for (const file of settingsChanged ? [...configs, ...fixtures] : edited) this.queue.add(file);
    if (!this.working) void this.work();
  }

  showResults(problems: Problem[]): void {
    this.ofResults = problems;
    this.publish();
  }

  private async work(): Promise<void> {
    this.working = true;
    let sliceEnd = performance.now() + SLICE_MS;
    for (const file of this.queue) {
      this.queue.delete(file);
      const problems = checkFile(file, this.workspace.projects);
      if (problems.length > 0) this.problemsByChecked.set(file, problems);
      else this.problemsByChecked.delete(file);
      if (performance.now() < sliceEnd) continue;
      await nextTurn();
      sliceEnd = performance.now() + SLICE_MS;
    }
    this.working = false;
    this.publish();
    this.onChecked();
  }

  private publish(): void {
    const { workspace, problemsByChecked } = this;
    for (const file of problemsByChecked.keys()) {
      if (!workspace.isFixture(file) && !workspace.discovery.configs.includes(file))
        problemsByChecked.delete(file);
    }
    const byFile = new Map(Array.from(this.published.keys(), (file): [string, Diagnostic[]] => [file, []]));
    for (const problem of distinctProblems(
      [workspace.discovery.problems, this.ofResults, ...problemsByChecked.values()].flat(),
    )) {
      const severity = isError(problem) ? DiagnosticSeverity.Error : DiagnosticSeverity.Warning;
      const diagnostic = {
        range: problem.range,
        message: visible(problem.message),
        severity,
        source: 'retake',
      };
      remember(byFile, problem.path, () => []).push(diagnostic);
    }
    const before = this.published;
    this.published = new Map();
    for (const [file, diagnostics] of byFile) {
      const key = JSON.stringify(diagnostics);
      if (key !== before.get(file)) void this.connection.sendDiagnostics({ uri: uriOf(file), diagnostics });
      if (diagnostics.length > 0) this.published.set(file, key);
    }
  }
}
