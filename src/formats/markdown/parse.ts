import path from 'node:path';
import { splitLines, withoutNewline, type LineKey } from '../../base/lines';
import {
  errorAt,
  failure,
  placeOf,
  warningAt,
  type Companion,
  type Parsed,
  type Source,
  type Span,
} from '../../base/source';
import type { Exit } from '../../model/exit';
import type { Actual } from '../../model/run';
import {
  endOf,
  spanIn,
  type ExpectedLine,
  type FittedStep,
  type OutputFile,
  type Status,
  type Written,
  type WrittenStep,
} from '../transcript/syntax';
import { blocksOf, type BlockLine } from './blocks';
import { asOutput, fitText, isPattern, readLine, withWildcards } from './lines';
import { paragraphsOf, scriptOf, statusOf, type Paragraph } from './steps';

/** A shell gives the status 128 + N for a program that signal N ended, and may say so in a line of its own. */
const SIGNALLED = { from: 129, to: 192 };
const SHELLS_WORD =
  /(?:Hangup|Quit|Illegal instruction|Aborted|Bus error|Floating point exception|Killed|Segmentation fault|Alarm clock|Terminated)(?: \(core dumped\))?\n$/;

const NOT_FOUND = /not found$/m;

/** `NAME.in` and `NAME.out`. */
export function folderBeside(file: string, ending: 'in' | 'out'): string {
  return `${file.slice(0, -path.extname(file).length)}.${ending}`;
}

/**
 * trycmd writes an output's final newline as an empty line, and a person writes none. A step with such a line is read
 * as trycmd reads it. One without may print a final newline or not.
 */
interface Step extends WrittenStep {
  fence: string;
  endsInEmptyLine: boolean;
}

export function parseMarkdown(source: Source): Parsed<Written> {
  const { blocks, hidden, unmarked } = blocksOf(source);
  const paragraphs = blocks.flatMap(paragraphsOf);
  const placeOfLine = (line: BlockLine) => placeOf(source, contentSpan(line));
  const odd = paragraphs.find(({ status }) => !statusOf(status))?.status;
  if (odd)
    return failure(
      errorAt(
        placeOfLine(odd),
        'this is no status. Write a number, success, failed, interrupted or skipped after the "?".',
      ),
    );

  const isTrycmds = hasTrycmdHabit(source.path, paragraphs);
  const steps = new Map<WrittenStep, Step>(
    paragraphs.map((each) => stepOf(each, isTrycmds)).map((step) => [step, step]),
  );
  const [inputs, outputs] = [folderBeside(source.path, 'in'), folderBeside(source.path, 'out')];
  const { files = [], folders = [] } = source.companions ?? {};
  const unread = blocks.flatMap(({ lines }) => {
    const first = lines.find(({ content }) => content.trim() !== '' && !content.startsWith('#'));
    return first && !first.content.startsWith('$ ') ? first : [];
  });
  const written: Written = {
    steps: [...steps.keys()],
    shell: {
      shell: ['/bin/sh', '-'],
      inheritsEnvironment: false,
      // trycmd gives a program no width, and help texts wrap by it.
      variables: ({ root }) => ({ COLUMNS: undefined, RETAKE_ROOT: root }),
      ownsFolder: folders.length > 0,
      mayRunLong: false,
      isPattern,
      keepsStatus: true,
    },
    inputFolder: folders.includes(inputs) ? inputs : undefined,
    outputFiles: files
      .filter((file) => file.path.startsWith(outputs + path.sep))
      .map((file) => outputFile(file, outputs)),
    warnings: [
      ...unread.map((line) =>
        warningAt(
          placeOfLine(line),
          'this line follows no command, so it is not checked. Start a command with "$ ", or mark the block "console,ignore".',
        ),
      ),
      ...(isTrycmds ? unmarked : []).map((line) =>
        warningAt(
          placeOf(source, spanIn(line)),
          'trycmd runs a block that names no language, and Retake does not. Mark it "console", or "console,ignore".',
        ),
      ),
      ...hidden.map((line) =>
        warningAt(
          placeOf(source, spanIn(line)),
          'this block is inside HTML or a comment, so it is not run. Put an empty line before it, or mark it "console,ignore".',
        ),
      ),
    ],
    spell: (step, lines, status) => spellStep(steps.get(step), lines, status, isTrycmds),
    fit: (step, actual, key) =>
      fitStep(step, steps.get(step)?.endsInEmptyLine ?? false, actual, key, isTrycmds),
  };
  return { ok: true, value: written };
}

/** An empty line before another command may only set the two apart, so only the ends of blocks tell. */
function hasTrycmdHabit(file: string, paragraphs: readonly Paragraph[]): boolean {
  const closing = paragraphs.filter(({ block, output }) => output.at(-1) === block.lines.at(-1));
  const printing = closing.filter(({ output }) => output.some(({ content }) => content !== ''));
  const telling = printing.length > 0 ? printing : closing;
  const ended = telling.filter(({ output }) => output.at(-1)?.content === '').length;
  return ended === 0 ? file.endsWith('.trycmd') : 2 * ended >= telling.length;
}

