import { readdirSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { visible } from '../../base/display';
import { unlessThrown } from '../../base/unless-thrown';
import type { Debuggee, FromDebugger } from '../../model/debugging';
import type { Additions } from '../../os/additions';
import { DEBUG_VARIABLE, fileOf, HOOK_SCRIPT, leave, type Request } from '../../os/debug/requests';
import { readIfPresent } from '../../os/disk';
import { isAlive } from '../../os/process-table';
import { Echo } from '../../secrets/echo';
import type { DebugContext, DebugSite } from '../replay';
import type { Launches } from './debug-launches';

const POLL_MS = 25;

export interface DebugListener {
  onDebuggee(debuggee: Debuggee): void;
  /** What the program prints, fit to be shown. */
  onOutput(text: string): void;
}

/** Stands between the processes of one run and the editor's debugger. They leave their requests in `folder`. */
export class Debugging implements DebugContext {
  /** Why a program could not be handed to the debugger. */
  fault: string | undefined;
  private readonly requests = new Map<string, Request>();
  private readonly echoes = new Map<string, Echo>();
  private site: DebugSite | undefined;
  private timer: NodeJS.Timeout | undefined;
  private paused = false;

  constructor(
    private readonly folder: string,
    private readonly launches: Launches,
    private readonly listener: DebugListener,
    private readonly cancelled: AbortSignal,
  ) {}

  get hasDebugged(): boolean {
    return this.requests.size > 0;
  }

  begin(site: DebugSite): Additions[] {
    this.site = site;
    this.timer = setInterval(() => this.look(), POLL_MS);
    return [
      {
        variables: { [DEBUG_VARIABLE]: this.folder, ...this.launches.variables },
        nodeScripts: [path.join(__dirname, 'lib', HOOK_SCRIPT)],
      },
      // Or each Node process would print the address of its inspector.
      {
        variablesFor: ({ NODE_OPTIONS = '' }) => ({
          NODE_OPTIONS: `--inspect-publish-uid=http ${NODE_OPTIONS}`,
        }),
      },
    ];
  }

  isHeld(): boolean {
    // At a terminal, a launched program's keys are the user's to type.
    const holds = (request: Request) => request.kind === 'node' || request.onTerminal;
    const waiting = this.look().some((request) => holds(request) && isAlive(request.pid));
    return (this.paused || waiting) && !this.cancelled.aborted;
  }

  async whileHeld(): Promise<number> {
    const started = performance.now();
    while (this.isHeld()) await delay(POLL_MS);
    return performance.now() - started;
  }

  onOutput(stream: string, chunk: Buffer): void {
    if (!this.site) return;
    const echo =
      this.echoes.get(stream) ??
      new Echo(this.site.placeholders.redactor, (text) => this.listener.onOutput(visible(text)));
    this.echoes.set(stream, echo);
    echo.write(chunk);
  }

  hear(message: FromDebugger): void {
    if (message.kind === 'paused') this.paused = message.paused;
    else if (this.timer && this.requests.has(message.id))
      leave(fileOf(this.folder, message.id, 'end'), message);
  }

  end(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    for (const echo of this.echoes.values()) echo.end();
  }

  /** Passes on the new requests, and returns all that still wait. */
  private look(): Request[] {
    return (unlessThrown(() => readdirSync(this.folder)) ?? []).flatMap((name) => {
      const { name: id, ext } = path.parse(name);
      return ext === '.request' ? (this.requests.get(id) ?? this.take(id) ?? []) : [];
    });
  }

  private take(id: string): Request | undefined {
    const text = readIfPresent(fileOf(this.folder, id, 'request'));
    if (text === undefined || !this.site) return undefined;
    const request = JSON.parse(text) as Request;
    this.requests.set(id, request);
    if (request.kind === 'node') {
      this.listener.onDebuggee({ kind: 'node', id, url: request.url, script: request.script });
      return request;
    }
    const launch = this.launches.describe(request, this.site);
    if (typeof launch === 'string') {
      this.fault ??= launch;
      this.hear({ kind: 'ended', id, code: 127, stdout: '', stderr: '' });
      return request;
    }
    // Retake sees neither the keys nor the signals that the program gets, so no answer may wait for one.
    this.site.traffic?.gaveInput(Number.MAX_SAFE_INTEGER);
    this.listener.onDebuggee({ ...launch, id, stdin: fileOf(this.folder, id, 'stdin') });
    return request;
  }
}
