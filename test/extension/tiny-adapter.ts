import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';

/* A debug adapter that stops before its program, and on "continue" runs that to its end. */

interface Launch {
  program: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdinFrom?: string;
}

let launch: Launch;
let seq = 0;

function send(message: object): void {
  const text = JSON.stringify({ seq: ++seq, ...message });
  process.stdout.write(`Content-Length: ${Buffer.byteLength(text)}\r\n\r\n${text}`);
}

const tell = (event: string, body = {}) => send({ type: 'event', event, body });

function answer(request: { seq: number; command: string; arguments: Launch }): void {
  const { command } = request;
  const body = { threads: [{ id: 1, name: 'main' }], stackFrames: [], breakpoints: [] };
  send({ type: 'response', request_seq: request.seq, command, success: true, body });
  if (command === 'launch') {
    launch = request.arguments;
    tell('initialized');
    tell('stopped', { reason: 'entry', threadId: 1 });
  } else if (command === 'continue') {
    const { program, args, cwd, env, stdinFrom } = launch;
    const input = stdinFrom === undefined ? '' : readFileSync(stdinFrom);
    const { stdout, status } = spawnSync(program, args, { cwd, env, input, encoding: 'utf8' });
    tell('output', { category: 'stdout', output: stdout });
    tell('exited', { exitCode: status });
    tell('terminated');
  }
}

let unread = Buffer.alloc(0);
process.stdin.on('data', (chunk: Buffer) => {
  unread = Buffer.concat([unread, chunk]);
  for (;;) {
    const [header, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(unread.toString('latin1')) ?? [];
    const end = (header?.length ?? Infinity) + Number(length ?? 0);
    if (unread.length < end) return;
    answer(JSON.parse(unread.subarray(header?.length, end).toString()) as Parameters<typeof answer>[0]);
    unread = unread.subarray(end);
  }
});
