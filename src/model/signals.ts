/** Each signal, with the words that Go prints for it: fixtures may use either spelling. */
const WORDS = {
  SIGHUP: 'hangup',
  SIGINT: 'interrupt',
  SIGQUIT: 'quit',
  SIGILL: 'illegal instruction',
  SIGTRAP: 'trace/breakpoint trap',
  SIGABRT: 'aborted',
  SIGBUS: 'bus error',
  SIGFPE: 'floating point exception',
  SIGKILL: 'killed',
  SIGUSR1: 'user defined signal 1',
  SIGSEGV: 'segmentation fault',
  SIGUSR2: 'user defined signal 2',
  SIGPIPE: 'broken pipe',
  SIGALRM: 'alarm clock',
  SIGTERM: 'terminated',
  SIGXCPU: 'CPU time limit exceeded',
  SIGXFSZ: 'file size limit exceeded',
  SIGWINCH: 'window changed',
  SIGSYS: 'bad system call',
  SIGSTKFLT: 'stack fault',
  SIGVTALRM: 'virtual timer expired',
  SIGPROF: 'profiling timer expired',
  SIGIO: 'I/O possible',
  SIGPWR: 'power failure',
  SIGEMT: 'EMT trap',
};

/** Linux's real-time signals have numbers only, since each C library starts SIGRTMIN at another. */
const REAL_TIME = /^(?:SIG|signal )(3[2-9]|[45]\d|6[0-4])$/;

/** Such as "SIGINT" or "SIG34". */
export function signalName(spelling: string): string | undefined {
  const [, number] = REAL_TIME.exec(spelling) ?? [];
  return number ? `SIG${number}` : Object.entries(WORDS).find((names) => names.includes(spelling))?.[0];
}
