import path from 'node:path';
import type { LaunchDebuggee } from '../../model/debugging';
import type { Fixture } from '../../model/fixture';
import { RELAY_SCRIPT, type RelayRequest } from '../../os/debug/requests';
import type { Project } from '../../project/project';
import { resolveCommand } from './prepare';
import type { DebugSite } from '../replay';

/** The programs that the config's `debug` leaves to launch configurations. A relay runs in place of each. */
export class Launches {
  private readonly names: string[];

  constructor(
    private readonly project: Project,
    private readonly fixture: Fixture,
  ) {
    this.names = Object.keys(project.config.debug ?? {});
  }

  /** As under `programs`, so that a shell step or a child process reaches the relay too. */
  get relays(): Record<string, string[]> {
    const script = path.join(__dirname, 'lib', RELAY_SCRIPT);
    return Object.fromEntries(this.names.map((name) => [name, [process.execPath, script, name]]));
  }

  /** In a desktop editor, what runs the relay is the editor itself. */
  get variables(): NodeJS.ProcessEnv {
    return this.names.length > 0 && process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};
  }

  /** Whether a step evidently starts one. */
  get isStarted(): boolean {
    return this.names.some((name) => this.wordFor(name) !== undefined);
  }

  /** The command that the relay stands for, or why there is none. */
  describe(
    { name, args, cwd, env, hasInput }: RelayRequest,
    { placeholders, env: own }: DebugSite,
  ): Omit<LaunchDebuggee, 'stdin'> | string {
    const { project } = this;
    const command = resolveCommand([this.wordFor(name) ?? name], { project, placeholders, cwd, env: own });
    if (typeof command === 'string') return command;
    const variables = Object.entries(env).flatMap(([key, value]) =>
      value === undefined || key in this.variables ? [] : [[key, value] as const],
    );
    return {
      kind: 'launch',
      name,
      configuration: project.config.debug?.[name] ?? '',
      executable: command.executable,
      leadingArgs: command.leadingArgs ?? [],
      args,
      cwd,
      env: Object.fromEntries(variables),
      hasInput,
    };
  }

  /** A step may name it by a path. */
  private wordFor(name: string): string | undefined {
    return this.fixture.steps
      .map(({ args }) => args[0])
      .find((word = '') => path.win32.basename(word) === name);
  }
}
