import path from 'node:path';
import { isRecord } from '../../base/checks';
import { excerpt } from '../../base/display';
import { isWithin, relativePath, upFrom } from '../../os/disk';

import { foldersMatching, isFile, namesIn } from './folders';
import {
  fault,
  field,
  fromRoot,
  isProgramName,
  listOf,
  placeInToml,
  programName,
  readToml,
  stringsOf,
  type Recipe,
  type Toml,
} from './manifest';

const MANIFEST = 'Cargo.toml';

interface Binary {
  name: string;
  /** As `--features` takes them in the root. */
  features: string[];
  /** A required feature that its package does not have, so that nothing builds it. */
  lacks?: string;
}

export function cargoRecipe(root: string, file: string): Recipe {
  const manifest = readToml(file);
  const isWorkspace = field(manifest.data, 'workspace') !== undefined;
  if (!isWorkspace && field(manifest.data, 'package') === undefined) {
    throw fault(placeInToml(manifest), 'there is neither [package] nor [workspace]. Add one.');
  }
  const all = [manifest, ...membersOf(root, manifest)].flatMap((each) => binariesOf(each, each === manifest));
  const binaries = all.filter(({ lacks }) => lacks === undefined);
  const notes = all.flatMap(({ name, lacks }) =>
    lacks === undefined
      ? []
      : `"${excerpt(name)}" is left out, since it requires the feature "${excerpt(lacks)}", which its package lacks. Add that under [features], and run "retake init" anew.`,
  );
  if (binaries.length === 0) return { programs: new Map(), notes };

  const target = relativePath(root, path.join(workspaceOf(root), 'target'));
  const platform = configuredPlatform(root);
  const output = path.join(target, platform ?? '', 'debug');
  const names = [...new Set(binaries.map(({ name }) => name))];
  const features = [...new Set(binaries.flatMap((binary) => binary.features))];
  return {
    programs: new Map(names.map((name) => [name, [fromRoot(root, path.join(output, name))]])),
    build: [
      'cargo',
      'build',
      ...(isWorkspace ? ['--workspace'] : []),
      // "--bins" would pass over a binary whose features are off, and leave an old one to be run.
      ...names.map((name) => `--bin=${name}`),
      ...(features.length > 0 ? [`--features=${features.join(',')}`] : []),
      ...(platform === undefined ? [] : [`--target=${platform}`]),
      `--target-dir=${target}`,
    ],
    notes,
    explanation: [
      "Rust: --target-dir outranks CARGO_TARGET_DIR and Cargo's config, so these are the binaries just built.",
    ],
  };
}

function membersOf(root: string, { data }: Toml): Toml[] {
  const folders = (key: string) =>
    stringsOf(field(data, 'workspace', key)).flatMap((glob) => foldersMatching(root, glob));
  const excluded = folders('exclude');
  return [...new Set(folders('members'))]
    .filter((folder) => folder !== root && isFile(folder, MANIFEST))
    .filter((folder) => !excluded.some((other) => isWithin(other, folder)))
    .map((folder) => readToml(path.join(folder, MANIFEST)));
}

function binariesOf(manifest: Toml, isRoot: boolean): Binary[] {
  const { data, source } = manifest;
  if (field(data, 'package') === undefined) return [];
  const folder = path.dirname(source.path);
  const owner = field(data, 'package', 'name');
  if (!isProgramName(owner)) {
    throw fault(
      placeInToml(manifest, '[package]'),
      'the package has no usable name. Give it one, as in name = "notes".',
    );
  }
  const tables = listOf(field(data, 'bin'));
  const required = (table: unknown) => stringsOf(field(table, 'required-features'));
  const declared = tables.map((table, index) => ({
    name: programName(
      field(table, 'name'),
      placeInToml(manifest, ...Array<string>(index + 1).fill('[[bin]]')),
    ),
    // Before resolver 2, Cargo takes the root package's own name for that of a dependency.
    features: required(table).map((name) => (isRoot || name.includes('/') ? name : `${owner}/${name}`)),
    lacks: required(table).find((name) => !name.includes('/') && !hasFeature(data, name)),
  }));

  // In the 2015 edition, which is the default, one [[bin]] turns the search off.
  const isOld = (field(data, 'package', 'edition') ?? '2015') === '2015';
  const autobins = field(data, 'package', 'autobins');
  if (autobins === false || (autobins === undefined && isOld && tables.length > 0)) return declared;
  const taken = tables
    .flatMap((table) => stringsOf(field(table, 'path')))
    .map((file) => path.join(folder, file));
  const found = [
    { name: owner, file: 'src/main.rs' },
    ...namesIn(path.join(folder, 'src/bin')).map((entry) =>
      entry.endsWith('.rs')
        ? { name: entry.slice(0, -'.rs'.length), file: `src/bin/${entry}` }
        : { name: entry, file: `src/bin/${entry}/main.rs` },
    ),
  ].filter(
    ({ name, file }) =>
      isProgramName(name) && isFile(folder, file) && !taken.includes(path.join(folder, file)),
  );
  return [...declared, ...found.map(({ name }) => ({ name, features: [] }))];
}

/** An optional dependency is a feature too. */
function hasFeature(data: unknown, name: string): boolean {
  const targets = field(data, 'target');
  return [data, ...(isRecord(targets) ? Object.values(targets) : [])].some((table) =>
    ['features', 'dependencies', 'build-dependencies'].some((key) => field(table, key, name) !== undefined),
  );
}

/** A member shares its workspace's build output, which spares it a second build of every dependency. */
function workspaceOf(root: string): string {
  const isWorkspace = (folder: string) =>
    isFile(folder, MANIFEST) && field(readToml(path.join(folder, MANIFEST)).data, 'workspace') !== undefined;
  return upFrom(root).find(isWorkspace) ?? root;
}

/** With `build.target` set, Cargo writes to a folder named after it. */
function configuredPlatform(root: string): string | undefined {
  return upFrom(root)
    .flatMap((folder) => ['config', 'config.toml'].map((name) => path.join(folder, '.cargo', name)))
    .filter((file) => isFile(file))
    .flatMap((file) => stringsOf(field(readToml(file).data, 'build', 'target')))
    .find(isProgramName);
}
