import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../base/display';
import { printedAnswer } from './printed-answer';
import type { Reply, ReplyFunction } from './reply';

/** The answer with the id 0 is the module's own: the length of its list, or null for a function. */
const THREAD_SCRIPT = `
const { parentPort, workerData } = require('node:worker_threads');
const settle = (id, work) =>
  work().then(JSON.stringify).then(
    (json) => parentPort.postMessage({ id, json }),
    (error) => parentPort.postMessage({ id, error: error instanceof Error ? error.message : String(error) }),
  );
let reply;
parentPort.on('message', ({ id, request, index }) =>
  settle(id, async () => {
    const item = Array.isArray(reply) ? reply[index] : reply;
    return typeof item === 'function' ? item(request, index) : item;
  }),
);
settle(0, async () => {
  const { default: exported } = await import(workerData);
  reply = exported?.__esModule ? exported.default : exported;
  if (Array.isArray(reply)) return reply.length;
  if (typeof reply === 'function') return null;
  throw new Error('its default export is neither a function nor a list. Export one.');
});
`;

interface Settled {
  id: number;
  json?: string;
  error?: string;
}

/**
 * A module of replies, in a thread of its own. So each recording loads it anew, with all that it imports, and nothing
 * that it prints, leaves running or exits with reaches the command or the language server.
 */
export class RepliesModule {
  private readonly thread: Worker;
  private readonly waiting = new Map<number, (settled: Omit<Settled, 'id'>) => void>();
  private lastId = 0;
  private death: string | undefined;
  /** What it has written to stdout and stderr. */
  output = '';

  constructor(file: string) {
    const options = {
      eval: true,
      workerData: pathToFileURL(file).href,
      execArgv: [],
      stdout: true,
      stderr: true,
    };
    this.thread = new Worker(THREAD_SCRIPT, options);
    for (const stream of [this.thread.stdout, this.thread.stderr])
      stream.setEncoding('utf8').on('data', (text: string) => (this.output += text));
    this.thread.on('message', (settled: Settled) => this.waiting.get(settled.id)?.(settled));
    this.thread.on('error', (error) => this.die(messageOf(error)));
    this.thread.on('exit', (code) => this.die(`the module exited with status ${code}.`));
  }

  /** To be called at once. It rejects with what a user can correct. */
  async load(timeoutMs: number, signal: AbortSignal): Promise<Reply> {
    const giveUp = () => this.die(`it did not load within ${timeoutMs / 1000} s. Fix the hang.`);
    const timer = setTimeout(giveUp, timeoutMs);
    signal.addEventListener('abort', giveUp);
    try {
      const length = await this.settled(0);
      const ask: ReplyFunction = (request, index) => {
        const id = ++this.lastId;
        this.thread.postMessage({ id, request, index });
        return this.settled(id).then(printedAnswer);
      };
      return length === 'null' ? ask : Array.from({ length: Number(length) }, () => ask);
    } finally {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }
  }

  /** An answer that it still owes is dropped, which is no failure of the reply. */
  async close(): Promise<void> {
    this.waiting.clear();
    await this.thread.terminate();
  }

  private settled(id: number): Promise<string | undefined> {
    return new Promise((resolve, reject) => {
      if (this.death !== undefined) reject(new Error(this.death));
      this.waiting.set(id, ({ json, error }) => {
        this.waiting.delete(id);
        if (error === undefined) resolve(json);
        else reject(new Error(error));
      });
    });
  }

  private die(why: string): void {
    this.death ??= why;
    for (const settle of [...this.waiting.values()]) settle({ error: this.death });
  }
}
