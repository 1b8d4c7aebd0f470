import path from 'node:path';
import { excerpt } from '../base/display';
import { warningAt, type Problem } from '../base/source';
import { contentOfFile } from '../model/channels';
import { isBelow, realName } from '../model/file-names';
import { shapeOf } from '../model/file-shapes';
import { placeInMetadata, type Fixture } from '../model/fixture';
import type { InputFiles } from '../model/schema';
import { realPathOf, statOf } from '../os/disk';
import { EXECUTE_BIT } from '../os/modes';
import { placeholdersIn, type Placeholders } from '../project/placeholders';
import type { Project } from '../project/project';
import { copyOf } from './copies';

type Entries = [name: string, file: InputFiles[string]][];

interface Copy {
  name: string;
  /** From the project's root. */
  from: string;
  stored: Entries;
  /** What a recording would store now. */
  fresh: Entries;
}

interface Site {
  project: Project;
  placeholders: Placeholders;
}

/** The fixture's `files`, with each copy that `copied` lists taken anew from its original. */
export function refreshedFiles(
  fixture: Fixture,
  site: Site,
  say: (remark: string) => void,
): InputFiles | undefined {
  const { files } = fixture.metadata;
  const copies = copiesIn(fixture, site, say, () => true);
  if (copies.length === 0) return files;
  for (const { name, from } of copies.filter(isOutdated))
    say(`The copy of "${excerpt(name)}" was taken anew from the project's "${excerpt(from)}".`);
  const replaced = new Set(copies.flatMap(({ stored }) => stored.map(([name]) => name)));
  const fresh = new Map(copies.flatMap((copy) => copy.fresh));
  const kept = Object.entries(files ?? {}).filter(([name]) => fresh.has(name) || !replaced.has(name));
  return Object.fromEntries([...kept, ...fresh]);
}

/** A warning for each copy that no longer equals its original. */
export function outdatedCopies(fixture: Fixture, site: Site): Problem[] {
  // A replay need not know a secret's value, and then cannot tell it from a change.
  const isComparable = (stored: Entries) =>
    !placeholdersIn(stored).some((name) => name.startsWith('secret.'));
  return copiesIn(fixture, site, () => undefined, isComparable)
    .filter(isOutdated)
    .map(({ name, from }) =>
      warningAt(
        placeInMetadata(fixture, ['copied', name], 'name'),
        `the project's "${excerpt(from)}" differs from the copy that this replay used. Record again to take it anew, or remove this entry to keep the copy.`,
      ),
    );
}

/** Those whose original is still there. */
function copiesIn(
  { metadata: { files = {}, copied = {} }, source }: Fixture,
  { project, placeholders }: Site,
  say: (remark: string) => void,
  isWanted: (stored: Entries) => boolean,
): Copy[] {
  const names = Object.keys(copied).sort((a, b) => b.length - a.length);
  if (names.length === 0) return [];
  const root = realPathOf(project.root);
  const real = (stored: string) => realName(placeholders.expand(stored));
  const copyHolding = (entry: string) => names.find((name) => name === entry || isBelow(name, entry));
  return Object.entries(copied).flatMap(([name, from]) => {
    const original = path.join(root, real(from));
    const isOwn = ([entry, file]: Entries[number]) => copyHolding(entry) === name && file.from === undefined;
    const stored = Object.entries(files).filter(isOwn);
    if (files[name]?.from !== undefined || !statOf(original) || !isWanted(stored)) return [];
    const copy = copyOf(original, real(name), { root, placeholders, fixture: realPathOf(source.path), say });
    const fresh = new Map(Object.entries(copy ?? { [name]: { from } }));
    // A folder may be there for the program to write in, though git ignores it.
    for (const [entry, { folder }] of stored) {
      const isThere =
        folder && statOf(path.join(original, path.relative(real(name), real(entry))))?.isDirectory();
      if (isThere && !fresh.has(entry)) fresh.set(entry, { folder });
    }
    return {
      name,
      from,
      stored,
      fresh: [...fresh].filter((entry) => entry[1].from !== undefined || isOwn(entry)),
    };
  });
}

/** Folders and the other bits of a mode do not count, since git keeps neither and so they differ between checkouts. */
function isOutdated({ stored, fresh }: Copy): boolean {
  const essence = (entries: Entries) =>
    entries
      .filter(([, { folder, from }]) => !folder && from === undefined)
      .map(([name, file]) =>
        JSON.stringify([name, contentOfFile(file), file.link, (shapeOf(file).mode ?? 0) & EXECUTE_BIT]),
      )
      .sort()
      .join();
  return essence(stored) !== essence(fresh);
}
