import { cpSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export const REPOSITORY = path.resolve(__dirname, '../..');

export type Files = Record<string, string | Buffer>;

const made: string[] = [];
process.once('exit', () => {
  for (const root of made) rmSync(root, { recursive: true, force: true });
});

/** A folder of files for one test. */
export class TestProject {
  constructor(readonly root: string) {}

  /** In a temporary folder, which is removed when the tests end. */
  static create(files: Files = {}): TestProject {
    const root = realpathSync(mkdtempSync(path.join(tmpdir(), 'project-')));
    made.push(root);
    return new TestProject(root).write(files);
  }

  static copyOfExample(name: string): TestProject {
    const project = TestProject.create();
    cpSync(path.join(REPOSITORY, 'examples', name), project.root, { recursive: true });
    return project;
  }

  path(name: string): string {
    return path.join(this.root, name);
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  /** A file that starts with `#!` is made executable. */
  write(files: Files): this {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(path.dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), content, {
        mode: content.slice(0, 2).toString() === '#!' ? 0o755 : 0o644,
      });
    }
    return this;
  }

  /** Throws unless `from` occurs exactly once, so that an edit cannot silently miss. */
  replace(name: string, from: string, to: string): this {
    const parts = this.read(name).split(from);
    if (parts.length !== 2)
      throw new Error(`${name} holds ${JSON.stringify(from)} ${parts.length - 1} times`);
    return this.write({ [name]: parts.join(to) });
  }
}
