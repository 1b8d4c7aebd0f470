import * as vscode from 'vscode';
import type { TerminalSize } from '../server/protocol';
import { notify } from './notices';
import type { Server } from './server';

let lastTerminalId = 0;

/** Opens a terminal that shows one of the server's recordings and passes keys to it. Closing it cancels `record`. */
export async function inTerminal<T>(
  server: Server,
  name: string,
  record: (terminalId: number, closed: vscode.CancellationToken, size: TerminalSize) => Promise<T>,
): Promise<T> {
  const terminalId = ++lastTerminalId;
  const [written, exited] = [new vscode.EventEmitter<string>(), new vscode.EventEmitter<number>()];
  const closed = new vscode.CancellationTokenSource();
  let onKeys = (keys: string): void => void server.tell('retake/keys', { terminalId, keys });
  let size: TerminalSize = { cols: 80, rows: 24 };
  const resize = ({ columns: cols, rows }: vscode.TerminalDimensions) => {
    if (cols === size.cols && rows === size.rows) return;
    size = { cols, rows };
    void server.tell('retake/resize', { terminalId, size });
  };

  // What is written before the terminal has opened is lost.
  const terminal = await new Promise<vscode.Terminal>((resolve) => {
    const pty: vscode.Pseudoterminal = {
      onDidWrite: written.event,
      onDidClose: exited.event,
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

  const listener = server.on('retake/terminal', (notice) => {
    if (notice.terminalId !== terminalId) return;
    const { event } = notice;
    if (event.kind === 'text') written.fire(event.text);
    else if (event.kind === 'saved')
      void vscode.window.showTextDocument(vscode.Uri.file(event.path), {
        preserveFocus: true,
        preview: false,
      });
    else notify('warning', event.text, { 'Show Terminal': () => terminal.show() });
  });
  try {
    return await record(terminalId, closed.token, size);
  } finally {
    listener.dispose();
    written.fire('\r\nPress any key to close this terminal.');
    onKeys = () => exited.fire(0);
  }
}
