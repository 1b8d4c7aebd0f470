import type { Socket } from 'node:net';
import { decodeBytes } from '../../base/bytes';
import type { Message } from '../../model/message';
import { readFrames, writeFrame } from './frames';

/** How the program has started a stand-in. */
export interface Invocation {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  umask: string;
  /** The device, if stdin is a terminal. That is never read. */
  terminal: string | undefined;
  /** A look at stdin takes the bytes from whoever else would read them. */
  peekConsumes: boolean;
}

export interface RelayListener {
  /** The answer to `peek`. It is empty at the end of stdin. */
  onInput(bytes: Buffer): void;
  onSignal(signal: string): void;
  /** The program no longer reads stream "1" or "2". */
  onBroken?(stream: string): void;
  onGone(): void;
}

/** What a shell gives for a program that it found and could not run. */
const REFUSED = 126;
const LARGEST_FRAME = 1 << 16;

/** The process that the program has started as its child. `relayScript` describes its frames. */
export class Relay {
  private constructor(
    private readonly socket: Socket,
    readonly invocation: Invocation,
  ) {}

  /** Any user of the machine can reach the port, and a recording runs what it is told. So a relay must know the `token`. */
  static accept(socket: Socket, token: string, serve: (relay: Relay) => RelayListener): void {
    let listener: RelayListener | undefined;
    socket.once('close', () => listener?.onGone());
    readFrames(socket, (kind, body) => {
      if (socket.destroyed) return;
      if (!listener) {
        const [given, ...fields] = decodeBytes(body).split('\0').slice(0, -1);
        if (given === token) listener = serve(new Relay(socket, invocationOf(fields)));
        else socket.destroy();
      } else if (kind === 'D') listener.onInput(body);
      else if (kind === 'K') listener.onSignal(body.toString());
      else listener.onBroken?.(body.toString());
    });
  }

  peek(): void {
    writeFrame(this.socket, 'P');
  }

  take(count: number): void {
    if (count > 0) writeFrame(this.socket, 'T', String(count));
  }

  /** Has it print, or end. */
  play(message: Message): void {
    if (message.kind !== 'exec') return;
    const { event, bytes = Buffer.alloc(0), code = 0, signal } = message;
    for (let at = 0; at < bytes.length; at += LARGEST_FRAME)
      writeFrame(this.socket, event === 'stderr' ? '2' : '1', bytes.subarray(at, at + LARGEST_FRAME));
    if (event !== 'exit') return;
    if (signal === undefined) writeFrame(this.socket, 'X', String(code));
    else writeFrame(this.socket, 'K', signal.slice('SIG'.length));
  }

  refuse(reason: string): void {
    this.play({ kind: 'exec', event: 'stderr', bytes: Buffer.from(`retake: ${reason}\n`) });
    this.play({ kind: 'exec', event: 'exit', code: REFUSED });
  }

  /** Holds `source` back while the program is behind with reading. */
  pace(source: NodeJS.ReadableStream): void {
    if (!this.socket.writableNeedDrain || source.isPaused()) return;
    source.pause();
    this.socket.once('drain', () => source.resume());
  }
}

function invocationOf([
  cwd = '',
  umask = '',
  input,
  terminal,
  count,
  ...rest
]: readonly string[]): Invocation {
  const variables = rest.slice(Number(count)).map((each) => each.split(/=(.*)/s, 2) as [string, string]);
  return {
    args: rest.slice(0, Number(count)),
    cwd,
    env: Object.fromEntries(variables),
    umask,
    terminal: input === 'terminal' ? terminal : undefined,
    peekConsumes: input === 'consumed',
  };
}
