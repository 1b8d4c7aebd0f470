/* A bundle of its own, which every Node process of a run requires first. It does for Node what library.c does. */

import fs from 'node:fs';
import { unlessThrown } from '../../base/unless-thrown';
import { passOnToWorkers } from '../node-workers';
import { CLOCK_VARIABLE, LIBRARY_PREFIX, readSetting } from './setting';

/** What the program's clock shows at a real time. */
type ShownAt = (realMs: number) => number;
type AnyFunction = (...args: unknown[]) => unknown;

const setting = readSetting(process.env[CLOCK_VARIABLE]);
if (setting) {
  const { mode, startMs, realStartMs } = setting;
  const shownAt: ShownAt = (realMs) => (mode === 'frozen' ? startMs : startMs + realMs - realStartMs);
  if (!hasLibrary()) setWallClock(shownAt);
  // Node asks the kernel for these itself, so the library never sees them.
  setFileTimes(shownAt, realStartMs);
  passOnToWorkers(__filename, CLOCK_VARIABLE);
}

function hasLibrary(): boolean {
  return unlessThrown(() => fs.readFileSync('/proc/self/maps', 'latin1').includes(LIBRARY_PREFIX)) ?? false;
}

function setWallClock(shownAt: ShownAt): void {
  const realNow = Date.now;
  const now = () => shownAt(realNow());
  Date.now = now;
  globalThis.Date = Date.prototype.constructor = new Proxy(Date, {
    construct: (real, args, asked) =>
      Reflect.construct(real, args.length > 0 ? args : [now()], asked) as Date,
    apply: (real) => new real(now()).toString(),
  });

  const { prototype } = Intl.DateTimeFormat;
  const withNow = (format: AnyFunction) =>
    new Proxy(format, { apply: (real, self, [date = now()]: unknown[]) => real.call(self, date) });
  replaceMethod(prototype, 'formatToParts', withNow);
  replaceGetter(prototype, 'format', withNow);
  replaceGetter(Object.getPrototypeOf(performance) as object, 'timeOrigin', shownAt);
}

function setFileTimes(shownAt: ShownAt, realStartMs: number): void {
  const shown = (stats: unknown) => {
    // "throwIfNoEntry" may leave none.
    if (typeof stats !== 'object' || stats === null) return stats;
    const realMs = (name: string) => Number(Reflect.get(stats, `${name}Ms`));
    // A file that is dated after its last change was given that date.
    const isGiven = realMs('mtime') > realMs('ctime');
    for (const name of ['ctime', 'birthtime', ...(isGiven ? [] : ['atime', 'mtime'])]) {
      if (realMs(name) < realStartMs) continue;
      const ms = Math.floor(shownAt(realMs(name)));
      const exact = `${name}Ns` in stats && {
        [`${name}Ms`]: BigInt(ms),
        [`${name}Ns`]: BigInt(ms) * 1_000_000n,
      };
      Object.assign(stats, { [name]: new Date(ms), [`${name}Ms`]: ms }, exact);
    }
    return stats;
  };
  const after = (use: (result: unknown) => unknown) => (method: AnyFunction) =>
    new Proxy(method, { apply: (real, self, args: unknown[]) => use(real.apply(self, args)) });
  const once = (use: (result: unknown) => unknown) => after((result) => Promise.resolve(result).then(use));
  const inCallback = (arg: unknown) =>
    typeof arg === 'function'
      ? (error: unknown, stats: unknown) => (arg as AnyFunction)(error, shown(stats))
      : arg;

  for (const name of ['stat', 'lstat', 'fstat']) {
    replaceMethod(fs, `${name}Sync`, after(shown));
    replaceMethod(
      fs,
      name,
      (method) =>
        new Proxy(method, { apply: (real, self, args: unknown[]) => real.apply(self, args.map(inCallback)) }),
    );
  }
  for (const name of ['stat', 'lstat']) replaceMethod(fs.promises, name, once(shown));
  replaceMethod(
    fs.promises,
    'open',
    once((handle) => {
      replaceMethod(handle as object, 'stat', once(shown));
      return handle;
    }),
  );
}

function replaceMethod(owner: object, name: string, wrap: (method: AnyFunction) => AnyFunction): void {
  const value = wrap(Reflect.get(owner, name) as AnyFunction);
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}

function replaceGetter<T>(owner: object, name: string, change: (value: T) => T): void {
  const real = Object.defineProperties({}, Object.getOwnPropertyDescriptors(owner));
  Object.defineProperty(owner, name, {
    get(this: object) {
      return change(Reflect.get(real, name, this) as T);
    },
  });
}