function stepOf(paragraph: Paragraph, isTrycmds: boolean): Step {
  const { block, command, status, output } = paragraph;
  const endsInEmptyLine = output.at(-1)?.content === '';
  const lines = (endsInEmptyLine ? output.slice(0, -1) : output).map((line) => ({
    ...readLine(line === output.at(-1) && isTrycmds ? line.content : `${line.content}\n`, isTrycmds),
    span: contentSpan(line),
    written: line.text,
  }));
  const start = endOf(command.at(-1) ?? command[0]);
  const last = output.at(-1) ?? status;
  return {
    script: scriptOf(paragraph),
    span: contentSpan(command[0]),
    margin: block.margin,
    fence: block.fence,
    lines,
    endsInEmptyLine,
    status: statusOf(status) ?? {},
    expectation: { offset: start, length: last ? endOf(last) - start : 0 },
  };
}

function contentSpan(line: BlockLine): Span {
  return spanIn(line, line.text.length - line.content.length);
}

function fitStep(
  { lines, status }: WrittenStep,
  endsInEmptyLine: boolean,
  actual: Actual,
  key: LineKey,
  isTrycmds: boolean,
): FittedStep {
  const { code = 0 } = actual.exit;
  const ending =
    code === 0 ? undefined : code >= SIGNALLED.from && code <= SIGNALLED.to ? 'signal' : 'status';
  const failure: Exit = ending === 'signal' ? { signal: 'a signal' } : { failed: true };
  const exit = ending && status.anyFailure ? failure : actual.exit;
  const { stdout } = actual.output;
  const printed =
    ending === 'signal' && status.anyFailure === ending ? stdout.replace(SHELLS_WORD, '') : stdout;

  const isEnded = printed === '' || printed.endsWith('\n');
  const usual = isTrycmds || isEnded ? printed : `${printed}\n`;
  // Only where the file cannot say whether that newline is there.
  const mayLackNewline = isTrycmds ? !endsInEmptyLine && lines.length > 0 : endsInEmptyLine;
  const fit = (text: string) => fitText(lines, text, actual, key, isTrycmds);
  const [first, shorter] = [fit(usual), usual.replace(/\r?\n$/, '')];
  const other =
    !first.fits && mayLackNewline && (isTrycmds || shorter === '' || shorter.endsWith('\n'))
      ? fit(shorter)
      : undefined;
  const { text, unchecked } = other?.fits ? other : first;
  const isMissing = status.anyFailure && code === 127 && NOT_FOUND.test(printed) && !NOT_FOUND.test(text);
  return {
    text,
    unchecked,
    exit,
    ...(isMissing && { divergence: 'fails only because a program is not found' }),
  };
}

function spellStep(
  step: Step | undefined,
  output: readonly (ExpectedLine | string)[],
  status: Status,
  isTrycmds: boolean,
): string[] | string {
  const { margin = '', fence = '```', endsInEmptyLine = false } = step ?? {};
  const texts = output.map((line) => (typeof line === 'string' ? withWildcards(line) : line.text));
  if (texts.some((text) => !text.isWellFormed() || text.includes('\0')))
    return 'it is not text. Have the command print text, for example through "od"';
  const statusLine = status.written ?? (status.code ? `${margin}? ${status.code}` : undefined);
  const inMargin = (content: string) => (content === '' ? margin.trimEnd() : margin + content);
  const lines = output.map((line, index) => {
    const content = withoutNewline(texts[index] ?? '');
    const safe = asOutput(content, index === 0 && statusLine === undefined, fence);
    return typeof line !== 'string' && safe === content ? line.written : inMargin(safe);
  });
  const last = texts.at(-1);
  const needsEmptyLine =
    last === undefined
      ? endsInEmptyLine && !isTrycmds
      : last.endsWith('\n') && (isTrycmds || endsInEmptyLine || last === '\n');
  return [
    ...(statusLine === undefined ? [] : [statusLine]),
    ...lines,
    ...(needsEmptyLine ? [inMargin('')] : []),
  ];
}

function outputFile(companion: Companion, folder: string): OutputFile {
  const isText = companion.text.isWellFormed();
  const lines = splitLines(companion.text).map((text) => ({
    ...readLine(text.replace(/\r\n$/, '\n'), true),
    text,
  }));
  return {
    name: path.relative(folder, companion.path).replaceAll(path.sep, '/'),
    companion,
    fit: (text, actual, key) =>
      isText && text.isWellFormed() && text !== companion.text
        ? fitText(lines, text, actual, key, true).text
        : text,
    spell: withWildcards,
  };
}
