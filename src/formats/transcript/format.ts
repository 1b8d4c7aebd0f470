import { remember } from '../../base/remember';
import type { Parsed, Source } from '../../base/source';
import { applyEdits, replaceNode } from '../../json/splice';
import type { Fixture } from '../../model/fixture';
import type { Edited, Format } from '../format';
import { scriptsOf } from './commands';
import {
  withAmendedTraffic,
  withExpectationsOf,
  withLiveRun,
  withOutcomes,
  withStoredSettings,
} from './edits';
import { withInsertedCall } from './insert-calls';
import { readTranscript, type Reading } from './read';
import type { Syntax } from './syntax';
import { isTrafficFile, trafficPathOf, withTraffic } from './traffic-file';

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
      isCompanion: (path) => isTrafficFile(path) || syntax.isCompanion(path),
    },
    gather({ path }, disk) {
      const [companions, traffic] = [syntax.gather(path, disk), disk.file(trafficPathOf(path))];
      return traffic ? { ...companions, files: [...companions.files, traffic] } : companions;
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
      if (typeof scripts === 'string') return scripts;
      // A deleted transcript may have left its traffic file, with its settings.
      const edited = syntax.append(earlier.length > 0 ? source : withTraffic(source, []), scripts);
      const { proxy } = draft.metadata;
      const longer = proxy ? fixtureOf(edited) : undefined;
      return typeof longer === 'object' ? withStoredSettings(readingOf(longer), { proxy }) : edited;
    },
    printRun: (fixture, run) => withLiveRun(readingOf(fixture), run),
    withText: (fixture, hunks) => withOutcomes(readingOf(fixture), hunks),
    withSettings: (fixture, keys) => withStoredSettings(readingOf(fixture), keys),
    findLoss: (before, after) =>
      proseOf(before) === proseOf(after) ? undefined : 'would differ in more than its output',
    withCall: (fixture, insertion) => withInsertedCall(readingOf(fixture), insertion),
    withRequests: (fixture, amendments) => fixtureOf(withAmendedTraffic(readingOf(fixture), amendments)),
    withRun: (old, fresh, edit) => fixtureOf(withExpectationsOf(readingOf(old), readingOf(fresh), edit)),
    offsetFinder: () => (piece, offset) => piece.offset + Math.min(offset, piece.length),
  };
}
