import path from 'node:path';

/** A folder or fixture in the test tree, whether or not it has a test item yet. */
export interface Entry {
  path: string;
  /** Of a folder. See `labelOf`. */
  label: string | undefined;
  parent: Entry | undefined;
  /** Undefined for a fixture. */
  children: Entry[] | undefined;
}

export interface Outline {
  top: Entry[];
  byPath: Map<string, Entry>;
}

interface Root {
  path: string;
  name: string;
}

/** A chain of folders with nothing else in them is one entry. A fixture appears once, under the outermost root. */
export function outlineOf(fixtures: readonly string[], roots: readonly Root[]): Outline {
  const outermost = roots.filter(
    (root) => !roots.some((other) => root.path.startsWith(other.path + path.sep)),
  );
  const folders = new Map<string, Entry>(
    outermost.map((root) => [
      root.path,
      { path: root.path, label: root.name, parent: undefined, children: [] },
    ]),
  );
  const tops = [...folders.values()];
  const add = (file: string, label: string | undefined, children: Entry[] | undefined): Entry | undefined => {
    // Taking each of many thousand paths apart with `path` would block the extension host.
    let parent = folders.get(file.slice(0, file.lastIndexOf(path.sep)));
    if (!parent) {
      const above = path.dirname(file);
      parent = folders.get(above) ?? (above === file ? undefined : add(above, path.basename(above), []));
    }
    if (!parent) return undefined;
    const entry = { path: file, label, parent, children };
    parent.children?.push(entry);
    if (children) folders.set(file, entry);
    return entry;
  };
  for (const fixture of fixtures) add(fixture, undefined, undefined);

  const byPath = new Map<string, Entry>();
  const compact = (entry: Entry, parent: Entry | undefined): Entry => {
    const only = entry.children?.length === 1 ? entry.children[0] : undefined;
    if (only?.children) return compact({ ...only, label: `${labelOf(entry)}/${labelOf(only)}` }, parent);
    entry.parent = parent;
    entry.children &&= entry.children.map((child) => compact(child, entry));
    byPath.set(entry.path, entry);
    return entry;
  };
  const shown = tops.length === 1 ? (tops[0]?.children ?? []) : tops.filter((top) => top.children?.length);
  return { top: shown.map((entry) => compact(entry, undefined)), byPath };
}

export function labelOf(entry: Entry): string {
  return entry.label ?? path.basename(entry.path).replace(/(?<=.)(\.session)?\.json$/, '');
}

export function fixturesUnder(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => (entry.children ? fixturesUnder(entry.children) : entry.path));
}
