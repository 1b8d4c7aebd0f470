import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as vscode from 'vscode';
import type { Debuggee, FromDebugger, LaunchDebuggee, LaunchEnd } from '../server/protocol';
import { filledConfiguration, STDIN_VARIABLE, unshielded } from './launch-configuration';
import { notify } from './notices';

/** Marks a configuration as Retake's, and says which of its sessions it is. */
const KEY = 'retakeSession';

/** As much of the Debug Adapter Protocol as is read here. */
interface AdapterMessage {
  type: string;
  command?: string;
  event?: string;
  success?: boolean;
  body?: { category?: string; output?: string; exitCode?: number };
}

const RESUMES = ['continue', 'next', 'stepIn', 'stepOut'];

export interface SessionListener {
  tell(message: FromDebugger): void;
  /** The user has stopped the debugger, or with `why`, it could not start. */
  stop(why?: string): void;
}

/** The debug sessions of one run of a fixture: one for each process. */
export class DebugSessions implements vscode.Disposable {
  private readonly started = new Map<string, { debuggee: Debuggee; end: LaunchEnd }>();
  private readonly live = new Set<vscode.DebugSession>();
  private readonly paused = new Set<vscode.DebugSession>();
  private readonly ending = new Set<vscode.DebugSession>();
  private readonly listeners: vscode.Disposable;
  private readonly folder: vscode.WorkspaceFolder | undefined;
  private isOver = false;

  constructor(
    private readonly fixture: string,
    private readonly testRun: vscode.TestRun,
    private readonly listener: SessionListener,
  ) {
    this.folder = vscode.workspace.getWorkspaceFolder(vscode.Uri.file(fixture));
    this.listeners = vscode.Disposable.from(
      vscode.debug.registerDebugAdapterTrackerFactory('*', {
        createDebugAdapterTracker: (session) => this.track(session),
      }),
      vscode.debug.onDidTerminateDebugSession((session) => this.noteEnd(session)),
    );
  }

  async start(debuggee: Debuggee): Promise<void> {
    const configuration = debuggee.kind === 'node' ? this.attaching(debuggee) : this.launching(debuggee);
    if (typeof configuration === 'string') {
      this.listener.stop(configuration);
      return;
    }
    const key = randomUUID();
    this.started.set(key, { debuggee, end: { code: 0, stdout: '', stderr: '' } });
    const unshielding = vscode.debug.registerDebugConfigurationProvider(configuration.type, {
      resolveDebugConfigurationWithSubstitutedVariables: (_, each) =>
        each[KEY] === key ? unshielded(each) : each,
    });
    const options = { testRun: this.testRun, suppressSaveBeforeStart: true };
    const hasStarted = await Promise.resolve(
      vscode.debug.startDebugging(this.folder, { ...configuration, [KEY]: key }, options),
    ).catch(() => false);
    unshielding.dispose();
    if (!hasStarted && !this.isOver)
      this.listener.stop(
        `the debugger did not start for "${configuration.name}". Check that an extension for the type "${configuration.type}" is installed and enabled.`,
      );
  }

  /** Ends the sessions that are left. */
  dispose(): void {
    this.isOver = true;
    this.listeners.dispose();
    for (const session of this.live)
      if (!session.parentSession && !this.ending.has(session)) void vscode.debug.stopDebugging(session);
  }

  private attaching({ url, script }: Extract<Debuggee, { kind: 'node' }>): vscode.DebugConfiguration {
    return {
      type: 'node',
      request: 'attach',
      name: `Retake: ${path.basename(script).replaceAll('${', '$ {') || 'node'}`,
      websocketAddress: url,
      // Each child asks for a session of its own.
      autoAttachChildProcesses: false,
      attachExistingChildren: false,
      skipFiles: ['<node_internals>/**', '**/lib/debug-hook.js'],
      resolveSourceMapLocations: ['**', '!**/node_modules/**'],
    };
  }

  private launching(debuggee: LaunchDebuggee): vscode.DebugConfiguration | string {
    const { configuration: name } = debuggee;
    const {
      workspaceFolderValue = [],
      workspaceValue = [],
      globalValue = [],
    } = vscode.workspace
      .getConfiguration('launch', vscode.Uri.file(this.fixture))
      .inspect<vscode.DebugConfiguration[]>('configurations') ?? {};
    const own = [workspaceFolderValue, workspaceValue, globalValue].flat().find((each) => each.name === name);
    if (!own)
      return `there is no launch configuration "${name}". Add it to .vscode/launch.json, or correct "${debuggee.name}" under "debug" in retake.jsonc.`;
    if (own.request !== 'launch')
      return `the launch configuration "${name}" has to start the program. Give it "request": "launch".`;
    if (debuggee.hasInput && !JSON.stringify(own).includes(STDIN_VARIABLE))
      notify(
        'warning',
        `"${debuggee.name}" does not get its input. Have the launch configuration "${name}" read it from the file ${STDIN_VARIABLE}.`,
      );
    return filledConfiguration(own, debuggee) as vscode.DebugConfiguration;
  }

  private startedFor(session: vscode.DebugSession): { debuggee: Debuggee; end: LaunchEnd } | undefined {
    const { parentSession, configuration } = session;
    return parentSession ? this.startedFor(parentSession) : this.started.get(String(configuration[KEY]));
  }

  private track(session: vscode.DebugSession): vscode.DebugAdapterTracker | undefined {
    const end = this.startedFor(session)?.end;
    if (!end) return undefined;
    this.live.add(session);
    return {
      onWillReceiveMessage: ({ command = '' }: AdapterMessage) => {
        if (RESUMES.includes(command)) this.setPaused(session, false);
        // The editor also disconnects from a program that has ended by itself.
        else if (['terminate', 'disconnect'].includes(command) && !this.isEnding(session))
          this.listener.stop();
      },
      onDidSendMessage: ({ event, command, success, body = {} }: AdapterMessage) => {
        if (event === 'stopped' || event === 'continued') this.setPaused(session, event === 'stopped');
        if (event === 'terminated' || event === 'exited') this.ending.add(session);
        if (event === 'exited' && !session.parentSession) end.code = body.exitCode ?? 0;
        if (event === 'output' && (body.category === 'stdout' || body.category === 'stderr'))
          end[body.category] += body.output ?? '';
        if (success === false && command === 'launch') this.ending.add(session);
      },
    };
  }

  private isEnding(session: vscode.DebugSession | undefined): boolean {
    return session !== undefined && (this.ending.has(session) || this.isEnding(session.parentSession));
  }

  private setPaused(session: vscode.DebugSession, isPaused: boolean): void {
    if (isPaused) this.paused.add(session);
    else this.paused.delete(session);
    this.listener.tell({ kind: 'paused', paused: this.paused.size > 0 });
  }

  private noteEnd(session: vscode.DebugSession): void {
    const started = this.startedFor(session);
    if (!started) return;
    this.live.delete(session);
    this.setPaused(session, false);
    if (!session.parentSession && started.debuggee.kind === 'launch')
      this.listener.tell({ kind: 'ended', id: started.debuggee.id, ...started.end });
  }
}
