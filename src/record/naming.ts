import path from 'node:path';
import { entryAt } from '../os/tree';
import { packageOfFixture } from '../project/sessions-folder';
import { hideInCommand } from '../secrets/command';
import { hideCredentials } from '../secrets/well-known';

const MAX_SLUG = 60;
/** Long, and its letters and digits take turns. It may be a key that nothing names as one, and would be a poor name. */
const RANDOM_WORD = /(?<![\w+=-])(?=[\w+=-]{12})[\w+=-]{0,200}?(?:\d{1,50}[a-z]{1,50}){2}[\w+=-]{0,2000}/gi;

/** A free path in `folder` for a fixture of this command, such as notes-add-milk.session.json. It holds no secret. */
export function nameFixture(folder: string, args: readonly string[]): string {
  const words = hideInCommand(args.map(hideCredentials), '')
    .filter((arg) => !arg.includes('${secret.') && !arg.includes('${retake.port}'))
    .map((arg) => arg.replace(RANDOM_WORD, '').replace(/(?<=:\/\/)[^\s/]*@/g, ''))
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
  return entryAt(file) !== undefined;
}
