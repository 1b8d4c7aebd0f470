import { setImmediate as nextTurn } from 'node:timers/promises';
import type * as Library from 'vscode-languageclient/node';

export type ClientLibrary = typeof Library;

/** All extensions share one thread, and in one piece this would hold it for too long. So each layer gets a turn. */
export async function loadClientLibrary(): Promise<ClientLibrary> {
  const layers = [
    () => import('vscode-jsonrpc/node'),
    () => import('vscode-languageserver-protocol/node'),
    () => import('vscode-languageclient'),
  ];
  for (const load of layers) {
    await nextTurn();
    await load();
  }
  await nextTurn();
  return import('vscode-languageclient/node');
}
