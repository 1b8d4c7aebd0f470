import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { CLI, UNSET } from './cli';
import type { TestProject } from './project';

/* pty.spawn would do, but before Python 3.10 it never returns on macOS. */
const ON_A_PTY = `
import os, pty, select, signal, sys
pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(sys.argv[1], sys.argv[1:])
try:
    while True:
        source = select.select([terminal, 0], [], [])[0][0]
        chunk = os.read(source, 4096)
        if not chunk:
            break
        os.write(1 if source == terminal else terminal, chunk)
except OSError:
    pass
if source == 0:
    os.close(terminal)
status = os.waitpid(pid, 0)[1]
sys.exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status))
`;

export const KEYS = { interrupt: '\x03', end: '\x04', quit: '\x1c' };

export interface TerminalCall {
  status: number | null;
  /** All that reached the terminal, the echo of typed keys included. */
  shown: string;
}

export interface OnTerminal {
  /** Looks only after the previous match. Rejects if the command ends first. */
  waitFor(text: string | RegExp): Promise<void>;
  type(keys: string): void;
  /** As when the terminal's window is closed. */
  hangUp(): void;
  done: Promise<TerminalCall>;
}

/** Starts the built command with a real controlling terminal. Needs python3. */
export function startOnTerminal(
  project: TestProject,
  args: string[],
  env: NodeJS.ProcessEnv = {},
): OnTerminal {
  const child = spawn('python3', ['-c', ON_A_PTY, process.execPath, CLI, ...args], {
    cwd: project.root,
    env: { ...process.env, TERM: 'xterm', ...UNSET, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  let [shown, seen] = ['', 0];
  child.stdout.setEncoding('utf8').on('data', (chunk: string) => (shown += chunk));
  // Keys may be typed just as the command ends.
  child.stdin.on('error', () => undefined);
  const done = once(child, 'close').then(() => ({ status: child.exitCode, shown }));

  function advancePast(text: string | RegExp): boolean {
    const rest = shown.slice(seen);
    const match = typeof text === 'string' ? { index: rest.indexOf(text), 0: text } : text.exec(rest);
    if (!match || match.index === -1) return false;
    seen += match.index + match[0].length;
    return true;
  }

  return {
    done,
    type: (keys) => void child.stdin.write(keys),
    hangUp: () => void child.stdin.end(),
    waitFor: (text) =>
      new Promise((resolve, reject) => {
        const look = () => {
          if (!advancePast(text)) return;
          child.stdout.off('data', look);
          resolve();
        };
        child.stdout.on('data', look);
        look();
        void done.then(() => reject(new Error(`the terminal never showed ${String(text)}:\n${shown}`)));
      }),
  };
}

/** For a command that asks nothing. */
export function retakeOnTerminal(
  project: TestProject,
  args: string[],
  env?: NodeJS.ProcessEnv,
): Promise<TerminalCall> {
  return startOnTerminal(project, args, env).done;
}
