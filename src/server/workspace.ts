import path from 'node:path';
import { chooseDriver } from '../drivers/drivers';
import { formatFor, isCompanion } from '../formats/formats';
import { isScreenshotFile, isScreenshotFolder, screenshotFolder } from '../model/screenshots';
import { isWithin, statOf, type ReadSource } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { discover, fixtureTest, isSkipped, mayHoldFixtures, type Discovery } from '../project/discover';
import { Projects } from '../project/projects';

export interface Change {
  /** The set of fixtures is another than before. */
  listChanged: boolean;
  /** Fixtures and configs whose text may be another. */
  edited: string[];
  /** Something that governs fixtures changed, so what is known of any of them may be wrong. */
  settingsChanged: boolean;
}

/** Editors and git report one action as several events, which settle within this time. */
const SETTLE_MS = 100;

/** The fixtures and configs in the open folders, kept in step with the disk. */
export class Workspace {
  trusted = false;
  private folders: string[] = [];
  private found: Discovery = { fixtures: [], configs: [], problems: [], passedOver: [], unnamed: [] };
  private known = new Set<string>();
  private remembered: Projects | undefined;
  private pending = { search: false, settingsChanged: false, companions: false, edited: new Set<string>() };
  private timer: NodeJS.Timeout | undefined;

  constructor(
    readonly read: ReadSource,
    private readonly onChange: (change: Change) => void,
  ) {}

  get discovery(): Discovery {
    return this.found;
  }

  /** For showing things. It may lag behind the disk by a file event. */
  get projects(): Projects {
    return (this.remembered ??= this.freshProjects());
  }

  /** For running and writing. */
  freshProjects(): Projects {
    return new Projects(this.read, this.folders, chooseDriver);
  }

  /** To be called before anything is run or written. It throws in an untrusted workspace. */
  beginAction(): void {
    if (!this.trusted) throw new Error('this workspace is not trusted, so nothing is run. Trust it first.');
    this.settle();
    // A config above the open folders, or Go source, can change with no event to tell of it.
    this.remembered = undefined;
  }

  /** The file watcher would tell too, but later. */
  noteWritten(paths: readonly string[]): void {
    for (const file of paths) this.touch(file, statOf(file) ? 'edited' : 'deleted');
    this.settle();
  }

  folderOf(file: string): string | undefined {
    return this.folders.find((folder) => isWithin(folder, file));
  }

  isFixture(file: string): boolean {
    return this.known.has(file) && path.basename(file) !== CONFIG_NAME;
  }

  /** The flows whose screenshot, or folder of screenshots, `file` is. */
  ownersOfScreenshot(file: string): string[] {
    const folder = isScreenshotFile(file) ? path.dirname(file) : file;
    return isScreenshotFolder(folder)
      ? this.found.fixtures.filter((each) => screenshotFolder(each) === folder)
      : [];
  }

  setFolders(folders: readonly string[]): void {
    this.folders = [...folders];
    this.refresh();
  }

  /** Looks at everything again, now. */
  refresh(): void {
    this.pending.search = this.pending.settingsChanged = true;
    this.settle();
  }

  /** Looks for fixtures again, now, since file events can be lost. */
  search(): void {
    this.pending.search = true;
    this.settle();
  }

  /** Takes note that the text of `file` changed, or that it was created or deleted. */
  touch(file: string, how: 'edited' | 'created' | 'deleted' = 'edited'): void {
    const folder = this.folderOf(file);
    if (folder && isSkipped(folder, file)) return;
    for (const owner of this.ownersOfScreenshot(file)) this.touch(owner);
    const name = path.basename(file);
    const governs = name === CONFIG_NAME || name.endsWith('_test.go');
    // Deleting a folder may be reported as that alone.
    const holdsKnown = () => this.known.has(file) || [...this.known].some((each) => isWithin(file, each));
    // An edit counts too: under testdata/sessions the content of a file decides whether it is a fixture.
    const isNews = () => !this.known.has(file) && mayHoldFixtures(file, how === 'created', this.projects);
    // A transcript's options can decide whether it is one.
    const accompanies = isCompanion(path.relative(folder ?? '', file)) && this.hasTranscripts();
    const search =
      accompanies ||
      name === CONFIG_NAME ||
      name === '.gitignore' ||
      (how === 'deleted' ? holdsKnown() : isNews());
    if (!search && !governs && !this.known.has(file)) return;

    this.pending.search ||= search;
    this.pending.settingsChanged ||= governs;
    this.pending.companions ||= accompanies;
    this.pending.edited.add(file);
    this.timer ??= setTimeout(() => this.settle(), SETTLE_MS);
  }

  /** Acts on what has been noted, without waiting any longer. */
  settle(): void {
    const { companions, edited } = this.pending;
    let { search, settingsChanged } = this.pending;
    if (!search && !settingsChanged && edited.size === 0) return;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.pending = { search: false, settingsChanged: false, companions: false, edited: new Set() };
    // A file whose last command is deleted is no longer a transcript.
    search ||= [...edited].some(
      (file) => this.known.has(file) && isTranscript(file) && !fixtureTest(this.projects)(file),
    );
    if (search || settingsChanged) this.remembered = undefined;

    const before = this.found;
    if (search) {
      this.found = discover(
        this.folders.filter((folder) => statOf(folder)?.isDirectory()),
        this.projects,
        this.trusted,
      );
      const known = new Set([...this.found.fixtures, ...this.found.configs]);
      for (const file of known)
        if (!this.known.has(file) || (companions && isTranscript(file))) edited.add(file);
      this.known = known;
      settingsChanged ||= before.configs.join('\0') !== this.found.configs.join('\0');
    }
    const listChanged = search && before.fixtures.join('\0') !== this.found.fixtures.join('\0');
    this.onChange({
      listChanged,
      settingsChanged,
      edited: [...edited].filter((file) => this.known.has(file)),
    });
  }

  private hasTranscripts(): boolean {
    return this.found.unnamed.length > 0 || this.found.fixtures.some(isTranscript);
  }
}

function isTranscript(file: string): boolean {
  return formatFor({ path: file }).transcripts !== undefined;
}
