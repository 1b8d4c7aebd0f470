import path from 'node:path';
import type { Command } from 'commander';
import { commandLine, excerpt, visible } from '../base/display';
import { proposeConfig, writeConfig, type Proposal } from '../engine/init';
import { statOf } from '../os/disk';
import { CONFIG_NAME } from '../project/config';
import { EXIT } from './exit-status';
import { printLines, refuse } from './output';
import { shownPath } from './targets';
import { problemLine } from './text-report';

export function addCommand(program: Command): void {
  program
    .command('init')
    .summary(`write a ${CONFIG_NAME} for this project`)
    .description(
      `Write a commented ${CONFIG_NAME}, with "build" and "programs" worked out from package.json, Cargo.toml, pyproject.toml or go.mod. It runs nothing, and never replaces a config.`,
    )
    .argument('[folder]', "the project's root (default: the current folder)")
    .action((folder: string | undefined) => {
      process.exitCode = init(folder ?? '.');
    });
}

function init(folder: string): number {
  if (!statOf(folder)?.isDirectory()) return refuse(`"${folder}" is not a folder. Name the project's root.`);
  const root = path.resolve(folder);
  const proposal = proposeConfig(root);
  if (proposal.problems.length > 0) {
    printLines(proposal.problems.map(problemLine), process.stderr);
    return refuse(`wrote no ${CONFIG_NAME}. Correct the manifest, then run "retake init" again.`);
  }
  const refusal = writeConfig(root, proposal.text);
  if (refusal !== undefined) return refuse(refusal);

  const lines = [
    `Wrote ${shownPath(path.join(root, CONFIG_NAME))}`,
    ...[describeFindings(proposal), ...proposal.notes].map((line) => `  ${line}`),
    '',
    'Next:',
    ...nextSteps(proposal, shownPath(root)).map((line) => `  ${line}`),
  ];
  printLines(lines.map(visible));
  return EXIT.ok;
}

function describeFindings({ manifests, programs, harness }: Proposal): string {
  if (harness) return `Found a ${harness}, which needs no settings.`;
  const found = manifests.join(', ');
  if (programs.length > 0) return `Found in ${found}: ${programs.map((name) => excerpt(name)).join(', ')}`;
  const missing = found ? `no program in ${found}` : 'no package.json, Cargo.toml, pyproject.toml or go.mod';
  return `Found ${missing}. Fill in "build" and "programs".`;
}

function nextSteps({ programs: [name], harness }: Proposal, folder: string): string[] {
  const record = `retake record help.session.json -- ${commandLine([name ?? 'PROGRAM', '--help'])}`;
  return [
    ...(folder === '.' ? [] : [commandLine(['cd', folder])]),
    'retake doctor',
    ...(harness ? [] : [record]),
    'retake run',
  ];
}
