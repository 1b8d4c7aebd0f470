import path from 'node:path';
import type { Command } from 'commander';
import { commandLine, excerpt, visible } from '../base/display';
import { CONFIG_EXISTS, proposeConfig, writeConfig, type Proposal } from '../engine/init';
import { statOf } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { EXIT } from './exit-status';
import { ADD_FLAG, offerTranscripts } from './offer-transcripts';
import { printLines, refuse } from './output';
import { shownPath } from './targets';
import { problemLine } from './text-report';

export function addCommand(program: Command): void {
  program
    .command('init')
    .summary(`write a ${CONFIG_NAME} for this project`)
    .description(
      `Write a commented ${CONFIG_NAME}, with "build" and "programs" worked out from package.json, Cargo.toml, pyproject.toml or go.mod. Offer to add the cram and Markdown transcripts that it finds, also to an existing config. It runs nothing, and never replaces a config.`,
    )
    .argument('[folder]', "the project's root (default: the current folder)")
    .option(ADD_FLAG, 'add all transcripts to "fixtures" without asking')
    .action(async (folder: string | undefined, { addTranscripts = false }: { addTranscripts?: boolean }) => {
      process.exitCode = await init(folder ?? '.', addTranscripts);
    });
}

async function init(folder: string, addsAll: boolean): Promise<number> {
  if (!statOf(folder)?.isDirectory()) return refuse(`"${folder}" is not a folder. Name the project's root.`);
  const root = path.resolve(folder);
  if (!statOf(path.join(root, CONFIG_NAME))) return initNew(root, addsAll);

  const outcome = await offerTranscripts(root, addsAll);
  if (outcome === 'failed') return EXIT.errored;
  if (outcome === 'left') return refuse(`${CONFIG_NAME} already exists, and is unchanged.`);
  if (outcome === 'added') printNext(root, []);
  else if (addsAll) printLines([`Found no transcript that ${CONFIG_NAME} does not name yet.`]);
  else return refuse(CONFIG_EXISTS);
  return EXIT.ok;
}

async function initNew(root: string, addsAll: boolean): Promise<number> {
  const proposal = proposeConfig(root);
  if (proposal.problems.length > 0) {
    printLines(proposal.problems.map(problemLine), process.stderr);
    return refuse(`wrote no ${CONFIG_NAME}. Correct the manifest, then run "retake init" again.`);
  }
  const refusal = writeConfig(root, proposal.text);
  if (refusal !== undefined) return refuse(refusal);
  const findings = [describeFindings(proposal), ...proposal.notes].map((line) => `  ${line}`);
  printLines([`Wrote ${shownPath(path.join(root, CONFIG_NAME))}`, ...findings].map(visible));

  const outcome = await offerTranscripts(root, addsAll);
  if (outcome === 'failed') return EXIT.errored;
  const record = `retake record help.session.json -- ${commandLine([proposal.programs[0] ?? 'PROGRAM', '--help'])}`;
  printNext(root, proposal.harness || outcome === 'added' ? [] : [record]);
  return EXIT.ok;
}

function describeFindings({ manifests, programs, harness }: Proposal): string {
  if (harness) return `Found a ${harness}, which needs no settings.`;
  const found = manifests.join(', ');
  if (programs.length > 0) return `Found in ${found}: ${programs.map((name) => excerpt(name)).join(', ')}`;
  const missing = found ? `no program in ${found}` : 'no package.json, Cargo.toml, pyproject.toml or go.mod';
  return `Found ${missing}. Fill in "build" and "programs".`;
}

function printNext(root: string, beforeRun: readonly string[]): void {
  const folder = shownPath(root);
  const commands = [
    ...(folder === '.' ? [] : [commandLine(['cd', folder])]),
    'retake doctor',
    ...beforeRun,
    'retake run',
  ];
  printLines(['', 'Next:', ...commands.map((line) => `  ${visible(line)}`)]);
}
