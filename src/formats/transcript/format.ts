import { remember } from '../../base/remember';
import type { Parsed, Source } from '../../base/source';
import { applyEdits, replaceNode } from '../../json/splice';
import type { Fixture } from '../../model/fixture';
import type { Edited, Format } from '../format';
import { scriptsOf } from './commands';
import { withAmendedTraffic, withClockKeys, withExpectationsOf, withLiveRun, withOutcomes } from './edits';
import { readTranscript, type Reading } from './read';
import type { Syntax } from './syntax';
import { isTrafficFile, trafficPathOf } from './traffic-file';

/** All that the formats of transcripts have in common. */
export function transcriptFormat(syntax: Syntax): Format {
  const readings = new WeakMap<Source, Parsed<Reading>>();
  const read = (source: Source) => remember(readings, source, () => readTranscript(source, syntax));
  const readingOf = ({ source }: Fixture): Reading => {
    const reading = read(source);
    if (!reading.ok) throw new Error(`${source.path} is no transcript`);
    return reading.value;
  };
  const fixtureOf = (edited: Edited): Fixture | string => {
    if (typeof edited === 'string') return edited;
    const reading = read(edited);
    return reading.ok ? reading.value.fixture : `would be invalid (${reading.problems[0].message})`;
  };
  /** All but the lines that a bless may write. */
  const proseOf = (fixture: Fixture) =>
    applyEdits(
      fixture.source.text,
      readingOf(fixture).written.steps.map(({ expectation }) => replaceNode(expectation, '')),
    );

  return {
    name: syntax.name,
    claims: (path) => syntax.claims(path),
    transcripts: {
      ...syntax,
      findNoFixture(source) {
        const why = syntax.findNoFixture(source);
        return why && /^[^\n\r]*\r[^\n]*$/.test(source.text)
          ? 'its lines end in CR alone. Save it with LF.'
          : why;
      },
      gather(path, disk) {
        const [companions, traffic] = [syntax.gather(path, disk), disk.file(trafficPathOf(path))];
        return traffic ? { ...companions, files: [...companions.files, traffic] } : companions;
      },
      isCompanion: (path) => isTrafficFile(path) || syntax.isCompanion(path),
    },
    read(source) {
      const reading = read(source);
      return reading.ok ? { ok: true, value: reading.value.fixture } : reading;
    },
    warningsOf: (fixture) => readingOf(fixture).warnings,
    withSteps(source, draft, root) {
      const reading = read(source);
      const earlier = reading.ok ? reading.value.written.steps.map(({ script }) => script) : [];
      const scripts = scriptsOf(draft, syntax.rootIn(source.path, root), earlier);
      return typeof scripts === 'string' ? scripts : syntax.append(source, scripts);
    },
    printRun: (fixture, run) => withLiveRun(readingOf(fixture), run),
    withText: (fixture, hunks) => withOutcomes(readingOf(fixture), hunks),
    withClock: (fixture, keys) => withClockKeys(readingOf(fixture), keys),
    findLoss: (before, after) =>
      proseOf(before) === proseOf(after) ? undefined : 'would differ in more than its output',
    withRequests: (fixture, amendments) => fixtureOf(withAmendedTraffic(readingOf(fixture), amendments)),
    withRun: (old, fresh, edit) => fixtureOf(withExpectationsOf(readingOf(old), readingOf(fresh), edit)),
    offsetFinder: () => (piece, offset) => piece.offset + Math.min(offset, piece.length),
  };
}
