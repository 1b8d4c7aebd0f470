import { findNodeAtLocation, type Node } from 'jsonc-parser';
import { nameOfProperty } from '../../json/document';
import { indentBefore, layoutOf, printProperty, rescueComments } from '../../json/layout';
import { applyEdits, spliceItems, type Fate } from '../../json/splice';
import { contentOfFile } from '../../model/channels';
import { shapeOf } from '../../model/file-shapes';
import type { Fixture } from '../../model/fixture';
import type { InputFiles } from '../../model/schema';
import { treeOf } from './nodes';
import { parseFixture } from './read';
import { setMetadata } from './run';

/** `old` with the copies that the live run of `newRun` took anew. It is `old` itself if they are all as they were. */
export function withCopiesOf(old: Fixture, newRun: Fixture): Fixture {
  const entriesOf = ({ metadata }: Fixture) => new Map(Object.entries(metadata.files ?? {}));
  const [before, after] = [entriesOf(old), entriesOf(newRun)];
  const differs = (name: string) => essenceOf(before.get(name)) !== essenceOf(after.get(name));
  if (!old.metadata.copied || ![...before.keys(), ...after.keys()].some(differs)) return old;

  const layout = layoutOf(old.source.text, treeOf(old));
  const list = findNodeAtLocation(treeOf(old), ['metadata', 'files']);
  const last = list?.children?.findLast((property) => after.has(nameOfProperty(property)));
  const printed = (name: string, near: Node) =>
    printProperty(layout, name, after.get(name), indentBefore(layout.text, near.offset));
  const fateOf = (property: Node): Fate => {
    const name = nameOfProperty(property);
    if (!after.has(name)) return 'removed';
    const added = property === last ? [...after.keys()].filter((each) => !before.has(each)) : [];
    return {
      spelling: differs(name) ? rescueComments(layout, property) + printed(name, property) : undefined,
      after: added.map((each) => printed(each, property)),
    };
  };
  const edits =
    list && last
      ? spliceItems(layout, list, new Map(list.children?.map((property) => [property, fateOf(property)])))
      : setMetadata(layout, old, new Map([['files', after]]));
  const edited = parseFixture({ ...old.source, text: applyEdits(layout.text, edits) });
  if (!edited.ok) throw new Error(`the new copies would be invalid (${edited.problems[0].message})`);
  return edited.value;
}

function essenceOf(file: InputFiles[string] | undefined): string | undefined {
  return file && JSON.stringify([contentOfFile(file), file.from, shapeOf(file)]);
}
