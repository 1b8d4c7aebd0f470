import * as vscode from 'vscode';
import type { Purpose } from '../server/protocol';
import { withoutLinks } from './notices';
import type { Server } from './server';

const OPTIONS_BUTTON = { iconPath: new vscode.ThemeIcon('gear'), tooltip: 'Add an Option' };

interface Box {
  title: string;
  prompt: string;
  value: string;
  purpose: Purpose;
}

/** Asks for a command line. Its button lists the flags that may stand before the command, and puts one in. */
export async function askForCommand(server: Server, box: Box): Promise<string | undefined> {
  for (let { value } = box; ;) {
    const answer = await showBox(server, { ...box, value });
    if (!answer?.wantsOption) return answer?.line;
    value = (await pickOption(server, box)) + answer.line;
  }
}

/** A flag with its value and a space after them, or nothing. */
export async function pickOption(
  server: Server,
  { title, purpose }: Pick<Box, 'title' | 'purpose'>,
): Promise<string> {
  const options = await server.ask('retake/lineOptions', { purpose });
  const option = await vscode.window.showQuickPick(
    options.map((each) => ({ ...each, label: each.flag })),
    { title, placeHolder: 'The option to add', matchOnDescription: true, ignoreFocusOut: true },
  );
  if (option?.value === undefined) return option ? `${option.flag} ` : '';
  const value = await vscode.window.showInputBox({
    title,
    prompt: `${option.flag}: ${option.description}.`,
    placeHolder: option.value,
    ignoreFocusOut: true,
  });
  if (!value) return '';
  return typedOption(option.flag, value);
}

/** As it would be typed, with a space after it. */
export function typedOption(flag: string, value: string): string {
  return `${flag} ${/^[\w=.:/-]+$/.test(value) ? value : `'${value.replaceAll("'", "'\\''")}'`} `;
}

function showBox(
  server: Server,
  { title, prompt, value, purpose }: Box,
): Promise<{ line: string; wantsOption: boolean } | undefined> {
  const box = Object.assign(vscode.window.createInputBox(), {
    title,
    prompt: withoutLinks(prompt),
    value,
    valueSelection: [value.length, value.length] as const,
    buttons: [OPTIONS_BUTTON],
    ignoreFocusOut: true,
  });
  const check = async (line: string) => {
    const fault = await server.ask('retake/commandFault', { commandLine: line, purpose });
    if (line === box.value)
      box.validationMessage = fault === null ? undefined : withoutLinks(`Not a command: ${fault}`);
    return fault === null;
  };
  return new Promise<{ line: string; wantsOption: boolean } | undefined>((resolve, reject) => {
    box.onDidChangeValue((line) => check(line).catch(reject));
    box.onDidAccept(() => {
      const line = box.value;
      check(line).then((good) => good && resolve({ line, wantsOption: false }), reject);
    });
    box.onDidTriggerButton(() => resolve({ line: box.value, wantsOption: true }));
    box.onDidHide(() => resolve(undefined));
    box.show();
  }).finally(() => box.dispose());
}
