import type { Style } from '../../player/model';
import { applyStyle, STYLE_SEQUENCE } from '../../player/styles';
import { offsetsOf } from '../../session/channels';
import { findCredentials, hideCredentials } from '../../session/credentials';

/** Recorded text in one style. It has yet to pass through `visible`. */
export interface Run {
  text: string;
  style: Style;
}

/**
 * The runs of each part of a stream. The stream is read whole, because a colour, an escape sequence or a
 * credential can start in one part and end in another.
 */
export function runsOf(parts: readonly string[]): Run[][] {
  const stream = parts.join('');
  const { byPart, all } = splitByStyle(stream, offsetsOf(parts).slice(1));
  hideCredentialsAcross(all);
  // Taking a colour code out can join a credential to the word before, where it is not known for one.
  if (findCredentials(stream).length > 0) for (const run of all) run.text = hideCredentials(run.text);
  return byPart;
}

export function textOf(runs: readonly Run[]): string {
  return runs.map((run) => run.text).join('');
}

function splitByStyle(stream: string, ends: readonly number[]): { byPart: Run[][]; all: Run[] } {
  const sequences = stream.matchAll(STYLE_SEQUENCE);
  const all: Run[] = [];
  let sequence = sequences.next().value;
  let style: Style = {};
  let done = 0;
  const byPart = ends.map((end) => {
    const first = all.length;
    for (; sequence && sequence.index < end; sequence = sequences.next().value) {
      if (sequence.index > done) all.push({ text: stream.slice(done, sequence.index), style });
      style = applyStyle(style, sequence[1] ?? '');
      done = sequence.index + sequence[0].length;
    }
    if (end > done) all.push({ text: stream.slice(done, end), style });
    done = Math.max(done, end);
    return all.slice(first);
  });
  return { byPart, all };
}

function hideCredentialsAcross(runs: readonly Run[]): void {
  const credentials = findCredentials(textOf(runs));
  let next = 0;
  let start = 0;
  for (const run of runs) {
    const { text } = run;
    let hidden = '';
    let done = 0;
    for (let found = credentials[next]; found && found.offset < start + text.length;) {
      const [from, to] = [Math.max(found.offset - start, 0), found.offset + found.value.length - start];
      hidden += text.slice(done, from) + text.slice(from, to).replace(/[^\n]+/g, `‹${found.kind}›`);
      done = to;
      found = to > text.length ? undefined : credentials[++next];
    }
    run.text = hidden + text.slice(done);
    start += text.length;
  }
}
