import path from 'node:path';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { visible } from '../base/display';
import type { Problem } from '../base/source';
import { exportArtifact } from '../engine/artifacts/export';
import { findObjection, writeExport } from '../engine/export/destination';
import { exportFixture, FORMATS, type Format } from '../engine/export/export';
import { readFixture } from '../formats/formats';
import { secretsOf } from '../project/placeholders';
import { EXIT } from './exit-status';
import { parseOutputPath } from './options';
import { printLines, refuse } from './output';
import { stopSignal } from './stop-signal';
import { openProjects, shownPath } from './targets';
import { problemLine } from './text-report';

const FORMAT_NAMES = Object.keys(FORMATS) as Format[];

const HELP = `
Formats:
  html   the player, as one page that loads nothing else
  svg    one screen
  cast   asciicast v2, for asciinema
  json   the actions and key frames
  mp4    a video; needs ffmpeg
  wire   the frames of a WebSocket connection, as a wire log (.jsonl)

Examples:
  retake export sessions/menu.session.json -o menu.html
  retake export sessions/menu.session.json -o menu.svg --frame 3
  retake export sessions/menu.session.json --format cast | asciinema play -`;

interface Options {
  output?: string;
  format?: Format;
  frame?: number;
  artifacts?: string;
}

export function addCommand(program: Command): void {
  program
    .command('export')
    .summary('write a fixture as a page, picture, cast or video')
    .description(
      'Write a fixture in a form to watch or share. It replays nothing, and never replaces a fixture.',
    )
    .argument('<fixture>', 'the fixture to export')
    .option('-o, --output <file>', 'where to write it (default: stdout)', parseOutputPath)
    .addOption(
      new Option('--format <name>', "default: by the file's ending, or html on stdout").choices(FORMAT_NAMES),
    )
    .option('--frame <number>', 'the key frame that an SVG shows (default: the last)', parseFrame)
    .option('--artifacts <folder>', 'for a flow: export the replay that "run --artifacts" wrote there')
    .addHelpText('after', HELP)
    .action(async (fixture: string, options: Options) => {
      process.exitCode = await exportCommand(path.resolve(fixture), options);
    });
}

async function exportCommand(
  file: string,
  { output, frame, artifacts, format = formatOf(output) }: Options,
): Promise<number> {
  if (!format)
    return refuse(
      `the ending of "${output ?? ''}" names no format. Add "--format" with one of ${FORMAT_NAMES.join(', ')}.`,
    );
  if (frame !== undefined && format !== 'svg')
    return refuse('"--frame" is for an SVG. Remove it, or add "--format svg".');
  if (format === 'mp4' && output === undefined && process.stdout.isTTY)
    return refuse('a video cannot be shown on a terminal. Add "-o" and a file.');

  const projects = openProjects();
  const fixture = readFixture(projects.read(file));
  if (!fixture.ok) return report(fixture.problems);
  // Only the config knows which secrets to hide.
  const project = projects.projectOf(path.dirname(file));
  if (!project.ok) return report(project.problems);

  // ffmpeg has its own process group, which Ctrl-C does not reach.
  const signal = format === 'mp4' ? stopSignal() : new AbortController().signal;
  const secrets = secretsOf(project.value);
  const content =
    artifacts === undefined
      ? await exportFixture(fixture.value, { format, frame, secrets, signal })
      : exportArtifact(fixture.value, project.value, artifacts, format);
  if (signal.aborted) return refuse('the export was cancelled.');
  if (!content.ok) return report(content.problems);
  if (output === undefined) {
    process.stdout.write(content.value);
    return EXIT.ok;
  }
  const target = path.resolve(output);
  const fault = findObjection(target, [file], projects) ?? writeExport(target, content.value);
  if (fault !== undefined) return refuse(`cannot write "${output}": ${fault}`);
  process.stdout.write(`Wrote ${visible(shownPath(target))}\n`);
  return EXIT.ok;
}

function formatOf(output: string | undefined): Format | undefined {
  if (output === undefined) return 'html';
  return FORMAT_NAMES.find((name) => FORMATS[name].includes(path.extname(output).toLowerCase()));
}

function parseFrame(value: string): number {
  if (!/^[1-9]\d{0,3}$/.test(value))
    throw new InvalidArgumentError('Give the number of a key frame, from 1.');
  return Number(value);
}

function report(problems: readonly Problem[]): number {
  printLines(problems.map(problemLine), process.stderr);
  return EXIT.errored;
}
