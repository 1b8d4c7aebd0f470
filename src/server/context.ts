import type { Connection } from 'vscode-languageserver/node';
import type { Channel } from './channel';
import type { Results } from './results';
import type { Workspace } from './workspace';

/** What each feature of the server is handed. */
export interface Context {
  connection: Connection;
  channel: Channel;
  workspace: Workspace;
  results: Results;
}
