import * as vscode from 'vscode';
import type { Report, RunEvent, StepOutcome } from '../server/protocol';
import { runContinuously } from './continuous';
import { serverStoppedReport, testMessages } from './messages';
import { mayExecute, nameOf, notifyFailure } from './notices';
import { OutdatedResults } from './outdated';
import type { Server } from './server';
import { isStep, pathOfItem } from './step-items';
import { StepProgress } from './step-progress';
import type { Tree } from './tree';

export type Shown =
  | { kind: 'queued'; items: vscode.TestItem[] }
  | { kind: 'output'; text: string }
  | { kind: 'step'; item: vscode.TestItem; outcome: StepOutcome; messages: vscode.TestMessage[] }
  | { kind: 'result'; item: vscode.TestItem; report: Report; messages: vscode.TestMessage[] };

/** What a profile has to work with while its test run lasts. */
export interface RunUnderWay {
  run: vscode.TestRun;
  /** The server's events with this id are shown in the run. */
  runId: number;
  paths: string[];
  cancel: vscode.CancellationTokenSource;
  show: (event: RunEvent) => void;
  replay: (paths: string[]) => Promise<unknown>;
}

/** Turns a request to run tests into a run on the server, and its events into test results. */
export class Runs {
  /** The fixtures that have a player open. Only those flows get a video. */
  readonly played = new Set<string>();
  private made: vscode.TestRunProfile | undefined;
  private readonly shown = new vscode.EventEmitter<Shown>();
  /** What has been handed to a test run, which VS Code gives no way to read back. */
  readonly onDidShow = this.shown.event;
  private readonly outdated: OutdatedResults;
  private readonly continuous = new Map<vscode.TestRunRequest, vscode.CancellationToken>();
  private lastRunId = 0;

  constructor(
    private readonly tree: Tree,
    private readonly server: Server,
  ) {
    this.outdated = new OutdatedResults(tree, server);
  }

  /** It is made when it is first needed, like the tree's controller. */
  profile(): vscode.TestRunProfile {
    const { tree, server } = this;
    const handler = async (request: vscode.TestRunRequest, token: vscode.CancellationToken) => {
      await this.searchFor(request);
      if (!request.continuous) await this.run(request, token);
      else if (mayExecute()) {
        this.continuous.set(request, token);
        await runContinuously(
          server,
          () => this.fixturesOf(request),
          (paths) => this.run(this.requestFor(paths, this.profile(), true), token),
          token,
        );
      }
    };
    this.made ??= tree.controller.createRunProfile(
      'Replay',
      vscode.TestRunProfileKind.Run,
      handler,
      true,
      undefined,
      true,
    );
    return this.made;
  }

  replay(paths: readonly string[]): Promise<Report[]> {
    return this.run(this.requestFor(paths, this.profile()));
  }

  requestFor(
    paths: readonly string[],
    profile: vscode.TestRunProfile,
    continuous = false,
  ): vscode.TestRunRequest {
    return new vscode.TestRunRequest(this.itemsOf(paths), undefined, profile, continuous, true);
  }

  /** Those of `paths` that no continuous run replays by itself. */
  withoutContinuous(paths: readonly string[]): string[] {
    for (const [request, token] of this.continuous)
      if (token.isCancellationRequested) this.continuous.delete(request);
    const covered = new Set([...this.continuous.keys()].flatMap((request) => this.fixturesOf(request)));
    return paths.filter((path) => !covered.has(path));
  }

  /** A folder may hold fixtures of which no file event has told. */
  async searchFor({ include }: vscode.TestRunRequest): Promise<void> {
    if (include?.some((item) => this.tree.isFolder(item.id)) ?? true) await this.tree.search();
  }

