import { findNodeAtLocation } from 'jsonc-parser';
import type { Node } from 'jsonc-parser';
import { treeOf } from '../formats/json/nodes';
import { parseFixture } from '../formats/json/read';
import { contentOfFile } from '../session/channels';
import { shapeOf } from '../session/file-shapes';
import type { Fixture } from '../session/fixture';
import type { InputFiles } from '../session/schema';
import { indentBefore, layoutOf, printProperty, rescueComments } from './layout';
import type { Printable } from './layout';
import { setMetadata } from './renew';
import { applyEdits, spliceItems } from './splice';
import type { Fate } from './splice';

/** `old` with the copies that the live run of `take` took anew. It is `old` itself if they are all as they were. */
export function withCopiesOf(old: Fixture, take: Fixture): Fixture {
  const entriesOf = ({ metadata }: Fixture) => new Map(Object.entries(metadata.files ?? {}));
  const [before, after] = [entriesOf(old), entriesOf(take)];
  const differs = (name: string) => essenceOf(before.get(name)) !== essenceOf(after.get(name));
  if (!old.metadata.copied || ![...before.keys(), ...after.keys()].some(differs)) return old;

  const layout = layoutOf(old.source.text, treeOf(old));
  const list = findNodeAtLocation(treeOf(old), ['metadata', 'files']);
  const nameOf = (property: Node) => String(property.children?.[0]?.value);
  const last = list?.children?.findLast((property) => after.has(nameOf(property)));
  const printed = (name: string, near: Node) =>
    printProperty(layout, name, printableOf(after.get(name) ?? {}), indentBefore(layout.text, near.offset));
  const fateOf = (property: Node): Fate => {
    const name = nameOf(property);
    if (!after.has(name)) return 'removed';
    const added = property === last ? [...after.keys()].filter((each) => !before.has(each)) : [];
    return {
      spelling: differs(name) ? rescueComments(layout, property) + printed(name, property) : undefined,
      after: added.map((each) => printed(each, property)),
    };
  };
  const whole = new Map(Array.from(after, ([name, file]) => [name, printableOf(file)]));
  const edits =
    list && last
      ? spliceItems(layout, list, new Map(list.children?.map((property) => [property, fateOf(property)])))
      : setMetadata(layout, old, new Map([['files', whole]]));
  const edited = parseFixture({ ...old.source, text: applyEdits(layout.text, edits) });
  if (!edited.ok) throw new Error(`the new copies would be invalid (${edited.problems[0].message})`);
  return edited.value;
}

function essenceOf(file: InputFiles[string] | undefined): string | undefined {
  return file && JSON.stringify([contentOfFile(file), file.from, shapeOf(file)]);
}

function printableOf(file: InputFiles[string]): Printable {
  return new Map(
    Object.entries(file).map(([key, value]) => [
      key,
      Array.isArray(value) ? value.map((line) => JSON.stringify(line)) : JSON.stringify(value),
    ]),
  );
}
