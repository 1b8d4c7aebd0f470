import { constants } from 'node:os';
import type { Exit } from '../model/exit';

const NUMBERS = Object.entries(constants.signals);

/** `status` is as wait(2) gives it. The number of a signal is one too. */
export function exitOf(status: number): Exit {
  const number = status & 0x7f;
  if (number === 0) return { code: status >> 8 };
  return { signal: NUMBERS.find(([, each]) => each === number)?.[0] ?? `SIG${number}` };
}

/** For a name that `signalName` gives. */
export function numberOfSignal(name: string): number | string {
  return /^SIG\d+$/.test(name) ? Number(name.slice('SIG'.length)) : name;
}
