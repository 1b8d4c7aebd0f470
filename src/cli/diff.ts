import { fstatSync } from 'node:fs';
import { Option, type Command } from 'commander';
import { isError } from '../base/source';
import { diffFixtures } from '../engine/diff/diff';
import { Repository } from '../engine/diff/repository';
import { statOf } from '../os/disk';
import { diffDocument, diffMarkdown, diffText } from './diff-report';
import { EXIT } from './exit-status';
import { SUMMARY_BYTES } from './markdown';
import { JSON_FLAG } from './options';
import { coloursFor, printDocument, printLines } from './output';

interface DiffFlags {
  json?: boolean;
  markdown?: boolean;
  verbose?: boolean;
}

export function addCommand(program: Command): void {
  program
    .command('diff')
    .summary('show how fixtures changed since a git revision')
    .description(
      'Show how fixtures changed since a git revision: each distinct change once, and changes of shape first. It runs no program.',
    )
    .usage('[options] [revision] [-- paths...]')
    .argument('[revision]', 'a commit, or BRANCH... for where HEAD left that branch (default: HEAD)')
    .argument('[paths...]', 'fixtures, or folders to search (default: the current folder)')
    .option('-v, --verbose', "show every fixture's diff, in full")
    .addOption(new Option('--markdown', 'print a report for a pull request').conflicts('json'))
    .option(...JSON_FLAG)
    .addHelpText(
      'after',
      '\nExamples:\n  retake diff\n  retake diff HEAD~3 -- sessions\n  retake diff origin/main... --markdown >> "$GITHUB_STEP_SUMMARY"',
    )
    .action((_revision, _paths, flags: DiffFlags, { args }: Command) => {
      process.exitCode = diff(args, flags);
    });
}

function diff(operands: readonly string[], { json, markdown, verbose = false }: DiffFlags): number {
  // It would be taken for a path, and the report would say that nothing changed.
  if (markdown && /\.md$/i.test(process.argv[process.argv.indexOf('--markdown') + 1] ?? ''))
    throw new Error(
      'this --markdown takes no file. Redirect the output with ">", or put a fixture after "--".',
    );
  const repository = Repository.around(process.cwd());
  const { revision, commit, paths } = readOperands(operands, repository);
  const report = { ...diffFixtures(repository, commit, process.cwd(), paths), revision, commit };
  if (json) printDocument(diffDocument(report));
  else if (markdown) {
    // With ">>", what the step's summary holds already counts too.
    const output = fstatSync(process.stdout.fd);
    const used = output.isFile() ? output.size : 0;
    process.stdout.write((used > 0 ? '\n' : '') + diffMarkdown(report, SUMMARY_BYTES - used));
  } else printLines(diffText(report, coloursFor(process.stdout), verbose));
  return report.problems.some(isError) ? EXIT.errored : EXIT.ok;
}

/** As git does: all after "--" are paths, and without that the first is a revision if it can be one. */
function readOperands(
  operands: readonly string[],
  repository: Repository,
): { revision: string; commit: string; paths: readonly string[] } {
  const dashes = process.argv.indexOf('--');
  const [first] = operands.slice(
    0,
    dashes === -1 ? undefined : operands.length - (process.argv.length - dashes - 1),
  );
  const commit = repository.commitOf(first ?? 'HEAD');
  if (commit)
    return { revision: first ?? 'HEAD', commit, paths: operands.slice(first === undefined ? 0 : 1) };
  if (first !== undefined && (dashes !== -1 || !statOf(first))) throw new Error(describeBadRevision(first));
  const head = repository.commitOf('HEAD');
  if (!head)
    throw new Error('this branch has no commit yet, so there is nothing to compare with. Commit first.');
  return { revision: 'HEAD', commit: head, paths: operands };
}

function describeBadRevision(revision: string): string {
  if (revision.startsWith('-'))
    return `"${revision}" is no revision, since it starts with "-". Name a commit or a branch.`;
  if (revision.includes('..') && !/\.\.\.(?:HEAD)?$|^\.\.\//.test(revision))
    return `"${revision}" is a range, and the second side is always the work tree. Name one commit, or BRANCH... for where HEAD left that branch.`;
  return `git knows no commit "${revision}". In a shallow clone, fetch it first. Put paths after "--".`;
}
