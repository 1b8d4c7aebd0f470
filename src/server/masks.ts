import type { CodeAction } from 'vscode-languageserver/node';
import type { Range } from '../session/source';
import type { Context } from './context';

export function maskActions(_context: Context, _path: string, _range: Range): CodeAction[] {
  return [];
}

export function registerMaskedRanges(_context: Context): void {}
