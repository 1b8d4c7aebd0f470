import * as vscode from 'vscode';
import { COMMANDS, type Message } from '../server/protocol';
import { DebugSessions } from './debug-sessions';
import { errorReport } from './messages';
import { nameOf, notify } from './notices';
import type { Runs, RunUnderWay } from './runs';
import type { Server } from './server';
import { registerOnFixture } from './targets';
import type { Tree } from './tree';

/** The Debug profile and command. */
export class Debug implements vscode.Disposable {
  private made: vscode.TestRunProfile | undefined;
  private readonly command: vscode.Disposable;

  constructor(
    private readonly tree: Tree,
    private readonly server: Server,
    private readonly runs: Runs,
  ) {
    this.command = registerOnFixture(COMMANDS.debug, tree, async (path) => {
      await this.run(runs.requestFor([path], this.profile()));
    });
  }

  profile(): vscode.TestRunProfile {
    this.made ??= this.tree.controller.createRunProfile(
      'Debug',
      vscode.TestRunProfileKind.Debug,
      async (request, token) => {
        await this.runs.searchFor(request);
        await this.run(request, token);
      },
      true,
    );
    return this.made;
  }

  dispose(): void {
    this.command.dispose();
  }

  /** One fixture after another. A debugger prints lines and changes values, so each verdict comes from a plain replay. */
  private run(request: vscode.TestRunRequest, token?: vscode.CancellationToken): Promise<unknown> {
    return this.runs.run(request, token, async (underWay) => {
      let hasNotified = false;
      for (const path of underWay.paths) {
        const fault = await this.debug(path, underWay);
        if (underWay.cancel.token.isCancellationRequested) throw new vscode.CancellationError();
        if (!fault) {
          underWay.show({
            kind: 'output',
            text: `Replaying ${nameOf(path)} without the debugger, for its verdict.\n`,
          });
          await underWay.replay([path]);
          continue;
        }
        const report = errorReport(path, `cannot be debugged: ${fault.text}`, fault.place);
        underWay.show({ kind: 'result', report });
        if (!hasNotified) notify('warning', `${nameOf(path)} ${report.reason}`);
        hasNotified = true;
      }
    });
  }

  /** Returns why the fixture could not be debugged. */
  private async debug(
    path: string,
    { run, runId, cancel, show }: RunUnderWay,
  ): Promise<(Partial<Message> & { text: string }) | null> {
    const { server } = this;
    const stop = new vscode.CancellationTokenSource();
    const failures: string[] = [];
    const sessions = new DebugSessions(path, run, {
      tell: (message) => void server.tell('retake/debugger', { runId, message }),
      stop(why) {
        if (why !== undefined) failures.push(why);
        (why === undefined ? cancel : stop).cancel();
      },
    });
    const listeners = vscode.Disposable.from(
      sessions,
      stop,
      cancel.token.onCancellationRequested(() => stop.cancel()),
      server.on('retake/debuggee', (notice) => {
        if (notice.runId === runId) void sessions.start(notice.debuggee);
      }),
    );
    try {
      show({ kind: 'started', paths: [path] });
      const fault = await server.ask('retake/debug', { runId, path }, stop.token);
      return failures[0] === undefined ? fault : { text: failures[0] };
    } finally {
      listeners.dispose();
    }
  }
}
