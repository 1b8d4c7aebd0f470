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
} as const;

export type SignalName = keyof typeof WORDS;

export function signalName(spelling: string): SignalName | undefined {
  return (Object.keys(WORDS) as SignalName[]).find((name) => name === spelling || WORDS[name] === spelling);
}
