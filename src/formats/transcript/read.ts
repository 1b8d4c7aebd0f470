import { excerpt } from '../../base/display';
import { offsetsOf, type LineKey } from '../../base/lines';
import { leadingWords } from '../../base/shell-words';
import {
  errorAt,
  failure,
  placeOf,
  startOf,
  warningAt,
  type Parsed,
  type Problem,
  type Source,
} from '../../base/source';
import { recordedText } from '../../model/channels';
import { recordedExit } from '../../model/exit';
import { storedName } from '../../model/file-names';
import {
  firstStep,
  type Fixture,
  type FixtureEvent,
  type OneStep,
  type Step,
  type StoredText,
} from '../../model/fixture';
import type { Actual } from '../../model/run';
import { FORMAT } from '../../model/schema';
import { isTraffic } from '../../model/traffic';
import type { FittedStep, Syntax, Written, WrittenStep } from './syntax';
import { assignTraffic, readTrafficFile, settingsIn } from './traffic-file';

/** A transcript in the model, and all that is known of how it is written. */
export interface Reading {
  fixture: Fixture;
  written: Written;
  trafficFile: Fixture | undefined;
  /** For the index of each event of the traffic, its index in the traffic file. */
  storedIndexes: Map<number, number>;
  warnings: Problem[];
}

export function readTranscript(source: Source, syntax: Syntax): Parsed<Reading> {
  const parsed = syntax.parse(source);
  if (!parsed.ok) return parsed;
  const traffic = readTrafficFile(source);
  if (traffic && !traffic.ok) return traffic;
  const [written, trafficFile] = [parsed.value, traffic?.value];
  const assigned = assignTraffic(
    trafficFile,
    written.steps.map(({ script }) => script),
  );

  const storedIndexes = new Map<number, number>();
  const writtenSteps = new Map<Step, WrittenStep>();
  let index = 0;
  for (const [position, step] of written.steps.entries()) {
    const { script, span, status } = step;
    const base = () => ({ index: index++, timeMs: 0, span });
    // Whatever is wrong with a call is shown at its command.
    const calls = (assigned.steps[position]?.events.filter(isTraffic) ?? []).map((event) => {
      storedIndexes.set(index, event.index);
      return { ...event, ...base(), timeMs: event.timeMs, spans: undefined };
    });
    const stored = storedLines(step);
    const files = step === written.steps.at(-1) ? (written.outputFiles ?? []) : [];
    const events: FixtureEvent[] = [
      ...calls,
      { ...base(), kind: 'stdout', data: { text: stored.text }, stored },
      ...files.map(({ name, companion: { text } }): FixtureEvent => {
        const elsewhere = {
          text,
          span,
          starts: [0],
          offsets: [span.offset],
          lengths: [span.length],
          encoded: true,
        };
        return { ...base(), kind: 'file', data: { path: storedName(name), text }, stored: elsewhere };
      }),
      { ...base(), kind: 'exit', data: { code: status.code ?? 0 } },
    ];
    const { skipped, anyFailure } = status;
    writtenSteps.set(
      { args: leadingWords(script), script, span, events, runErrors: [], skipped, anyFailure },
      step,
    );
  }

  const [first, ...rest] = writtenSteps.keys();
  if (!first)
    return failure(
      errorAt(startOf(source.path), syntax.findNoFixture(source) ?? 'it has no command. Add one.'),
    );
  const fixture: Fixture = {
    source,
    metadata: {
      format: FORMAT,
      ...(trafficFile && settingsIn(trafficFile.metadata)),
      ...(written.inputFolder !== undefined && { files: { '.': { from: written.inputFolder } } }),
    },
    metadataSpans: { value: first.span, name: first.span },
    steps: [first, ...rest],
    transcript: {
      ...written.shell,
      fit: (step, actual, key) => {
        const own = writtenSteps.get(firstStep(step));
        return own ? fitStep(written, own, step, actual, key) : actual;
      },
    },
  };
  const warnings = assigned.unused.map((step) =>
    warningAt(
      placeOf(source, first.span),
      `the traffic file has calls of "${excerpt(step.args.join(' '))}", which is no command here, so they are not checked. Record it again.`,
    ),
  );
  return {
    ok: true,
    value: {
      fixture,
      written,
      trafficFile,
      storedIndexes,
      warnings: [...written.warnings, ...findPastedCommands(source), ...warnings],
    },
  };
}

/** A command that was copied from a web page may have no-break spaces, and is then output or prose. */
function findPastedCommands(source: Source): Problem[] {
  return Array.from(source.text.matchAll(/^[ \u00a0]*\$[ \u00a0]/gm))
    .filter(([start]) => start.includes('\u00a0'))
    .map(({ index, 0: start }) =>
      warningAt(
        placeOf(source, { offset: index, length: start.length }),
        'this line is not run, since it has a no-break space. If it is a command, type plain spaces around its "$".',
      ),
    );
}

function fitStep(written: Written, own: WrittenStep, step: OneStep, actual: Actual, key: LineKey): Actual {
  const { text, exit, unchecked, divergence } = own.status.skipped
    ? recordedEnd(step)
    : written.fit(own, actual, key);
  const files = new Map(actual.output.files);
  for (const file of files.size > 0 ? (written.outputFiles ?? []) : []) {
    const content = files.get(storedName(file.name));
    if (content !== undefined) files.set(storedName(file.name), file.fit(content, actual, key));
  }
  return {
    ...actual,
    exit: actual.endsShell ? actual.exit : exit,
    output: { ...actual.output, stdout: text, files },
    fitting: actual.fitting ?? { printed: actual.output.stdout, unchecked, divergence },
  };
}

function recordedEnd(step: OneStep): FittedStep {
  return { text: recordedText(step, 'stdout'), exit: recordedExit(step) };
}

function storedLines({ lines, span }: WrittenStep): StoredText {
  const texts = lines.map(({ text }) => text);
  const faults = new Map(
    lines.flatMap(({ fault }, index) => (fault === undefined ? [] : [[index, fault] as const])),
  );
  const [first = span, last = span] = [lines[0]?.span, lines.at(-1)?.span];
  return {
    text: texts.join(''),
    span: { offset: first.offset, length: last.offset + last.length - first.offset },
    starts: offsetsOf(texts).slice(0, -1),
    offsets: lines.map((line) => line.span.offset),
    lengths: lines.map((line) => line.span.length),
    ...(faults.size > 0 && { faults }),
  };
}
