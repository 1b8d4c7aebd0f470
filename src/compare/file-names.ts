import { fileChannel, splitLines, textsIn } from '../session/channels';
import type { Output } from '../session/channels';
import type { FileShape } from '../session/file-shapes';
import type { Mask } from '../session/schema';
import { lineKey } from './masks';
import { withRecordedValues } from './numbered';

/** Every file, link and folder of a run. */
export function shapesIn({ files, shapes }: Output): Map<string, FileShape> {
  return shapes ?? new Map(Array.from(files.keys(), (name) => [name, {}]));
}

/** `actual`, where a name that equals one of `expected` under the masks has become that name. So has a link's target. */
export function withRecordedNames(expected: Output, actual: Output, masks: readonly Mask[]): Output {
  const [before, after] = [shapesIn(expected), shapesIn(actual)];
  if (masks.length === 0 || after.size === 0) return actual;
  const names = pairNames(expected, actual, masks);
  const nameOf = (name: string) => names.get(name) ?? name;
  const key = lineKey(masks, false);
  const shapes = Array.from(after, ([name, shape]): [string, FileShape] => {
    const { link } = before.get(nameOf(name)) ?? {};
    const isSame = link !== undefined && shape.link !== undefined && key(link) === key(shape.link);
    return [nameOf(name), isSame ? { ...shape, link } : shape];
  });
  const files = Array.from(actual.files, ([name, text]): [string, string] => [nameOf(name), text]);
  return { ...actual, files: new Map(files), shapes: new Map(shapes) };
}

/** For each name of `actual`, its partner in `expected`. No two names get the same. */
function pairNames(expected: Output, actual: Output, masks: readonly Mask[]): Map<string, string> {
  // By length first, so that 9 comes before 10.
  const namesIn = (output: Output) =>
    [...shapesIn(output).keys()].sort((a, b) => a.length - b.length || (a < b ? -1 : 1));
  const [recorded, written] = [namesIn(expected), namesIn(actual)];
  if (recorded.join('\0') === written.join('\0')) return new Map();

  const key = lineKey(masks, false);
  const keyIn = (output: Output, withMode: boolean) => (name: string) => {
    const { mode, folder, link } = output.shapes?.get(name) ?? {};
    const text = splitLines(output.files.get(name) ?? link ?? '').map(key);
    return JSON.stringify([key(name), withMode && mode, folder, text]);
  };
  // Where a mask makes several names alike, what they hold tells them apart.
  const byContent = [true, false].map((withMode): Keys => [
    keyIn(expected, withMode),
    keyIn(actual, withMode),
  ]);
  const pairs = pairUp(recorded, written, ...byContent, [key, key]);
  if (!masks.some((mask) => mask.numbered)) return completed(pairs, written);

  // An id in a name has to be the one that was printed.
  const lineOf = (name: string) => `${name.replaceAll('\n', '\0')}\n`;
  const printed = (output: Output) => textsIn({ ...output, files: new Map() }).join('\n');
  const [, names] = withRecordedValues(
    [
      { channel: 'stdout', before: printed(expected), after: printed(actual), key },
      {
        channel: fileChannel(''),
        before: [...pairs.values()].map(lineOf).join(''),
        after: [...pairs.keys()].map(lineOf).join(''),
        key,
      },
    ],
    masks,
  );
  if (!names) throw new Error('two texts went in, and fewer came out');
  const lines = splitLines(names.after);
  const renamed = new Map([...pairs.keys()].map((name, index) => [name, lines[index]]));
  const numbered: Keys = [
    (name) => names.key(lineOf(name)),
    (name) => names.key(renamed.get(name) ?? lineOf(name)),
  ];
  return completed(pairUp(recorded, written, numbered), written);
}

type Keys = [recorded: (name: string) => string, written: (name: string) => string];

/** Pairs names whose keys are equal, in order. Each further round takes those that are left. */
function pairUp(
  recorded: readonly string[],
  written: readonly string[],
  ...rounds: Keys[]
): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const [recordedKey, writtenKey] of rounds) {
    const taken = new Set(pairs.values());
    const waiting = new Map<string, string[]>();
    for (const name of recorded.filter((each) => !taken.has(each)).reverse()) {
      const key = recordedKey(name);
      const alike = waiting.get(key) ?? [];
      alike.push(name);
      waiting.set(key, alike);
    }
    for (const name of written.filter((each) => !pairs.has(each))) {
      const partner = waiting.get(writtenKey(name))?.pop();
      if (partner !== undefined) pairs.set(name, partner);
    }
  }
  return pairs;
}

/** A name with no partner stays, unless another now has it. Then it takes one that was given up. */
function completed(pairs: ReadonlyMap<string, string>, written: readonly string[]): Map<string, string> {
  const writtenOf = new Map(Array.from(pairs, ([name, partner]) => [partner, name]));
  const spare = (name: string): string => {
    const holder = writtenOf.get(name);
    return holder === undefined ? name : spare(holder);
  };
  return new Map(written.map((name) => [name, pairs.get(name) ?? spare(name)]));
}
