import path from 'node:path';
import { counted } from '../../base/display';
import {
  errorAt,
  failure,
  placeOf,
  startOf,
  warningAt,
  type Parsed,
  type Source,
  type Span,
} from '../../base/source';
import {
  endOf,
  linesOf,
  spanIn,
  type ExpectedLine,
  type SourceLine,
  type Status,
  type Written,
  type WrittenStep,
} from '../transcript/syntax';
import {
  asLiteral,
  fitOutput,
  isPattern,
  mayRunLong,
  readLine,
  spellLine,
  STATUS,
  type CramLine,
} from './lines';
import { optionsOf, type Options } from './options';

const SKIP_STATUS = 80;

const PLAIN_VARIABLES = {
  LANG: 'C',
  LC_ALL: 'C',
  LANGUAGE: 'C',
  TZ: 'GMT',
  COLUMNS: '80',
  CDPATH: '',
  GREP_OPTIONS: '',
};

/** A command and the indented lines that follow it. */
interface Paragraph {
  command: [SourceLine, ...SourceLine[]];
  output: SourceLine[];
}

/** The line that is being matched. A pattern that runs away is interrupted, and leaves its place here. */
interface Matching {
  span?: Span;
}

export function parseCram(source: Source): Parsed<Written> {
  const given = optionsOf(source);
  if (!given.ok) return given;
  const options = given.value;
  const margin = ' '.repeat(options.indent);
  const isCrlf = options.dos2unix || new RegExp(String.raw`^${margin}\$ .*\r\n`, 'm').test(source.text);
  const sourceLines = linesOf(source, isCrlf);
  const misplaced = sourceLines.some(({ text }) => text.startsWith(`${margin}$ `))
    ? undefined
    : sourceLines.find(({ text }) => /^[ \t]+\$ /.test(text));
  if (misplaced)
    return failure(
      errorAt(
        placeOf(source, spanIn(misplaced)),
        `no command of this file is indented by ${counted(margin.length, 'space')}. Indent them so, or set "indent" in .cramrc.`,
      ),
    );
  const paragraphs = paragraphsOf(source, sourceLines, margin);
  if (!paragraphs.ok) return paragraphs;

  const matching: Matching = {};
  const steps = paragraphs.value.map((paragraph) => stepOf(paragraph, margin, options, matching));
  const testName = path.basename(source.path);
  const linesByStep = new Map<WrittenStep, CramLine[]>(steps.map((step) => [step, step.lines]));
  const lines = steps.flatMap((step) => step.lines);
  const keepsUtf8 = !options.escape7bit && !/\\x[c-f][\da-f]\\x[89ab][\da-f].* \(esc\)/.test(source.text);
  const atStart = (message: string) => warningAt(startOf(source.path), message);
  const written: Written = {
    steps,
    shell: {
      shell: options.shell,
      inheritsEnvironment: true,
      variables: ({ outer, temp, shell }) => ({
        ...(!options.preserveEnv && PLAIN_VARIABLES),
        TESTDIR: path.dirname(source.path),
        TESTFILE: testName,
        TESTSHELL: shell,
        ...(options.tool !== 'prysk' && { CRAMTMP: outer }),
        ...(options.tool !== 'cram' && { PRYSK_TEMP: outer }),
        TMPDIR: temp,
        TEMP: temp,
        TMP: temp,
      }),
      ownsFolder: true,
      folderNames: {
        work: testName,
        outerPrefix: options.tool === 'prysk' ? 'prysk-tests-' : 'cramtests-',
      },
      skipStatus: SKIP_STATUS,
      mayRunLong: lines.some(mayRunLong),
      isPattern,
      keepsStatus: false,
      interruptedPattern: () => matching.span,
    },
    warnings: [
      ...(isCrlf && !options.dos2unix
        ? [
            atStart(
              'cram would take the CRLF line ends for part of each line. To run it there too, save it with LF.',
            ),
          ]
        : []),
      ...(source.bom && steps[0]?.span.offset === margin.length
        ? [
            atStart(
              'cram would take this command for prose, since a byte order mark comes before it. Save the file without one.',
            ),
          ]
        : []),
      ...Array.from(source.text.matchAll(/^\t+\$ /gm), ({ index, 0: start }) =>
        warningAt(
          placeOf(source, { offset: index, length: start.length }),
          `this line is not run, since it starts with a tab. If it is a command, indent it by ${counted(margin.length, 'space')}.`,
        ),
      ),
      ...lines.flatMap(({ fault, span }) =>
        fault === undefined ? [] : warningAt(placeOf(source, span), fault),
      ),
    ],
    spell: (_, output, status) => spellStep(output, status, margin, keepsUtf8, options),
    fit: (step, actual, key) =>
      fitOutput(linesByStep.get(step) ?? [], step.status, actual, key, testName, options),
  };
  return { ok: true, value: written };
}

