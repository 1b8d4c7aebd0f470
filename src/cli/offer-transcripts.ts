import path from 'node:path';
import { isatty } from 'node:tty';
import { commandLine, counted, visible } from '../base/display';
import { groupBy } from '../base/group-by';
import { addFixtureGlobs, findUnnamedTranscripts } from '../engine/init';
import { globsFor } from '../engine/name-transcripts';
import { agrees } from '../engine/record/person';
import { CONFIG_NAME } from '../project/config';
import { printError, printLines } from './output';
import { ConsolePerson } from './person';
import { asArgument, shownPath } from './targets';
import { problemLine } from './text-report';

export const ADD_FLAG = '--add-transcripts';

/** The transcripts whose names have one ending. A project may want its tests run, and its pages not. */
interface Kind {
  description: string;
  globs: string[];
}

/** Offers to name the transcripts in the config in `root`, and says what came of that. */
export async function offerTranscripts(
  root: string,
  addsAll: boolean,
): Promise<'none' | 'left' | 'added' | 'failed'> {
  const found = findUnnamedTranscripts(root);
  if (!found.ok) {
    printLines(found.problems.map(problemLine), process.stderr);
    printError(`${CONFIG_NAME} already exists, and is not valid. Correct it, then run "retake init" again.`);
    return 'failed';
  }
  const { config, files } = found.value;
  if (files.length === 0) return 'none';
  const kinds = Array.from(
    groupBy(files, (file) => path.extname(file)),
    ([ending, group]) => ({
      description: counted(group.length, `${ending} file`),
      globs: globsFor(root, group),
    }),
  );
  say([
    `Found ${counted(files.length, 'transcript')} that "fixtures" in ${CONFIG_NAME} does not name:`,
    ...kinds.map(({ description, globs }) => `  ${description}: ${listed(globs)}`),
    'Once a transcript is named, "retake run" runs every command in it.',
  ]);

  const chosen = addsAll ? kinds : await choose(kinds);
  if (chosen.length === 0) {
    const folder = shownPath(root);
    const again = commandLine(['retake', 'init', ...(folder === '.' ? [] : [asArgument(folder)]), ADD_FLAG]);
    say([`Add those that you want to "fixtures". To add them all, run: ${again}`]);
    return 'left';
  }
  const globs = chosen.flatMap((kind) => kind.globs);
  const refusal = await addFixtureGlobs(config, globs);
  if (refusal === undefined) say([`Added to "fixtures": ${listed(globs)}`]);
  else printError(refusal);
  return refusal === undefined ? 'added' : 'failed';
}

async function choose(kinds: readonly Kind[]): Promise<Kind[]> {
  if (!isatty(0)) return [];
  const [person, chosen] = [new ConsolePerson(false), [] as Kind[]];
  for (const kind of kinds) if (await agrees(person, `Add ${kind.description}?`, false)) chosen.push(kind);
  return person.signal.aborted ? [] : chosen;
}

function listed(globs: readonly string[]): string {
  return globs.map((glob) => JSON.stringify(glob)).join(', ');
}

function say(lines: readonly string[]): void {
  printLines(lines.map(visible));
}
