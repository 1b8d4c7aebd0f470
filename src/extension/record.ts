import path from 'node:path';
import * as vscode from 'vscode';
import type { Requests } from '../server/protocol';
import { inert, mayExecute, nameOf, namesOf, notify, notifyRefusals, UNDO_BUTTON } from './notices';
import type { Runs } from './runs';
import type { Server } from './server';
import { inTerminal } from './terminal';
import { openDiff } from './transcripts';
import type { Tree } from './tree';

type Plan = Requests['retake/planAgain']['answer'];
type Agreed = Requests['retake/recordAgain']['params']['commands'];

/** Opened one by one, more diffs than this are no longer read. Source control shows them all. */
const MAX_DIFFS = 10;

export async function recordSession(server: Server, tree: Tree, onTerminal = false): Promise<void> {
  const cwd = mayExecute() ? await chooseFolder() : undefined;
  if (cwd === undefined) return;
  const title = onTerminal ? 'Record Terminal Session' : 'Record Session';
  const folder = usualFolder(cwd, tree);
  const commandLine = await vscode.window.showInputBox({
    title,
    prompt:
      'The command to record. It runs in a scratch folder, with copies of the project files that it names.',
    ignoreFocusOut: true,
    validateInput: (line) => commandFault(server, line),
  });
  if (commandLine === undefined) return;
  const suggested = await server.ask('retake/suggestFile', { commandLine, cwd, folder });
  const value =
    suggested === null ? (path.relative(cwd, folder) || '.') + path.sep : path.relative(cwd, suggested);
  const file = await vscode.window.showInputBox({
    title,
    prompt: 'Where to save the fixture.',
    value,
    ignoreFocusOut: true,
  });
  if (!file) return;

  const target = path.resolve(cwd, file) + (/[\\/]$/.test(file) ? path.sep : '');
  const { refusal } = await inTerminal(server, title, (terminalId, closed, size) =>
    server.ask(
      'retake/record',
      { terminalId, commandLine, cwd, target, terminal: onTerminal ? size : undefined },
      closed,
    ),
  );
  if (refusal !== undefined) notify('warning', `Not recorded, because ${refusal}`);
}

export async function recordAgain(server: Server, runs: Runs, paths: string[]): Promise<void> {
  if (!mayExecute()) return;
  const plan = await server.ask('retake/planAgain', { paths });
  notifyRefusals('Not recorded again', plan.refused);
  const commands = await agreeOn(server, plan);
  if (!commands) return;

  const { replaced, offline, unchanged, refused } = await inTerminal(
    server,
    'Record Again',
    (terminalId, closed, size) => server.ask('retake/recordAgain', { terminalId, commands, size }, closed),
  );
  notifyRefusals('Not recorded again', refused);
  if (replaced.length === 0) {
    if (unchanged.length > 0)
      notify('info', `Left ${namesOf(unchanged)} alone: only timing or masked text differs.`);
    return;
  }
  // Without a harness a replay runs the command live once more, so that is the user's choice.
  const replay = offline.length < replaced.length && { Replay: () => runs.replay(replaced) };
  notify('info', `Recorded ${namesOf(replaced)} again.`, { ...replay, ...UNDO_BUTTON });
  for (const file of replaced.slice(0, MAX_DIFFS).reverse()) await openDiff(file, 'renewal');
  await runs.replay(offline);
}

/** Shows what would run, and against what. Undefined unless the user agrees. */
async function agreeOn(server: Server, { commands, upstreams }: Plan): Promise<Agreed | undefined> {
  const edit = ({ path: file, shown }: Agreed[number]) =>
    vscode.window.showInputBox({
      title: `Record ${nameOf(file)} again`,
      value: shown,
      valueSelection: [shown.length, shown.length],
      prompt: inert(`This runs live. Upstreams: ${upstreams}. An edit holds for this run only.`),
      ignoreFocusOut: true,
      validateInput: (line) => commandFault(server, line),
    });

  if (commands.length > 1) {
    const [all, editing] = [`Record ${commands.length} fixtures again`, 'Edit the commands first'];
    const choices: vscode.QuickPickItem[] = [
      { label: all, description: 'live, one after another', detail: `Upstreams: ${upstreams}` },
      { label: editing, detail: 'For this run only' },
      { label: 'Commands', kind: vscode.QuickPickItemKind.Separator },
      ...commands.map(({ path: file, shown }) => ({
        label: shown.replaceAll('$(', '\\$('),
        description: nameOf(file),
      })),
    ];
    const choice = await vscode.window.showQuickPick(choices, {
      title: 'Record Again',
      ignoreFocusOut: true,
    });
    if (!choice || choice === choices[0]) return choice && commands;
    // Choosing one command narrows the run to it.
    if (choice !== choices[1])
      return agreeOn(server, {
        commands: commands.filter((_, index) => choice === choices[index + 3]),
        upstreams,
        refused: [],
      });
  }
  const agreed: Agreed = [];
  for (const command of commands) {
    const edited = await edit(command);
    if (edited === undefined) return undefined;
    agreed.push({ ...command, edited });
  }
  return agreed.length > 0 ? agreed : undefined;
}

async function commandFault(server: Server, commandLine: string): Promise<string | undefined> {
  const fault = await server.ask('retake/commandFault', { commandLine });
  return fault === null ? undefined : inert(`Not a command: ${fault}`);
}

async function chooseFolder(): Promise<string | undefined> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) notify('info', 'Open the folder of a project to record a session in it.');
  return (second ? await vscode.window.showWorkspaceFolderPick() : first)?.uri.fsPath;
}

/** Beside the open fixture, or else beside the one nearest the top. */
function usualFolder(cwd: string, tree: Tree): string {
  const fixtures = tree.fixturesAt().filter((file) => file.startsWith(cwd + path.sep));
  const active = vscode.window.activeTextEditor?.document.uri.fsPath;
  const shallowest = fixtures.toSorted((a, b) => a.split(path.sep).length - b.split(path.sep).length)[0];
  const model = fixtures.find((file) => file === active) ?? shallowest;
  return model === undefined ? path.join(cwd, 'sessions') : path.dirname(model);
}