/** cram puts all of a command's output straight after it, so an indented line anywhere else can never match. */
function paragraphsOf(source: Source, lines: readonly SourceLine[], margin: string): Parsed<Paragraph[]> {
  const paragraphs: Paragraph[] = [];
  let current: Paragraph | undefined;
  for (const line of lines) {
    const refuse = (message: string, at = line) => failure(errorAt(placeOf(source, spanIn(at)), message));
    if (line.text.startsWith(`${margin}$ `)) paragraphs.push((current = { command: [line], output: [] }));
    else if (!line.text.startsWith(margin)) current = undefined;
    else if (!current)
      return refuse(
        line.text.trim() === ''
          ? 'this line of spaces is expected output, but it follows no command. Empty it.'
          : 'this line is indented, so it is expected output, but it does not follow a command. If it is prose, unindent it. If an empty line above it is output, indent that too: an editor may have trimmed it.',
      );
    else if (!line.text.startsWith(`${margin}> `)) current.output.push(line);
    else if (!current.output[0]) current.command.push(line);
    else if (current.output[0].text === `${margin}>`)
      return refuse(
        'an empty line of a command needs a space after its ">". Add one: an editor may have trimmed it.',
        current.output[0],
      );
    else
      return refuse(
        String.raw`this line continues a command, but output comes before it. If it is output, write "\x3e" for its ">" and end it in " (esc)".`,
      );
  }
  return { ok: true, value: paragraphs };
}

function stepOf(
  { command, output }: Paragraph,
  margin: string,
  options: Options,
  matching: Matching,
): WrittenStep & { lines: CramLine[] } {
  const [start, last] = [endOf(command.at(-1) ?? command[0]), output.at(-1)];
  const code = Number(STATUS.exec(last?.text.slice(margin.length) ?? '')?.[1]);
  const status: Status = code <= 255 ? { code, written: last?.text } : {};
  const printed = status.code === undefined ? output : output.slice(0, -1);
  return {
    script: command.map(({ text }) => text.slice(margin.length + 2)).join('\n'),
    span: spanIn(command[0], margin.length),
    margin,
    lines: printed.map((line, index) => {
      const read = readLine(line.text.slice(margin.length), index === printed.length - 1, options);
      const span = spanIn(line, margin.length);
      const takes = (text: string) => {
        matching.span = span;
        const isTaken = read.takes(text);
        matching.span = undefined;
        return isTaken;
      };
      return { ...read, takes, span, written: line.text };
    }),
    status,
    expectation: { offset: start, length: last ? endOf(last) - start : 0 },
  };
}

function spellStep(
  output: readonly (ExpectedLine | string)[],
  { code }: Status,
  margin: string,
  keepsUtf8: boolean,
  options: Options,
): string[] {
  const lines = output.map((line) =>
    typeof line === 'string' ? margin + spellLine(line, keepsUtf8, options) : line.written,
  );
  if (code) return [...lines, `${margin}[${code}]`];
  const last = lines.at(-1)?.slice(margin.length) ?? '';
  return STATUS.test(last) ? lines.with(-1, margin + asLiteral(last)) : lines;
}
