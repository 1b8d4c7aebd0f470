import { closeSync, openSync, readSync } from 'node:fs';
import { readIfPresent } from './disk';
import type { Thread } from './process-table';

type Wait = 'read' | 'select' | 'poll' | 'epoll';

/** The system calls in which a thread waits for something to read, by architecture. */
const WAITS: Partial<Record<string, Record<number, Wait>>> = {
  x64: {
    0: 'read',
    19: 'read',
    275: 'read',
    23: 'select',
    270: 'select',
    7: 'poll',
    271: 'poll',
    232: 'epoll',
    281: 'epoll',
    441: 'epoll',
  },
  arm64: { 63: 'read', 65: 'read', 76: 'read', 72: 'select', 73: 'poll', 22: 'epoll', 441: 'epoll' },
};

/** Those that sleep for a time, and which of their arguments points to it, if it is not null. */
const TIMEOUT_POINTERS: Partial<Record<string, Record<number, number>>> = {
  x64: { 23: 4, 270: 4, 271: 2, 441: 3, 202: 3, 35: 0, 230: 2 },
  arm64: { 72: 4, 73: 2, 441: 3, 98: 3, 101: 0, 115: 2 },
};
const X64_POLL = 7;

const MAX_DESCRIPTORS = 1024;
/** POLLIN and EPOLLIN. */
const READABLE = 1;
const POLLFD_BYTES = 8;

/** The descriptors that a sleeping thread waits to read from. Undefined if the system will not say. */
export function awaitedDescriptors({ folder }: Thread): number[] | undefined {
  const [waits, line] = [WAITS[process.arch], readIfPresent(`${folder}/syscall`)];
  if (!waits || line === undefined) return undefined;
  const [number, first = '0', second = '0'] = line.split(' ');
  switch (waits[Number(number)]) {
    case 'read':
      return [Number(first)];
    case 'epoll': {
      const watched = (readIfPresent(`${folder}/fdinfo/${Number(first)}`) ?? '').matchAll(
        /^tfd:\s*(\d+)\s+events:\s*(\w+)/gm,
      );
      return [...watched]
        .filter(([, , events = '']) => parseInt(events, 16) & READABLE)
        .map(([, descriptor]) => Number(descriptor));
    }
    case 'select': {
      const count = Math.min(Number(first), MAX_DESCRIPTORS);
      const bits = readMemory(folder, second, Math.ceil(count / 8));
      return upTo(count).filter((descriptor) => (bits.readUInt8(descriptor >> 3) >> (descriptor & 7)) & 1);
    }
    case 'poll': {
      const count = Math.min(Number(second), MAX_DESCRIPTORS);
      const entries = readMemory(folder, first, count * POLLFD_BYTES);
      const offsets = upTo(count).map((index) => index * POLLFD_BYTES);
      return offsets
        .filter((at) => entries.readInt16LE(at + 4) & READABLE)
        .map((at) => entries.readInt32LE(at));
    }
    default:
      return [];
  }
}

/** Whether it is in an event loop that will wake by itself. The timeout is a 32-bit -1 where it will not. */
export function awaitsTimer({ folder }: Thread): boolean {
  const [number, , , , timeout = '0x0'] = (readIfPresent(`${folder}/syscall`) ?? '').split(' ');
  return WAITS[process.arch]?.[Number(number)] === 'epoll' && !/^0x0$|f{8}$/.test(timeout);
}

/** The same for any kind of sleep. */
export function wakesByItself(thread: Thread): boolean {
  const [number, ...args] = (readIfPresent(`${thread.folder}/syscall`) ?? '').split(' ');
  const pointer = TIMEOUT_POINTERS[process.arch]?.[Number(number)];
  if (pointer !== undefined) return args[pointer] !== '0x0';
  if (process.arch === 'x64' && Number(number) === X64_POLL) return !args[2]?.endsWith('ffffffff');
  return awaitsTimer(thread);
}

function upTo(count: number): number[] {
  return Array.from({ length: count }, (_, index) => index);
}

/** Zeros where it cannot be read, as for a null pointer or a thread that has just ended. */
function readMemory(folder: string, address: string, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  try {
    const memory = openSync(`${folder}/mem`, 'r');
    try {
      readSync(memory, bytes, 0, length, BigInt(address));
    } finally {
      closeSync(memory);
    }
  } catch {
    bytes.fill(0);
  }
  return bytes;
}
