import { escapeRegExp } from '../base/patterns';
import { needsQuotes } from '../base/shell-words';
import { mapStrings } from '../base/values';
import { inputOf, TEXT_KINDS, type Output } from '../model/channels';
import type { NewEvent } from '../model/draft';
import type { OneStep } from '../model/fixture';
import type { Mask } from '../model/mask-schema';
import { recordedStep } from '../model/run';
import { textsToCompare, underRules } from './judge';
import { maskSpans, mergeSpans, replaceSpans } from './masks';
import { markedValue, Renaming, textOfValue, withRecordedValues } from './numbered';
import type { Rules } from './rules';

/** A digit that is the shell's own, as in `2>&1` or `$1`. */
const SHELLS_NUMBER = /((?<!\S)\d[<>](?:&\d)?|[<>]&\d|\$\{?\d)/;
const WORD_EDGE = String.raw`(?:(?<![\p{L}\p{N}])|(?![\p{L}\p{N}]))`;

/** What the values of numbered masks have become in this run, so that an id from one step can be given to the next. */
export class LearntValues {
  private readonly renaming = new Renaming();
  private readonly numbered: Mask[];

  constructor(private readonly rules: Rules) {
    this.numbered = rules.masks.filter((mask) => mask.numbered);
  }

  /** `printed` is asked for only if a mask is numbered. */
  learn(step: OneStep, printed: () => Output): void {
    if (this.numbered.length === 0) return;
    const run = { output: printed(), exit: {}, reportsRunError: false };
    underRules(step, this.rules, () =>
      withRecordedValues(textsToCompare(recordedStep(step), run, this.rules), this.numbered, this.renaming),
    );
  }

  /** The step as it is to be run, with new values in place of recorded ones. Or a value that no script can take. */
  applyTo(fixture: OneStep): OneStep | { unsafe: string } {
    if (this.renaming.replayedOf.size === 0) return fixture;
    const [step] = fixture.steps;
    const used: string[] = [];
    const replace = (text: string) => replaceValues(text, this.renaming.replayedOf, used);
    const script = step.script
      ?.split(SHELLS_NUMBER)
      .map((part, index) => (index % 2 === 0 ? replace(part) : part))
      .join('');
    const unsafe = used.find(needsQuotes);
    if (unsafe !== undefined) return { unsafe };
    const events = step.events.map((event) => {
      if (event.kind !== 'stdin') return event;
      const [recorded, text] = [inputOf(event), replace(inputOf(event))];
      return text === recorded ? event : { ...event, data: { text, ahead: event.data.ahead } };
    });
    return {
      ...fixture,
      steps: [{ ...step, ...mapStrings({ args: step.args, env: step.env }, replace), script, events }],
    };
  }

  /** An event of a live run, with the values that the fixture's commands hold. What peers sent stays as it is. */
  asRecorded(event: NewEvent): NewEvent {
    const { renaming } = this;
    if (renaming.recordedOf.size === 0) return event;
    if (event.kind === 'stdin')
      return { ...event, data: mapStrings(event.data, (text) => replaceValues(text, renaming.recordedOf)) };
    if (!TEXT_KINDS.includes(event.kind) || 'base64' in event.data) return event;
    const spansIn = maskSpans(this.numbered);
    const rename = (line: string) =>
      replaceSpans(line, mergeSpans(spansIn(line)), (span, text) =>
        textOfValue(renaming.of(markedValue(span, text))),
      );
    return { ...event, data: mapStrings(event.data, rename) };
  }
}

/** Wherever a value stands that is no part of a longer word, since a mask's pattern may be about what is printed around it. */
export function replaceValues(
  text: string,
  others: ReadonlyMap<string, string>,
  used: string[] = [],
): string {
  const pairs = Array.from(others, ([value, other]) => [textOfValue(value), textOfValue(other)] as const);
  const present = new Map(pairs.filter(([value, other]) => value !== other && text.includes(value)));
  if (present.size === 0) return text;
  const values = [...present.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
  return text.replace(new RegExp(`${WORD_EDGE}(?:${values.join('|')})${WORD_EDGE}`, 'gu'), (value) => {
    used.push(present.get(value) ?? value);
    return present.get(value) ?? value;
  });
}
