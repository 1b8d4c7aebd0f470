import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { Script } from 'node:vm';
import { crc32 } from 'node:zlib';

interface Bundle {
  /** Settles when the code that is worth keeping has run. */
  exports: { warm?: Promise<unknown> };
}

/** The build wraps these bundles in a function. */
type Wrapped = (module: Bundle, require: (id: string) => unknown, filename: string, dirname: string) => void;

/**
 * Runs `lib/NAME.js` as if it were `NAME.js` in `folder`. Compiling it is a third of a short run,
 * so V8's bytecode is kept in `cache/` beside it, where whoever can write could as well change the bundle.
 */
export function load(folder: string, name: string, require: NodeJS.Require): void {
  const filename = path.join(folder, 'lib', `${name}.js`);
  const cache = path.join(folder, 'cache', `${name}-${process.arch}-${process.versions.v8}`);
  const descriptor = openSync(filename, 'r');
  const { size, mtimeMs, ctimeMs } = fstatSync(descriptor);
  const source = readFileSync(descriptor, 'utf8');
  closeSync(descriptor);

  // V8 itself tells two sources apart only by their length.
  const stamp = `${size} ${mtimeMs} ${ctimeMs}`;
  const cachedData = readCache(cache, stamp);
  const script = new Script(source, { filename, cachedData });
  const bundle: Bundle = { exports: {} };
  (script.runInThisContext() as Wrapped)(bundle, deferring(require), path.join(folder, `${name}.js`), folder);
  if (!cachedData || script.cachedDataRejected)
    void bundle.exports.warm?.then(() => writeCache(cache, stamp, script));
}

/** Loading these takes milliseconds, and most runs never call them. */
const SELDOM_USED = ['node:crypto', 'node:readline', 'node:fs/promises'];

function deferring(require: NodeJS.Require): (id: string) => unknown {
  return (id): unknown =>
    SELDOM_USED.includes(id)
      ? new Proxy({}, { get: (_, key): unknown => Reflect.get(require(id) as object, key) })
      : require(id);
}

/** V8 trusts what it reads, and damaged bytecode crashes it or worse. */
function headOf(stamp: string, bytecode: Buffer): string {
  return `${stamp} ${crc32(bytecode)}\n`;
}

function readCache(file: string, stamp: string): Buffer | undefined {
  try {
    const bytes = readFileSync(file);
    const start = bytes.indexOf('\n') + 1;
    const bytecode = bytes.subarray(start);
    return bytes.toString('latin1', 0, start) === headOf(stamp, bytecode) ? bytecode : undefined;
  } catch {
    return undefined;
  }
}

function writeCache(file: string, stamp: string, script: Script): void {
  const temporary = `${file}.${process.pid}`;
  let descriptor: number | undefined;
  try {
    mkdirSync(path.dirname(file), { recursive: true, mode: 0o755 });
    descriptor = openSync(temporary, 'wx', 0o644);
    try {
      const bytecode = script.createCachedData();
      writeFileSync(descriptor, Buffer.concat([Buffer.from(headOf(stamp, bytecode)), bytecode]));
    } finally {
      closeSync(descriptor);
    }
    renameSync(temporary, file);
  } catch {
    // An installation that cannot be written to is only slower.
    if (descriptor !== undefined) rmSync(temporary, { force: true });
  }
}
