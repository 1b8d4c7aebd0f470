import { pairInAnyOrder } from '../base/in-order';
import { splitLines, type LineKey } from '../base/lines';
import { textsIn, type Output } from '../model/channels';
import type { FileShape } from '../model/file-shapes';
import type { Mask } from '../model/schema';
import { lineKey } from './masks';
import { withRecordedValues, type Texts } from './numbered';

/** Every file, link and folder of a run. */
export function shapesIn({ files, shapes }: Output): Map<string, FileShape> {
  return shapes ?? new Map(Array.from(files.keys(), (name) => [name, {}]));
}

/** `actual`, where a name that equals one of `expected` under the masks has become that name. So has a link's target. */
export function withRecordedNames(expected: Output, actual: Output, masks: readonly Mask[]): Output {
  const [before, after] = [shapesIn(expected), shapesIn(actual)];
  if (masks.length === 0 || after.size === 0) return actual;
  const key = lineKey(masks, false);
  const [recorded, written] = [namesIn(expected), namesIn(actual)];
  const hasSameNames = recorded.join('\0') === written.join('\0');
  if (hasSameNames && written.every((name) => before.get(name)?.link === after.get(name)?.link))
    return actual;

  // Where a mask makes several names alike, what they hold tells them apart.
  const byContent = [true, false].map((withMode): Keys => [
    contentKey(expected, key, withMode),
    contentKey(actual, key, withMode),
  ]);
  let keys: Keys = [key, key];
  let pairs = hasSameNames
    ? new Map(written.map((name) => [name, name]))
    : pairInAnyOrder(recorded, written, ...byContent, keys);
  if (masks.some((mask) => mask.numbered)) {
    keys = numberedKeys(expected, actual, pairs, masks);
    if (!hasSameNames) {
      // Where that undoes a pairing by chance, the two names that it frees are still to be paired.
      keys = numberedKeys(
        expected,
        actual,
        pairInAnyOrder(recorded, written, keys, ...byContent, [key, key]),
        masks,
      );
      pairs = pairInAnyOrder(recorded, written, keys);
    }
  }
  const names = completed(pairs, written);
  const nameOf = (name: string) => names.get(name) ?? name;
  const shapes = Array.from(after, ([name, shape]): [string, FileShape] => {
    const { link } = before.get(nameOf(name)) ?? {};
    const isSame = link !== undefined && shape.link !== undefined && keys[0](link) === keys[1](shape.link);
    return [nameOf(name), isSame ? { ...shape, link } : shape];
  });
  const files = Array.from(actual.files, ([name, text]): [string, string] => [nameOf(name), text]);
  return { ...actual, files: new Map(files), shapes: new Map(shapes) };
}

/** By length first, so that 9 comes before 10. */
function namesIn(output: Output): string[] {
  return [...shapesIn(output).keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
}

function contentKey(output: Output, key: LineKey, withMode: boolean): (name: string) => string {
  return (name) => {
    const { mode, folder, link } = output.shapes?.get(name) ?? {};
    const text = splitLines(output.files.get(name) ?? link ?? '').map(key);
    return JSON.stringify([key(name), withMode && mode, folder, text]);
  };
}

/** Keys for names and targets, under which an id has to be the one that the run printed or wrote elsewhere. */
function numberedKeys(
  expected: Output,
  actual: Output,
  pairs: ReadonlyMap<string, string>,
  masks: readonly Mask[],
): Keys {
  const key = lineKey(masks, false);
  const lineOf = (name: string) => `${name.replaceAll('\n', '\0')}\n`;
  const printed = (output: Output) => textsIn({ ...output, files: new Map() }).join('\n');
  const kindOf = contentKey(actual, key, false);
  const isAlone = new Map<string, boolean>();
  for (const kind of Array.from(pairs.keys(), kindOf)) isAlone.set(kind, !isAlone.has(kind));

  const channel = 'stdout';
  const paths: Texts[] = [];
  const others: Texts[] = [{ channel, before: printed(expected), after: printed(actual), key }];
  for (const [name, partner] of pairs) {
    // Files that are alike but for their ids were paired by chance.
    const rank = isAlone.get(kindOf(name)) ? 1 : 2;
    const [was, now] = [expected.shapes?.get(partner)?.link, actual.shapes?.get(name)?.link];
    const [before = '', after = ''] = [expected.files.get(partner), actual.files.get(name)];
    others.push({ channel, before, after, key, rank });
    paths.push({ channel, before: lineOf(partner), after: lineOf(name), key, rank });
    if (was && now) paths.push({ channel, before: lineOf(was), after: lineOf(now), key, rank });
  }
  const texts = withRecordedValues([...others, ...paths], masks);
  const renamed = new Map(paths.map(({ after }, index) => [after, texts[others.length + index]?.after]));
  const withValues = texts[0]?.key ?? key;
  return [
    (name) => withValues(lineOf(name)),
    (name) => withValues(renamed.get(lineOf(name)) ?? lineOf(name)),
  ];
}

type Keys = [recorded: (name: string) => string, written: (name: string) => string];

/** A name with no partner stays, unless another now has it. Then it takes one that was given up. */
function completed(pairs: ReadonlyMap<string, string>, written: readonly string[]): Map<string, string> {
  const writtenOf = new Map(Array.from(pairs, ([name, partner]) => [partner, name]));
  const spare = (name: string): string => {
    const holder = writtenOf.get(name);
    return holder === undefined ? name : spare(holder);
  };
  return new Map(written.map((name) => [name, pairs.get(name) ?? spare(name)]));
}
