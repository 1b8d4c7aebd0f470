import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { CLI } from './cli';
import type { TestProject } from './project';

/* pty.spawn would do, but before Python 3.10 it never returns on macOS. */
const ON_A_PTY = `
import os, pty, sys
pid, terminal = pty.fork()
if pid == 0:
    os.execv(sys.argv[1], sys.argv[1:])
try:
    for chunk in iter(lambda: os.read(terminal, 4096), b''):
        sys.stdout.buffer.write(chunk)
except OSError:
    pass
sys.exit(os.WEXITSTATUS(os.waitpid(pid, 0)[1]))
`;

/** Runs the built command with a real controlling terminal, and returns all that reached it. Needs python3. */
export async function retakeOnTerminal(
  project: TestProject,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): Promise<{ status: number | null; shown: string }> {
  const child = spawn('python3', ['-c', ON_A_PTY, process.execPath, CLI, ...args], {
    cwd: project.root,
    env: { ...process.env, TERM: 'xterm', FORCE_COLOR: undefined, NO_COLOR: undefined, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [shown] = await Promise.all([text(child.stdout), once(child, 'close')]);
  return { status: child.exitCode, shown };
}
