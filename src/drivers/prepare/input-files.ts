import {
  chmodSync,
  copyFileSync,
  lutimesSync,
  mkdirSync,
  statSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import path from 'node:path';
import { encodeBytes } from '../../base/bytes';
import { listOf } from '../../base/listing';
import { warningAt } from '../../base/source';
import { contentOfFile } from '../../model/channels';
import { realName } from '../../model/file-names';
import { shapeOf } from '../../model/file-shapes';
import { placeInMetadata, placeOfCommand } from '../../model/fixture';
import { formatOf, type InputFiles } from '../../model/schema';
import { describeSystemError, isWithin, realPathOf } from '../../os/disk';
import { destinationOf, entryAt, modeOf, namesIn, targetOf } from '../../os/tree';
import { placeInConfig } from '../../project/project';
import { ABOVE_FOLDER } from '../../record/copies';
import { outdatedCopies } from '../../record/originals';
import { errored, type Stopped } from '../replay';
import type { PreparedRun } from './prepare';

/** Long past, since `ls -l` spells a date differently once it is six months old. */
const INPUT_TIME = new Date('2000-01-01T00:00:00Z');

/** Lays out `files` in the scratch folder, the config's before the fixture's. Returns what went wrong. */
export function writeInputFiles(site: PreparedRun): Stopped | undefined {
  const { fixture, project, context } = site;
  const { metadata } = fixture;
  if (!(project.config.files ?? metadata.files)) return undefined;
  const entries = [
    ...Object.entries(project.config.files ?? {}).map(([name, file]) => {
      const place = () => placeInConfig(project, ['files', name]) ?? placeOfCommand(fixture);
      return { name, file, place };
    }),
    ...Object.entries(metadata.files ?? {}).map(([name, file]) => {
      return { name, file, place: () => placeInMetadata(fixture, ['files', name]) };
    }),
  ];
  const layout = new InputLayout(site, formatOf(metadata) >= 2);
  const trees = entries.map((entry) => ({ ...entry, links: [] as Link[] }));
  // Where a link leads is known only once all are made, and a read-only folder takes no more files.
  const steps: ((tree: (typeof trees)[number]) => void)[] = [
    ({ name, file, links }) => layout.write(name, file, links),
    ({ links }) => layout.redirect(links),
    ({ links }) => layout.check(links),
  ];
  for (const step of steps) {
    for (const tree of trees) {
      try {
        step(tree);
      } catch (error) {
        const { name, file, place } = tree;
        const what = file.from === undefined ? `write "${name}"` : `copy "${file.from}" from the project`;
        return errored(place(), `cannot ${what}: ${describeSystemError(error)}. Correct the path.`);
      }
    }
  }
  if (formatOf(metadata) >= 2) setTimes(site.work);
  layout.setFolderModes();
  if (layout.skipped.length > 0) {
    const message = `"from" copies no pipes, sockets or devices, so the program does not get ${listOf(layout.skipped)}.`;
    context.warn?.(warningAt(placeOfCommand(fixture), message));
  }
  for (const problem of outdatedCopies(fixture, site)) context.warn?.(problem);
  return undefined;
}

function setTimes(file: string): void {
  if (entryAt(file)?.isDirectory()) for (const name of namesIn(file)) setTimes(path.join(file, name));
  lutimesSync(encodeBytes(file), INPUT_TIME, INPUT_TIME);
}

interface Link {
  file: string;
  /** The link that it is a copy of. */
  original?: string;
}

/** Writes nothing outside the scratch folder, and leaves no link by which a program could reach the project's own files. */
class InputLayout {
  readonly skipped: string[] = [];
  private readonly root: string;
  private readonly folderModes = new Map<string, number>();
  /** Where each file and folder of the project was copied to. */
  private readonly copies = new Map<string, string>();

  /** Without `keepsTree`, as in format 1, a copy follows links and gives folders the usual mode. */
  constructor(
    private readonly site: PreparedRun,
    private readonly keepsTree: boolean,
  ) {
    this.root = realPathOf(site.project.root);
  }

  write(name: string, entry: InputFiles[string], links: Link[]): void {
    const expand = (text: string) => this.site.placeholders.expand(text);
    const file = path.join(this.site.work, realName(expand(name)));
    const { link, folder, mode } = shapeOf(entry);
    if (entry.from !== undefined)
      this.copy(destinationOf(path.resolve(this.root, realName(expand(entry.from)))), file, links);
    else if (link !== undefined) links.push({ file: this.makeLink(realName(expand(link)), file) });
    else if (folder) this.makeFolder(file);
    else writeFileSync(encodeBytes(this.clear(file)), encodeBytes(expand(contentOfFile(entry))));
    if (mode === undefined) return;
    const made = destinationOf(file);
    if (entryAt(made)?.isDirectory()) this.folderModes.set(made, mode);
    else chmodSync(encodeBytes(made), mode);
  }

  /** Gives each link that led to a file of the project a copy to lead to. The copies may add to `links`. */
  redirect(links: Link[]): void {
    const { work } = this.site;
    for (const { file, original } of links) {
      if (!entryAt(file)?.isSymbolicLink()) continue;
      const leads = destinationOf(file);
      const source = original === undefined ? leads : destinationOf(original);
      const isOwn = isWithin(this.root, source) && !isWithin(work, source);
      const exists = entryAt(source)?.isSymbolicLink() === false;
      if (isWithin(work, leads)) {
        if (isOwn && exists && !entryAt(leads)) this.copy(source, leads, links);
      } else if (isOwn) {
        const copy =
          this.copies.get(source) ?? path.join(work, ABOVE_FOLDER, path.relative(this.root, source));
        if (exists && !this.copies.has(source)) this.copy(source, copy, links);
        this.makeLink(path.relative(path.dirname(file), copy) || '.', file);
      } else if (exists && source !== leads && !isWithin(source, this.root)) {
        // It is relative, and means nothing from here.
        unlinkSync(encodeBytes(file));
        this.copy(source, file, links);
      }
    }
  }

  check(links: readonly Link[]): void {
    const { work } = this.site;
    for (const { file } of links) {
      const leads = destinationOf(file);
      if (!isWithin(work, leads) && (isWithin(this.root, leads) || isWithin(leads, this.root)))
        throw new Error(`the link "${path.relative(work, file)}" would let a replay alter the project`);
    }
  }

  setFolderModes(): void {
    const deepestFirst = [...this.folderModes].sort(([a], [b]) => b.length - a.length);
    for (const [folder, mode] of deepestFirst) chmodSync(encodeBytes(folder), mode);
  }

  private copy(source: string, file: string, links: Link[]): void {
    const stats = (this.keepsTree ? entryAt(source) : undefined) ?? statSync(encodeBytes(source));
    this.copies.set(source, file);
    if (stats.isSymbolicLink()) links.push({ file: this.makeLink(targetOf(source), file), original: source });
    else if (stats.isFile()) copyFileSync(encodeBytes(source), encodeBytes(this.clear(file)));
    else if (!stats.isDirectory()) this.skipped.push(path.relative(this.site.work, file));
    if (!stats.isDirectory()) return;
    const names = namesIn(source);
    const folder = this.makeFolder(file);
    if (this.keepsTree && folder !== this.site.work) this.folderModes.set(folder, modeOf(stats));
    for (const name of names) this.copy(path.join(source, name), path.join(folder, name), links);
  }

  private makeLink(target: string, file: string): string {
    const link = this.clear(file);
    symlinkSync(encodeBytes(target), encodeBytes(link));
    return link;
  }

  /** Returns its path with no link in it. */
  private makeFolder(file: string): string {
    const folder = destinationOf(file);
    if (!isWithin(this.site.work, folder)) throw new Error('a link on its way leaves the scratch folder');
    mkdirSync(encodeBytes(folder), { recursive: true });
    return folder;
  }

  /** Makes room for a file. What it replaces may be read-only, or a link. */
  private clear(file: string): string {
    const cleared = path.join(this.makeFolder(path.dirname(file)), path.basename(file));
    const stats = entryAt(cleared);
    if (stats?.isDirectory()) throw new Error('a folder is in the way');
    if (stats) unlinkSync(encodeBytes(cleared));
    return cleared;
  }
}
