import path from 'node:path';

/** A folder or fixture in the test tree, whether or not it has a test item yet. */
export interface Entry {
  path: string;
  label: string;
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
  const add = (file: string, label: string, children: Entry[] | undefined): Entry | undefined => {
    const above = path.dirname(file);
    const parent = folders.get(above) ?? (above === file ? undefined : add(above, path.basename(above), []));
    if (!parent) return undefined;
    const entry = { path: file, label, parent, children };
    parent.children?.push(entry);
    if (children) folders.set(file, entry);
    return entry;
  };
  for (const fixture of fixtures)
    add(fixture, path.basename(fixture).replace(/(?<=.)(\.session)?\.json$/, ''), undefined);

  const byPath = new Map<string, Entry>();
  const compact = (entry: Entry, parent: Entry | undefined): Entry => {
    const [only, second] = entry.children ?? [];
    if (only?.children && !second) return compact({ ...only, label: `${entry.label}/${only.label}` }, parent);
    const compacted: Entry = { path: entry.path, label: entry.label, parent, children: undefined };
    compacted.children = entry.children?.map((child) => compact(child, compacted));
    byPath.set(compacted.path, compacted);
    return compacted;
  };
  const shown = tops.length === 1 ? (tops[0]?.children ?? []) : tops.filter((top) => top.children?.length);
  return { top: shown.map((entry) => compact(entry, undefined)), byPath };
}

export function fixturesUnder(entries: readonly Entry[]): string[] {
  return entries.flatMap((entry) => (entry.children ? fixturesUnder(entry.children) : entry.path));
}
