import path from 'node:path';
import * as vscode from 'vscode';
import type { Answer, LiveCommand } from '../server/protocol';
import { askForCommand, pickOption, typedOption } from './command-box';
import {
  mayExecute,
  nameOf,
  namesOf,
  notify,
  notifyFailure,
  notifyRefusals,
  undoButton,
  withoutIcons,
  withoutLinks,
} from './notices';
import { openDiff } from './run-texts';
import type { Runs } from './runs';
import type { Server } from './server';
import { activeFile } from './targets';
import { inTerminal } from './terminal';
import type { Tree } from './tree';

type Plan = Answer<'retake/planAgain'>;

/** Opened one by one, more diffs than this are no longer read. Source control shows them all. */
const MAX_DIFFS = 10;

const ANY_COMMAND = {
  prompt:
    'The command to record. It runs in a scratch folder, with copies of the project files that it names. Options go before it: the gear lists them.',
  saving:
    'Where to save the fixture. A name that ends in .t makes a cram file, and one in .md makes Markdown.',
};

const KINDS = {
  new: { ...ANY_COMMAND, title: 'Record Session', purpose: 'new' },
  terminal: { ...ANY_COMMAND, title: 'Record Terminal Session', purpose: 'terminal' },
  browser: {
    title: 'Record Browser Flow',
    purpose: 'new',
    prompt:
      'Add the command that starts the server. If it names the port, each replay gets a free one in its place.',
    saving: 'Where to save the flow. Then a window opens: use the app there, and close it to finish.',
  },
} as const;

export async function recordBrowserFlow(server: Server, tree: Tree): Promise<void> {
  if (!mayExecute()) return;
  const optionFor = (url: string) => typedOption('--browser', url.trim());
  const url = await vscode.window.showInputBox({
    title: KINDS.browser.title,
    prompt: "The address of the app's first page, on this machine.",
    value: 'http://127.0.0.1:3000/',
    ignoreFocusOut: true,
    validateInput: async (typed) => {
      const fault = await server.ask('retake/commandFault', { commandLine: `${optionFor(typed)}server` });
      return fault === null ? undefined : withoutLinks(fault);
    },
  });
  if (url !== undefined) await recordSession(server, tree, 'browser', optionFor(url));
}

/** `typed` is what the box starts with. */
export async function recordSession(
  server: Server,
  tree: Tree,
  kind: keyof typeof KINDS,
  typed = '',
): Promise<void> {
  const cwd = mayExecute() ? await chooseFolder() : undefined;
  if (cwd === undefined) return;
  const { title, purpose, prompt, saving } = KINDS[kind];
  const folder = usualFolder(cwd, tree);
  const commandLine = await askForCommand(server, {
    title,
    prompt,
    value: typed,
    purpose,
  });
  if (commandLine === undefined) return;
  const suggested = await server.ask('retake/suggestFile', { commandLine, purpose, cwd, folder });
  const targetOf = (file: string) => path.resolve(cwd, file) + (/[\\/]$/.test(file) ? path.sep : '');
  const file = await vscode.window.showInputBox({
    title,
    prompt: saving,
    value:
      suggested === null ? (path.relative(cwd, folder) || '.') + path.sep : path.relative(cwd, suggested),
    ignoreFocusOut: true,
    validateInput: async (name) => {
      const fault = await server.ask('retake/targetFault', { target: targetOf(name) });
      return fault === null ? undefined : withoutLinks(`Not there: ${fault}`);
    },
  });
  if (!file) return;

  const { refusal } = await inTerminal(server, title, (terminalId, closed, size) =>
    server.ask(
      'retake/record',
      { terminalId, commandLine, purpose, cwd, target: targetOf(file), size },
      closed,
    ),
  );
  if (refusal === undefined) return;
  notify('warning', `Not recorded, because ${refusal}`, {
    'Edit the Command': () => recordSession(server, tree, kind, commandLine).catch(notifyFailure),
  });
}

/** `typed` is what the box starts with. */
export async function addStep(server: Server, target: string | undefined, typed = ''): Promise<void> {
  if (!mayExecute()) return;
  if (target === undefined) {
    notify('info', 'This needs one fixture. Open one, or choose one in the Testing view.');
    return;
  }
  const [title, purpose] = ['Add a Step', 'step'] as const;
  const reason = await server.ask('retake/targetFault', { target, purpose });
  if (reason !== null) {
    notifyRefusals('No step can be added', [{ path: target, reason }]);
    return;
  }
  const commandLine = await askForCommand(server, {
    title,
    prompt: `The command to add to ${nameOf(target)}. The steps that are there run first.`,
    value: typed,
    purpose,
  });
  if (commandLine === undefined) return;
  const cwd =
    vscode.workspace.getWorkspaceFolder(vscode.Uri.file(target))?.uri.fsPath ?? path.dirname(target);
  const { refusal } = await inTerminal(server, title, (terminalId, closed, size) =>
    server.ask('retake/record', { terminalId, commandLine, purpose, cwd, target, size }, closed),
  );
  if (refusal === undefined) return;
  notify('warning', `No step was added, because ${refusal}`, {
    'Edit the Command': () => addStep(server, target, commandLine).catch(notifyFailure),
  });
}

