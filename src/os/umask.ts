/** Inherited, it would show in the modes of the files that a program makes and lists. */
const FIXED = 0o022;

let holders = 0;
let usual = FIXED;

/** It stays fixed until all who asked for that have called what this returns. */
export function fixUmask(): () => void {
  if (holders++ === 0) usual = process.umask(FIXED);
  return () => {
    if (--holders === 0) process.umask(usual);
  };
}

export function currentUmask(): number {
  if (holders > 0) return FIXED;
  fixUmask()();
  return usual;
}
