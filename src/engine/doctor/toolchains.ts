import path from 'node:path';
import { excerpt } from '../../base/display';
import { remember } from '../../base/remember';
import type { Place } from '../../base/source';
import type { RunContext } from '../../drivers/replay';
import { toolCommand } from '../../drivers/tool';
import { isWithin, relativePath } from '../../os/disk';
import type { Command } from '../../os/launch';
import { describeEnding, succeeded, supervise } from '../../os/supervise';
import type { Findings } from './findings';

const KNOWN = /^(?:node|npm|pnpm|yarn|bun|deno|python[\d.]*|ruby|perl|php|java|go|cargo|rustc)$/;
const INSTALLED = /(?:^|\/)(?:\.?venv|shims|node_modules|\.cargo|\.nvm|\.volta)\//;
const TIMEOUT_MS = 20_000;

/** Asked for a version, these would otherwise fetch the one that the project pins. */
const NO_DOWNLOADS = { GOTOOLCHAIN: 'local', RUSTUP_AUTO_INSTALL: '0', COREPACK_ENABLE_NETWORK: '0' };

type Answer = { ok: true; version: string } | { ok: false; why: string };

export function isToolchain(name: string): boolean {
  return KNOWN.test(name);
}

/** Asks one project's toolchains for their versions. These are the only programs that a diagnosis starts. */
export class Toolchains {
  private readonly answers = new Map<string, Promise<Answer>>();

  constructor(
    private readonly root: string,
    private readonly findings: Findings,
    private readonly context: RunContext,
  ) {}

  /** For a command in the user's environment. Returns its version, if it is a toolchain and works. */
  async checkTool(command: Command, place: Place): Promise<string | undefined> {
    const name = this.nameOf(command);
    if (name === undefined) return undefined;
    const answer = await this.ask(name, command);
    if (!answer.ok) {
      this.findings.error(
        place,
        `"${name}" does not work: ${answer.why}. Install the version that the project asks for.`,
      );
      return undefined;
    }
    this.findings.fact(`${name} version`, answer.version);
    return answer.version;
  }

  /** A version manager's shim may fail in a replay, or quietly pick another version than it does for the user. */
  async checkInReplay(command: Command, place: Place): Promise<void> {
    const name = this.nameOf(command);
    if (name === undefined) return;
    const own = toolCommand([command.executable], this.root, {}, '');
    if (typeof own === 'string') return;
    const [inReplay, forUser] = await Promise.all([this.ask(name, command), this.ask(name, own)]);
    const remedy = 'List its version manager\'s variables under "passEnv", or set them under "env".';
    if (inReplay.ok && forUser.ok && inReplay.version !== forUser.version) {
      this.findings.warning(
        place,
        `"${name}" is ${forUser.version} for you, but ${inReplay.version} in a replay. ${remedy}`,
      );
    } else if (inReplay.ok) {
      this.findings.fact(`${name} version`, inReplay.version);
    } else if (forUser.ok) {
      this.findings.error(
        place,
        `"${name}" works for you, but not in a replay's environment: ${inReplay.why}. ${remedy}`,
      );
    } else {
      await this.checkTool(own, place);
    }
  }

  /** The project's own program may share a toolchain's name. */
  private nameOf({ executable }: Command): string | undefined {
    const name = path.basename(executable, '.exe');
    const isOwn = isWithin(this.root, executable) && !INSTALLED.test(relativePath(this.root, executable));
    return isToolchain(name) && !isOwn ? name : undefined;
  }

  private ask(name: string, command: Command): Promise<Answer> {
    const { executable, cwd, env } = command;
    return remember(
      this.answers,
      JSON.stringify([executable, cwd, env.PATH, env.HOME]),
      async (): Promise<Answer> => {
        const args = [{ go: 'version', java: '-version' }[name] ?? '--version'];
        const finished = await supervise(
          { executable, args, cwd, env: { ...env, ...NO_DOWNLOADS } },
          { timeoutMs: TIMEOUT_MS },
          this.context,
        );
        const { ending, stdout, stderr } = finished;
        if (succeeded(finished))
          return { ok: true, version: /\d+(?:\.\d+)+/.exec(stdout + stderr)?.[0] ?? 'unknown' };
        if (ending.kind === 'timeout') return { ok: false, why: 'it gave no version in time' };
        if (ending.kind === 'unstartable') return { ok: false, why: ending.why };
        const [said] = `${stderr}\n${stdout}`.trim().split('\n');
        return {
          ok: false,
          why: said ? `it said "${excerpt(said)}"` : `it ${describeEnding(finished).slice(0, -1)}`,
        };
      },
    );
  }
}
