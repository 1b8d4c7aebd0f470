import { judge } from '../../compare/judge';
import type { Rules } from '../../compare/rules';
import { takeInHunks } from '../../formats/json/text-edits';
import { recordedOutput, STREAMS } from '../../model/channels';
import { onlyStep, type Fixture } from '../../model/fixture';
import { applyHunks } from '../../model/hunks';
import { markedCopy, notReplayed } from '../harness-copy';
import type { Replay } from '../replay';

/** A text to put to plain `go test` in the fixture's place, and what the replay becomes if that passes. */
export interface Trial {
  text: string;
  ifPassed: Replay;
}

const EQUAL_INSTANTS: Rules = { masks: [], instants: true, divergeOn: [], expect: {} };

/** Only the harness knows what it takes for equal text. This is the question to ask it, where that matters. */
export function trialFor(fixture: Fixture, replay: Replay): Trial | undefined {
  if (replay.kind !== 'ran' || !replay.plainTest) return undefined;
  const [actual] = replay.run;
  const { divergences, hunks } = judge(fixture, replay.run, EQUAL_INSTANTS);
  if (!actual || divergences.size > 0 || hunks.length === 0) return undefined;

  // It passed other text: either it is lenient, or it passes over a fixture of this name.
  if (replay.plainTest.passed) return { text: markedCopy(fixture), ifPassed: notReplayed(fixture) };

  // A bless may keep the recorded spelling of a timestamp only if the harness then accepts it.
  const recorded = recordedOutput(onlyStep(fixture));
  const output = { ...actual.output };
  for (const stream of STREAMS) output[stream] = applyHunks(stream, recorded[stream], hunks);
  if (STREAMS.every((stream) => output[stream] === actual.output[stream])) return undefined;
  return { text: takeInHunks(fixture, hunks), ifPassed: { ...replay, run: [{ ...actual, output }] } };
}
