import { groupBy } from '../base/group-by';
import { splitLines, withoutNewline, type LineKey } from '../base/lines';
import type { Mask } from '../model/mask-schema';
import { lineTest } from './masks';

/** Neighbouring lines that one `anyOrder` mask matches. */
interface Block {
  start: number;
  keys: string[];
}

/** `after`, with the lines of each block in the order that they have in `before`. No line leaves its block. */
export function inOrderOf(before: string, after: string, masks: readonly Mask[], key: LineKey): string {
  if (before === after) return after;
  return masks
    .filter(({ anyOrder }) => anyOrder)
    .reduce((text, mask) => reorder(before, text, lineTest(mask), key), after);
}

function reorder(before: string, after: string, matches: (line: string) => boolean, key: LineKey): string {
  // A last line with no newline may move like any other.
  const linesOf = (text: string) => splitLines(text).map((line) => `${withoutNewline(line)}\n`);
  const lines = linesOf(after);
  const [models, blocks] = [blocksIn(linesOf(before), matches, key), blocksIn(lines, matches, key)];
  const holders = new Map(models.flatMap((model) => model.keys.map((each) => [each, model] as const)));
  for (const [index, { start, keys }] of blocks.entries()) {
    const model =
      models.length === blocks.length
        ? models[index]
        : holders.get(keys.find((each) => holders.has(each)) ?? '');
    const own = lines.slice(start, start + keys.length);
    for (const [at, from] of orderLike(model?.keys ?? [], keys).entries())
      lines[start + at] = own[from] ?? '';
  }
  return after.endsWith('\n') ? lines.join('') : withoutNewline(lines.join(''));
}

function blocksIn(lines: readonly string[], matches: (line: string) => boolean, key: LineKey): Block[] {
  const blocks: Block[] = [];
  for (const [index, line] of lines.entries()) {
    if (!matches(line)) continue;
    const last = blocks.at(-1);
    if (last && last.start + last.keys.length === index) last.keys.push(key(line));
    else blocks.push({ start: index, keys: [key(line)] });
  }
  return blocks;
}

/** The indexes of `keys` in the order of `model`. A new line takes the place of one that is gone, or else comes last. */
function orderLike(model: readonly string[], keys: readonly string[]): number[] {
  const waiting = groupBy([...keys.keys()].reverse(), (index) => keys[index]);
  const found = model.map((key) => waiting.get(key)?.pop());
  const others = [...waiting.values()].flat().sort((a, b) => b - a);
  return [...found.flatMap((index) => index ?? others.pop() ?? []), ...others.reverse()];
}
