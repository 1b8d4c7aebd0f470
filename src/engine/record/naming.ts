import { lstatSync } from 'node:fs';
import path from 'node:path';
import { packageOfFixture } from '../../project/go-detect';

const MAX_SLUG = 60;

/** A free path in `folder` for a fixture of this command, such as notes-add-milk.session.json. */
export function nameFixture(folder: string, args: readonly string[]): string {
  const words = args
    .filter((arg) => !arg.includes('${secret.'))
    .flatMap(
      (arg) =>
        (/^\S*[\\/]\S+$|^\$\{retake\./.test(arg) ? path.parse(arg).name : arg)
          .toLowerCase()
          .match(/[\p{L}\p{N}]+/gu) ?? [],
    );
  const slug = Array.from(words.join('-')).slice(0, MAX_SLUG).join('').replace(/-$/, '') || 'session';
  const ending = packageOfFixture(path.join(folder, slug)) === undefined ? '.session.json' : '.json';
  for (let number = 1; ; number++) {
    const file = path.join(folder, `${slug}${number > 1 ? `-${number}` : ''}${ending}`);
    if (!isTaken(file)) return file;
  }
}

/** A link that leads nowhere takes a name too. */
export function isTaken(file: string): boolean {
  try {
    return lstatSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
