import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { decodeBytes, encodeBytes } from '../base/bytes';
import { excerpt } from '../base/display';
import { listOf } from '../base/listing';
import { unlessThrown } from '../base/unless-thrown';
import { storedContent } from '../model/draft';
import { foldersAbove, leavesFolder, storedName, storedTarget } from '../model/file-names';
import { printMode, USUAL_MODE } from '../model/file-shapes';
import type { InputFiles } from '../model/schema';
import { isWithin, relativePath, statOf } from '../os/disk';
import { modeBitsIn, modeWithin } from '../os/modes';
import { destinationOf, targetOf } from '../os/tree';
import type { Placeholders } from '../project/placeholders';
import { ignoreTestFor } from './ignored';
import { inputsAt, type Input, type Omission } from './input-tree';

/** In the scratch folder, it stands for the project's root, for files that have no place of their own there. */
export const ABOVE_FOLDER = '_root';

/** Beyond this, a file or folder is named by "from" and not written into the fixture. */
const MAX_INLINE = { bytes: 1024 * 1024, files: 200 };

const OMISSIONS: Record<Omission, string> = {
  ignored: 'what git ignores',
  foreign: 'repositories, packages and fixtures',
  special: 'pipes, sockets and devices',
  unreadable: 'what you may not read',
};

export interface CopySite {
  /** With no link in it. */
  root: string;
  placeholders: Placeholders;
  /** The fixture's own file, which is no input. */
  fixture?: string;
  say(remark: string): void;
}

/** The entries of `files` that put `original` at `name`. Undefined if it is too large to be written into a fixture. */
export function copyOf(original: string, name: string, site: CopySite): InputFiles | undefined {
  const stored = (text: string) => storedName(site.placeholders.restore(text));
  const nameOf = (file: string) => path.posix.join(name, relativePath(original, file));
  const say = (text: string) => site.say(`The copy of "${excerpt(stored(name))}" ${text}`);
  const onDoubt = () =>
    say('may hold files that git ignores, since git could not be asked. Check it before you commit it.');
  const inputs = withinBudget(inputsAt(original, onDoubt), site.fixture);
  if (!inputs) return undefined;

  const files = new Map<string, InputFiles[string]>();
  const holders = foldersAbove(inputs.filter((input) => !input.omission).map(({ file }) => nameOf(file)));
  for (const input of inputs.filter(({ omission }) => !omission)) {
    const { file, stats } = input;
    const own = nameOf(file);
    const { mode } = modeWithin(stats, modeBitsIn(tmpdir()));
    const isUsual = mode === undefined || mode === USUAL_MODE[stats.isDirectory() ? 'folder' : 'file'];
    const unusual = isUsual ? {} : { mode: printMode(mode) };
    if (stats.isSymbolicLink()) {
      for (const [key, entry] of linkEntries(file, own, original, site)) files.set(stored(key), entry);
    } else if (stats.isDirectory()) {
      if (own !== '.' && !(isUsual && holders.has(own))) files.set(stored(own), { folder: true, ...unusual });
    } else {
      const text = unlessThrown(() => decodeBytes(readFileSync(encodeBytes(file))));
      if (text === undefined) input.omission = 'unreadable';
      else files.set(stored(own), { ...storedContent(site.placeholders.restore(text)), ...unusual });
    }
  }
  for (const [omission, what] of Object.entries(OMISSIONS)) {
    const names = inputs
      .filter((input) => input.omission === omission)
      .map(({ file, stats }) => stored(nameOf(file)) + (stats.isDirectory() ? '/' : ''));
    if (names.length > 0) say(`leaves out ${what}: ${listOf(names)}.`);
  }
  return Object.fromEntries(files);
}

function withinBudget(inputs: Iterable<Input>, fixture: string | undefined): Input[] | undefined {
  const found: Input[] = [];
  let { bytes, files } = MAX_INLINE;
  for (const input of inputs) {
    if (input.file === fixture) continue;
    if (!input.omission && (--files < 0 || (bytes -= input.stats.isFile() ? input.stats.size : 0) < 0))
      return undefined;
    found.push(input);
  }
  return found;
}

/** A link as it is. If it leads out of `top` to another file of the project, each replay gets that file too. */
function linkEntries(
  file: string,
  name: string,
  top: string,
  site: CopySite,
): [string, InputFiles[string]][] {
  const { root, placeholders } = site;
  const link = (target: string): [string, InputFiles[string]] => [
    name,
    { link: storedTarget(placeholders.restore(target)) },
  ];
  const target = targetOf(file);
  const original = path.resolve(path.dirname(file), target);
  const said = `The link "${excerpt(placeholders.restore(name))}"`;
  const real = destinationOf(file);
  if (real !== root && isWithin(real, root)) {
    site.say(`${said} is left out, since a replay could alter the project through it.`);
    return [];
  }
  if (path.isAbsolute(target)) return [link(target)];
  if (!isWithin(root, original)) {
    site.say(`${said} leads out of the project, so in a replay it may lead nowhere.`);
    return [link(target)];
  }
  const place = path.posix.join(path.posix.dirname(name), target).replace(/\/$/, '');
  if (leavesFolder(place)) return [link(original)];
  const stats = isWithin(top, original) || isWithin(original, top) ? undefined : statOf(original);
  if (!stats) return [link(target)];
  if (!ignoreTestFor(root, () => undefined)(original, stats.isDirectory()))
    return [link(target), [place, { from: storedName(placeholders.restore(relativePath(root, original))) }]];
  site.say(`${said} leads to what git ignores, so in a replay it leads nowhere.`);
  return [link(target)];
}
