import picocolors from 'picocolors';
import { excerpt, NO_NEWLINE, visible } from '../../base/display';
import { splitLines, withoutNewline } from '../../base/lines';
import { findWordGaps } from '../../base/words';
import type { LocatedHunk, ShownHunk } from '../../compare/locate';
import type { Result } from '../../compare/result';
import { describeChannel } from '../../model/hunks';

export type Colours = ReturnType<typeof picocolors.createColors>;

export const plain: Colours = picocolors.createColors(false);

type Paint = (text: string) => string;

/** Beyond this a hunk is a rewrite, and marking its words would only take time. */
const MAX_WORD_DIFF_LINES = 200;

/** The lines of a diff, produced as they are asked for. With colours, the words that changed stand out. */
export function* diffLines(hunks: readonly (ShownHunk | LocatedHunk)[], colours: Colours): Generator<string> {
  let previous: ShownHunk | undefined;
  for (const hunk of hunks) {
    const continues =
      previous?.channel === hunk.channel &&
      previous.step === hunk.step &&
      previous.line + previous.removed.length + previous.after.length === hunk.line - hunk.before.length;
    if (!continues) yield colours.cyan('range' in hunk ? `@@ ${placeOfHunk(hunk)} @@` : '@@');
    yield* context(hunk.before, colours);
    yield* changedLines(hunk, colours);
    yield* context(hunk.after, colours);
    previous = hunk;
  }
}

export function placeOfHunk(hunk: LocatedHunk): string {
  return `${excerpt(describeChannel(hunk))}, line ${hunk.range.start.line + 1} of the fixture`;
}

function context(lines: readonly string[], colours: Colours): string[] {
  return lines.map((line) => colours.dim(` ${visible(withoutNewline(line))}`));
}

function* changedLines({ channel, removed, added }: ShownHunk, colours: Colours): Generator<string> {
  const [before, after] = [removed.join(''), added.join('')];
  const byWords =
    colours.isColorSupported && before && after && removed.length + added.length <= MAX_WORD_DIFF_LINES;
  const gaps = byWords ? findWordGaps(before, after) : [];
  const sides = [
    {
      sign: '-',
      paint: colours.red,
      text: before,
      spans: gaps.map((gap) => [gap.from, gap.from + gap.removed] as const),
    },
    {
      sign: '+',
      paint: colours.green,
      text: after,
      spans: gaps.map((gap) => [gap.to, gap.to + gap.added] as const),
    },
  ];
  for (const { sign, paint, text, spans } of sides) {
    for (const line of splitLines(emphasise(text, spans, colours.inverse)))
      yield paint(sign + withoutNewline(line));
    if (text !== '' && !text.endsWith('\n') && channel !== 'run_error') yield colours.dim(NO_NEWLINE);
  }
}

function emphasise(text: string, spans: readonly (readonly [number, number])[], paint: Paint): string {
  let shown = '';
  let done = 0;
  for (const [start, end] of spans) {
    shown += visible(text.slice(done, start)) + visible(text.slice(start, end)).replace(/[^\n]+/g, paint);
    done = end;
  }
  return shown + visible(text.slice(done));
}

/** A result's reason, detail and diff, up to the line that passes `limit`. */
export function failureText({ reason, detail, hunks }: Result, limit: number): string {
  let text = detail === undefined ? reason : `${reason}\n${detail}`;
  for (const line of diffLines(hunks, plain)) {
    if (text.length > limit) break;
    text += `\n${line}`;
  }
  return text;
}
