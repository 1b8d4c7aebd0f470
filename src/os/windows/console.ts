import type { IPty, spawn } from '@lydell/node-pty';
import type { Size } from '../../model/terminal';
import type { Command } from '../launch';
import { asBinary } from './command';
import { endJob, startInJob } from './jobs';

/** What the library has on Windows besides its declared interface. */
interface WindowsPty extends IPty {
  _agent: {
    pty: number;
    inSocket: { destroy(): void };
    _ptyNative: { kill(pty: number): void };
    _conoutSocketWorker: { dispose(): void };
  };
}

export function startOnConsole(start: typeof spawn, command: Command, size: Size): IPty {
  const { executable, args, cwd, env, verbatim } = asBinary(command);
  const pty = startInJob(() =>
    start(executable, verbatim ? args.join(' ') : [...args], { ...size, cwd, env }),
  );
  pty.onExit(() => closeConsole(pty as WindowsPty));
  return pty;
}

/** The library frees a console and its thread only in `kill`, which also ends processes by ids that may be another's by then. */
function closeConsole({ _agent: agent }: WindowsPty): void {
  agent.inSocket.destroy();
  agent._ptyNative.kill(agent.pty);
  agent._conoutSocketWorker.dispose();
}

/** Whether what a program prints arrives. Wine 8 starts it on the console, but with no standard streams. */
export function hasWorkingConsole(start: typeof spawn): Promise<boolean> {
  const executable = process.env.ComSpec ?? 'cmd.exe';
  const command = { executable, args: ['/d', '/c', 'echo', 'works'], cwd: process.cwd(), env: process.env };
  const pty = startOnConsole(start, command, { cols: 80, rows: 24 });
  let printed = '';
  return new Promise((resolve) => {
    pty.onData((text) => (printed += text).includes('works') && resolve(true));
    pty.onExit(() => {
      endJob(pty.pid);
      resolve(false);
    });
  });
}
