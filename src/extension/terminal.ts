import { setTimeout as delay } from 'node:timers/promises';
import * as vscode from 'vscode';
import type { Size, TerminalEvent } from '../server/protocol';
import { toRange } from './messages';
import { nameOf, notify, notifyFailure, undoButton, withoutLinks } from './notices';
import type { Server } from './server';
import { offerTranscript } from './unnamed';

/** The editor says nothing when a terminal's size stays as it is. */
const RESIZE_MS = 2000;
const TOGGLE_PANEL = 'workbench.action.toggleMaximizedPanel';

let lastTerminalId = 0;

/** Opens a terminal that shows one of the server's recordings and passes keys to it. Closing it cancels `record`. */
export async function inTerminal<T>(
  server: Server,
  name: string,
  record: (terminalId: number, closed: vscode.CancellationToken, size: Size) => Promise<T>,
): Promise<T> {
  const terminalId = ++lastTerminalId;
  const [written, exited] = [new vscode.EventEmitter<string>(), new vscode.EventEmitter<number>()];
  const overridden = new vscode.EventEmitter<vscode.TerminalDimensions | undefined>();
  const closed = new vscode.CancellationTokenSource();
  let onKeys = (keys: string): void => void server.tell('retake/keys', { terminalId, keys });
  let size: Size = { cols: 80, rows: 24 };
  let onRows: (() => void) | undefined;
  const resize = ({ columns: cols, rows }: vscode.TerminalDimensions) => {
    if (cols === size.cols && rows === size.rows) return;
    if (rows !== size.rows) onRows?.();
    size = { cols, rows };
    void server.tell('retake/resize', { terminalId, size });
  };

  // What is written before the terminal has opened is lost.
  const terminal = await new Promise<vscode.Terminal>((resolve) => {
    const pty: vscode.Pseudoterminal = {
      onDidWrite: written.event,
      onDidClose: exited.event,
      onDidOverrideDimensions: overridden.event,
      open: (dimensions) => {
        if (dimensions) resize(dimensions);
        resolve(created);
      },
      setDimensions: resize,
      close: () => {
        closed.cancel();
        resolve(created);
      },
      handleInput: (keys) => onKeys(keys),
    };
    const created = vscode.window.createTerminal({
      name,
      pty,
      iconPath: new vscode.ThemeIcon('record'),
      isTransient: true,
    });
    created.show();
  });

  async function togglePanel(): Promise<void> {
    const resized = new Promise<void>((resolve) => (onRows = resolve));
    await vscode.commands.executeCommand(TOGGLE_PANEL);
    await Promise.race([resized, delay(RESIZE_MS)]);
  }

  /** The panel is maximized if it is too low. The editor restores it as soon as a file is opened. */
  async function fit(needed: Size): Promise<void> {
    const { rows } = size;
    if (rows < needed.rows) await togglePanel();
    // It was maximized already.
    if (size.rows < rows) await togglePanel();
    overridden.fire({ columns: Math.min(needed.cols, size.cols), rows: Math.min(needed.rows, size.rows) });
    await server.tell('retake/fitted', { terminalId, size });
  }

  async function handle(event: TerminalEvent): Promise<void> {
    switch (event.kind) {
      case 'text':
        written.fire(event.text);
        break;
      case 'attention':
        notify('warning', event.text, { 'Show Terminal': () => terminal.show() });
        break;
      case 'secret': {
        const box = {
          title: name,
          prompt: withoutLinks(event.question),
          password: true,
          ignoreFocusOut: true,
        };
        const value = await vscode.window.showInputBox(box, closed.token);
        await server.tell('retake/secret', { terminalId, value });
        if (!closed.token.isCancellationRequested) terminal.show();
        break;
      }
      case 'needs':
        await fit(event.size);
        break;
      case 'saved': {
        const { path, step } = event;
        overridden.fire(undefined);
        const what = step ? `Added step ${step.number} to` : 'Recorded';
        notify('info', `${what} ${nameOf(path)}.`, undoButton(event));
        await vscode.window.showTextDocument(vscode.Uri.file(path), {
          preserveFocus: true,
          preview: false,
          selection: step && toRange({ start: step.range.start, end: step.range.start }),
        });
        await offerTranscript(server, path);
      }
    }
  }

  const listener = server.on('retake/terminal', (notice) => {
    if (notice.terminalId === terminalId) handle(notice.event).catch(notifyFailure);
  });
  try {
    return await record(terminalId, closed.token, size);
  } finally {
    listener.dispose();
    overridden.fire(undefined);
    written.fire('\r\nPress any key to close this terminal.');
    onKeys = () => exited.fire(0);
  }
}