export async function recordAgain(server: Server, runs: Runs, paths: string[]): Promise<void> {
  if (!mayExecute()) return;
  const plan = await server.ask('retake/planAgain', { paths });
  notifyRefusals('Not recorded again', plan.refused);
  const commands = await confirmCommands(server, plan);
  if (!commands) return;

  const summary = await inTerminal(server, 'Record Again', (terminalId, closed) =>
    server.ask('retake/recordAgain', { terminalId, commands }, closed),
  );
  const { replaced, offline, unchanged, refused } = summary;
  notifyRefusals('Not recorded again', refused);
  if (replaced.length === 0) {
    if (unchanged.length > 0)
      notify('info', `Left ${namesOf(unchanged)} alone: only timing or masked text differs.`);
    return;
  }
  // Without a harness a replay runs the command live once more, so that is the user's choice.
  const replay = offline.length < replaced.length && { Replay: () => runs.replay(replaced) };
  notify('info', `Recorded ${namesOf(replaced)} again.`, { ...replay, ...undoButton(summary) });
  for (const file of replaced.slice(0, MAX_DIFFS).reverse()) await openDiff(file, 'renewal');
  await runs.replay(offline);
}

/** Shows what would run, and against what. Undefined unless the user agrees. */
async function confirmCommands(server: Server, plan: Plan, options = ''): Promise<LiveCommand[] | undefined> {
  const { commands, upstreams } = plan;
  if (commands.length > 1 || commands[0]?.isFixed) {
    const title = 'Record Again';
    const all = {
      label: `Record ${withoutIcons(namesOf(commands.map((command) => command.path)))} again`,
      description: options ? `live, with ${options}` : 'live, one after another',
      detail: `Upstreams: ${upstreams}`,
    };
    const editing = { label: 'Edit the commands first', detail: 'For this run only' };
    const adding = { label: 'Add an option' };
    const rows = commands.flatMap((command) =>
      command.shown.split('\n').map((line) => ({
        label: withoutIcons(line),
        description: withoutIcons(nameOf(command.path)),
        command,
      })),
    );
    const choice = await vscode.window.showQuickPick<vscode.QuickPickItem & { command?: LiveCommand }>(
      [
        all,
        ...(commands.every(({ isFixed }) => isFixed) ? [] : [editing]),
        adding,
        { label: 'Commands', kind: vscode.QuickPickItemKind.Separator },
        ...rows,
      ],
      { title, ignoreFocusOut: true },
    );
    if (!choice) return undefined;
    if (choice === all) return commands.map((command) => ({ ...command, options }));
    if (choice === adding)
      return confirmCommands(server, plan, options + (await pickOption(server, { title, purpose: 'again' })));
    // Choosing one command narrows the run to its fixture.
    if (choice.command) return confirmCommands(server, { ...plan, commands: [choice.command] }, options);
  }
  const agreed: LiveCommand[] = [];
  for (const command of commands) {
    if (command.isFixed) {
      agreed.push({ ...command, options });
      continue;
    }
    const edited = await askForCommand(server, {
      title: `Record ${nameOf(command.path)} again`,
      prompt: `This runs live. Upstreams: ${upstreams}. An edit holds for this run only.`,
      value: options + command.shown,
      purpose: 'again',
    });
    if (edited === undefined) return undefined;
    agreed.push({ ...command, edited });
  }
  return agreed.length > 0 ? agreed : undefined;
}

async function chooseFolder(): Promise<string | undefined> {
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  if (!first) notify('info', 'Open the folder of a project to record a session in it.');
  return (second ? await vscode.window.showWorkspaceFolderPick() : first)?.uri.fsPath;
}

/** Beside the open fixture, or else beside the one nearest the top. */
function usualFolder(cwd: string, tree: Tree): string {
  const fixtures = tree.fixturesAt().filter((file) => file.startsWith(cwd + path.sep));
  const active = activeFile();
  const shallowest = fixtures.toSorted((a, b) => a.split(path.sep).length - b.split(path.sep).length)[0];
  const model = fixtures.find((file) => file === active) ?? shallowest;
  return model === undefined ? path.join(cwd, 'sessions') : path.dirname(model);
}
