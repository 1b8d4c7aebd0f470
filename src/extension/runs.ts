import * as vscode from 'vscode';
import type { Report, RunEvent } from '../server/protocol';
import { runContinuously } from './continuous';
import { serverStoppedReport, testMessages } from './messages';
import { mayExecute, nameOf, notifyFailure } from './notices';
import { OutdatedResults } from './outdated';
import type { Server } from './server';
import type { Tree } from './tree';

export type Shown =
  | { kind: 'queued'; items: vscode.TestItem[] }
  | { kind: 'output'; text: string }
  | { kind: 'result'; item: vscode.TestItem; report: Report; messages: vscode.TestMessage[] };

/** Turns a request to run tests into a run on the server, and its events into test results. */
export class Runs {
  readonly profile: vscode.TestRunProfile;
  private readonly shown = new vscode.EventEmitter<Shown>();
  /** What has been handed to a test run, which VS Code gives no way to read back. */
  readonly onDidShow = this.shown.event;
  private readonly outdated: OutdatedResults;
  private lastRunId = 0;

  constructor(
    private readonly controller: vscode.TestController,
    private readonly tree: Tree,
    private readonly server: Server,
  ) {
    this.outdated = new OutdatedResults(controller, tree, server);
    const handler = async (request: vscode.TestRunRequest, token: vscode.CancellationToken) => {
      if (request.include?.some((item) => item.canResolveChildren) ?? true) await tree.search();
      if (!request.continuous) await this.run(request, token);
      else if (mayExecute())
        await runContinuously(
          server,
          () => this.fixturesOf(request),
          (paths) => this.run(this.requestFor(paths, true), token),
          token,
        );
    };
    this.profile = controller.createRunProfile(
      'Replay',
      vscode.TestRunProfileKind.Run,
      handler,
      true,
      undefined,
      true,
    );
  }

  replay(paths: readonly string[]): Promise<Report[]> {
    return this.run(this.requestFor(paths, false));
  }

  private requestFor(paths: readonly string[], continuous: boolean): vscode.TestRunRequest {
    return new vscode.TestRunRequest(this.itemsOf(paths), undefined, this.profile, continuous, true);
  }

  private fixturesOf({ include, exclude = [] }: vscode.TestRunRequest): string[] {
    const excluded = new Set(this.tree.fixturesAt(exclude.map((item) => item.id)));
    return this.tree.fixturesAt(include?.map((item) => item.id)).filter((path) => !excluded.has(path));
  }

  private async run(request: vscode.TestRunRequest, token?: vscode.CancellationToken): Promise<Report[]> {
    const paths = this.fixturesOf(request);
    if (paths.length === 0 || !mayExecute()) return [];

    const run = this.controller.createTestRun(request);
    const runId = ++this.lastRunId;
    const reports = new Map<string, Report>();
    const programs = new Set<string>();
    const cancel = new vscode.CancellationTokenSource();
    const listeners = vscode.Disposable.from(
      cancel,
      this.outdated.spare(paths),
      ...[run.token, token ?? run.token].map((each) => each.onCancellationRequested(() => cancel.cancel())),
      this.server.on('retake/runEvent', (notice) => {
        if (notice.runId !== runId) return;
        if (notice.event.kind === 'result') reports.set(notice.event.report.path, notice.event.report);
        this.show(run, notice.event, programs);
      }),
    );
    try {
      const items = this.itemsOf(paths);
      for (const item of items) run.enqueued(item);
      this.shown.fire({ kind: 'queued', items });
      await this.server.ask('retake/run', { runId, paths }, cancel.token);
    } catch (error) {
      const unanswered = paths.filter((path) => !reports.has(path));
      if (cancel.token.isCancellationRequested) {
        for (const item of this.itemsOf(unanswered)) run.skipped(item);
      } else {
        for (const item of this.itemsOf(unanswered)) this.showResult(run, item, serverStoppedReport(item.id));
        notifyFailure(error);
      }
    } finally {
      run.end();
      listeners.dispose();
    }
    return [...reports.values()];
  }

  /** A fixture that was renamed or deleted during the run has no item, and is passed over. */
  private itemsOf(paths: readonly string[]): vscode.TestItem[] {
    return paths.flatMap((path) => this.tree.item(path) ?? []);
  }

  private show(run: vscode.TestRun, event: RunEvent, programs: Set<string>): void {
    switch (event.kind) {
      case 'output':
        this.print(run, event.text);
        break;
      case 'started':
        for (const item of this.itemsOf(event.paths)) run.started(item);
        break;
      case 'result': {
        const { report } = event;
        if (report.ran !== undefined && !programs.has(report.ran)) this.print(run, `Ran ${report.ran}\n`);
        programs.add(report.ran ?? '');
        for (const item of this.itemsOf([report.path])) this.showResult(run, item, report);
      }
    }
  }

  private showResult(run: vscode.TestRun, item: vscode.TestItem, report: Report): void {
    const { verdict, reason, durationMs } = report;
    const messages = testMessages(report);
    if (verdict === 'passed') run.passed(item, durationMs);
    else if (verdict === 'skipped') run.skipped(item);
    else if (verdict === 'errored') run.errored(item, messages, durationMs);
    else run.failed(item, messages, durationMs);
    this.print(
      run,
      `${verdict.padEnd(8)} ${nameOf(item.id)}${reason && `: ${reason.split('\n', 1)[0] ?? ''}`}\n`,
    );
    for (const { text, place } of report.warnings ?? [])
      this.print(run, `warning  ${nameOf(place.path)}:${place.range.start.line + 1}: ${text}\n`, item);
    this.shown.fire({ kind: 'result', item, report, messages });
  }

  private print(run: vscode.TestRun, text: string, item?: vscode.TestItem): void {
    run.appendOutput(text.replace(/\r?\n/g, '\r\n'), undefined, item);
    this.shown.fire({ kind: 'output', text });
  }
}
