import * as vscode from 'vscode';
import type { Server } from './server';
import type { Tree } from './tree';

export const registerReadingCommands: (server: Server, tree: Tree) => vscode.Disposable = () =>
  vscode.Disposable.from();