  /** A step needs those before it, so its whole fixture runs, and none can be left out. */
  private fixturesOf({ include, exclude = [] }: vscode.TestRunRequest): string[] {
    const excluded = new Set(this.tree.fixturesAt(exclude.filter((item) => !isStep(item)).map(pathOfItem)));
    return this.tree.fixturesAt(include?.map(pathOfItem)).filter((path) => !excluded.has(path));
  }

  /** A profile that does more than replay gives `perform`. */
  async run(
    request: vscode.TestRunRequest,
    token?: vscode.CancellationToken,
    perform = ({ paths, replay }: RunUnderWay) => replay(paths),
  ): Promise<Report[]> {
    const paths = this.fixturesOf(request);
    if (paths.length === 0 || !mayExecute()) return [];

    const run = this.tree.controller.createTestRun(request);
    const runId = ++this.lastRunId;
    const reports = new Map<string, Report>();
    const programs = new Set<string>();
    const progress = new StepProgress(this.tree);
    const cancel = new vscode.CancellationTokenSource();
    const show = (event: RunEvent) => {
      if (event.kind === 'result') reports.set(event.report.path, event.report);
      this.show(run, event, programs, progress);
    };
    const listeners = vscode.Disposable.from(
      cancel,
      progress,
      this.outdated.spare(paths),
      ...[run.token, token ?? run.token].map((each) => each.onCancellationRequested(() => cancel.cancel())),
      this.server.on('retake/runEvent', (notice) => {
        if (notice.runId === runId) show(notice.event);
      }),
    );
    try {
      const items = this.itemsOf(paths);
      for (const item of items) run.enqueued(item);
      this.shown.fire({ kind: 'queued', items });
      const replay = (some: string[]) =>
        this.server.ask('retake/run', { runId, paths: some, played: [...this.played] }, cancel.token);
      await perform({ run, runId, paths, cancel, show, replay });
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

  private show(run: vscode.TestRun, event: RunEvent, programs: Set<string>, progress: StepProgress): void {
    switch (event.kind) {
      case 'output':
        this.print(run, event.text);
        break;
      case 'started':
        for (const item of this.itemsOf(event.paths)) run.started(item);
        break;
      case 'step':
        progress.show(event.path, event.index, event.count);
        break;
      case 'result': {
        const { report, steps } = event;
        progress.end(report.path);
        if (report.ran !== undefined && !programs.has(report.ran)) this.print(run, `Ran ${report.ran}\n`);
        programs.add(report.ran ?? '');
        for (const item of this.itemsOf([report.path])) this.showResult(run, item, report, steps);
      }
    }
  }

  private showResult(
    run: vscode.TestRun,
    item: vscode.TestItem,
    report: Report,
    steps: readonly StepOutcome[] = [],
  ): void {
    const { verdict, reason } = report;
    const messages = testMessages(report);
    // The last row stands for any steps after it, and the row -1 is the fixture's own.
    const rows = report.messages.map(({ step = -1 }) => Math.min(step, steps.length - 1));
    const messagesAt = (row: number) => messages.filter((_, index) => rows[index] === row);
    // What an earlier run said of its steps would count towards this result.
    if (steps.length === 0) item.children.forEach((step) => run.skipped(step));
    const items = steps.length > 0 ? this.tree.showSteps(item, steps) : [];
    for (const [row, outcome] of steps.entries()) {
      const [step = item, own] = [items[row], messagesAt(row)];
      setState(run, step, outcome, own);
      this.shown.fire({ kind: 'step', item: step, outcome, messages: own });
    }
    setState(run, item, report, messagesAt(-1));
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

function setState(
  run: vscode.TestRun,
  item: vscode.TestItem,
  { verdict, durationMs }: Pick<Report, 'verdict' | 'durationMs'>,
  messages: vscode.TestMessage[],
): void {
  if (verdict === 'passed') run.passed(item, durationMs);
  else if (verdict === 'skipped') run.skipped(item);
  else if (verdict === 'errored') run.errored(item, messages, durationMs);
  else run.failed(item, messages, durationMs);
}
