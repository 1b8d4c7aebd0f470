import { excerpt, NO_NEWLINE, visible } from '../base/display';
import { splitLines, withoutNewline } from '../base/lines';
import { compareReplays, judge } from '../compare/judge';
import type { Evidence, Result } from '../compare/result';
import { viewOf } from '../model/channels';
import type { Fixture } from '../model/fixture';
import { describeChannel, describePictureChange } from '../model/hunks';
import type { SecretValues } from '../secrets/redactor';
import { hidden } from '../secrets/shown';
import { shortened } from './actions';
import type { Action } from './model';
import type { NumberedHunk } from './revise';
import { STYLE_SEQUENCE } from './styles';
import type { TimedEvent } from './timed-events';

const MOST_LISTED = 500;

/** A result's own hunks have credentials hidden in them, and no longer fit the text around. */
export function exactHunks(fixture: Fixture, { actual, second, rules }: Evidence): NumberedHunk[] {
  const hunks = second ? compareReplays(fixture, actual, second, rules) : judge(fixture, actual, rules).hunks;
  return hunks.map((hunk, number) => ({ ...hunk, number }));
}

/** Each hunk to the byte, since a screen hides some differences: a final newline, a colour code, a file. */
export function differenceActions(
  result: Result,
  steps: readonly TimedEvent[],
  seenAt: ReadonlyMap<number, TimedEvent>,
  secrets: SecretValues,
): Action[] {
  const when = (step = steps.at(-1)) => ({ at: step?.at ?? 0, timeMs: step?.timeMs ?? 0 });
  const actions = result.hunks.slice(0, MOST_LISTED).map((hunk, difference): Action => {
    const { channel, removed, added, range, pictures } = hunk;
    const line = range.start.line + 1;
    if (pictures) {
      const seen = steps.filter(({ event }) => event.kind === 'screenshot')[viewOf(channel)?.index ?? 0];
      return {
        ...when(seen),
        kind: 'difference',
        label: `${channel}: ${describePictureChange(pictures)}`,
        line,
      };
    }
    const side = (sign: string, lines: readonly string[]) => {
      const text = hidden(lines.join(''), secrets);
      const signed = splitLines(text).map((line) => `${sign} ${withoutNewline(line)}`);
      const unfinished = text !== '' && !text.endsWith('\n') && channel !== 'run_error';
      return [shortened(signed.join('\n')), unfinished && NO_NEWLINE];
    };
    const lines = (added.length > 0 ? added : removed).join('');
    const first = hidden(lines.replace(STYLE_SEQUENCE, ''), secrets).trim();
    return {
      ...when(seenAt.get(difference)),
      kind: 'difference',
      label: excerpt(
        `${hidden(describeChannel(hunk), secrets)}: ${first.split('\n', 1).join('').replace(/ +/g, ' ')}`,
      ),
      detail: [...side('-', removed), ...side('+', added)].filter(Boolean).join('\n'),
      line,
      difference,
    };
  });
  if (result.verdict !== 'diverged') return actions;
  const line = result.place?.path === result.path ? result.place.range.start.line + 1 : 1;
  const reason = hidden(result.reason, secrets);
  const divergence: Action = {
    ...when(steps.findLast((step) => step.line === line)),
    kind: 'difference',
    label: excerpt(reason),
    detail: visible([reason, hidden(result.detail ?? '', secrets)].filter(Boolean).join('\n\n')),
    failed: true,
    line,
  };
  return [...actions, divergence];
}
