import path from 'node:path';
import { messageOf } from '../base/display';
import { remember } from '../base/remember';
import { errorAt, failure, startOf, type Parsed, type Source } from '../base/source';
import type { Disk } from '../formats/format';
import { formatFor } from '../formats/formats';
import { isWithin, statOf, workTreeOf, type ReadSource } from '../os/disk';
import { diskFor } from './companions';
import { CONFIG_NAME, parseConfig } from './config';
import type { DriverChoice, Project, Setting } from './project';
import { packageOfFixture } from './sessions-folder';

/** Which config and driver govern each file. It remembers what it has read, so make a new one for each request. */
export class Projects {
  private readonly configByFolder = new Map<string, string | undefined>();
  private readonly rootByFolder = new Map<string, string>();
  private readonly projects = new Map<string, Parsed<Project>>();
  private readonly settings = new Map<string, Parsed<Setting>>();

  private readonly disk = diskFor((folder) => workTreeOf(folder) ?? this.rootOf(folder));

  /**
   * `workspaces` are the folders that stand in as root where there is neither a config nor a git work tree. With
   * `past`, configs and companions are found there and not on the disk.
   */
  constructor(
    private readonly readFile: ReadSource,
    private readonly workspaces: readonly string[],
    private readonly chooseDriver: (project: Project, fixture: string) => Parsed<DriverChoice>,
    private readonly past?: Disk,
  ) {}

  /** A fixture comes with the files that it depends on. */
  readonly read: ReadSource = (file) => {
    const source = this.readFile(file);
    return source.ok && !source.value.companions ? this.accompany(source.value) : source;
  };

  accompany(source: Source): Parsed<Source> {
    try {
      const companions = formatFor(source).gather(source, this.past ?? this.disk);
      return { ok: true, value: companions ? { ...source, companions } : source };
    } catch (error) {
      return failure(errorAt(startOf(source.path), messageOf(error)));
    }
  }

  /** The same, with `sources` in place of their files. */
  withSources(sources: readonly Source[]): Projects {
    const byPath = new Map(sources.map((value) => [value.path, { ok: true, value } as const]));
    return new Projects(
      (file) => byPath.get(file) ?? this.readFile(file),
      this.workspaces,
      this.chooseDriver,
      this.past,
    );
  }

  configAbove(folder: string): string | undefined {
    return remember(this.configByFolder, folder, () => {
      const [file, parent] = [path.join(folder, CONFIG_NAME), path.dirname(folder)];
      if (this.past ? this.past.file(file) : statOf(file)) return file;
      return parent === folder ? undefined : this.configAbove(parent);
    });
  }

  projectOf(folder: string): Parsed<Project> {
    const file = this.configAbove(folder);
    const root = this.rootOf(folder);
    return remember(this.projects, file ?? root, () => {
      if (!file) return { ok: true, value: { root, config: {}, configSource: undefined } };
      const source = this.read(file);
      if (!source.ok) return source;
      const config = parseConfig(source.value);
      return config.ok
        ? { ok: true, value: { root, config: config.value, configSource: source.value } }
        : config;
    });
  }

  settingOf(fixture: string): Parsed<Setting> {
    const project = this.projectOf(path.dirname(fixture));
    if (!project.ok) return project;
    const kind = formatFor({ path: fixture }).transcripts ? true : packageOfFixture(fixture);
    return remember(this.settings, JSON.stringify([project.value.root, kind]), () => {
      const driver = this.chooseDriver(project.value, fixture);
      return driver.ok ? { ok: true, value: { project: project.value, driver: driver.value } } : driver;
    });
  }

  private rootOf(folder: string): string {
    const file = this.configAbove(folder);
    return file ? path.dirname(file) : remember(this.rootByFolder, folder, () => this.defaultRoot(folder));
  }

  private defaultRoot(folder: string): string {
    const enclosing = this.workspaces.filter((workspace) => isWithin(workspace, folder));
    return workTreeOf(folder) ?? enclosing.sort().at(-1) ?? this.workspaces[0] ?? folder;
  }
}
