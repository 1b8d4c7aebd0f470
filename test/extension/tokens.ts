import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as vscode from 'vscode';
import { extension } from './harness';

/* The editor has no API for a grammar's tokens, so this uses the two libraries with which it finds them. */

interface Grammar {
  tokenizeLine(
    line: string,
    state: unknown,
  ): { tokens: { startIndex: number; endIndex: number; scopes: string[] }[]; ruleStack: unknown };
}

interface TextMate {
  Registry: new (options: object) => { loadGrammar(scope: string): Promise<Grammar> };
}

interface Oniguruma {
  loadWASM(binary: Buffer): Promise<void>;
}

interface Manifest {
  contributes: { grammars: { language: string; scopeName: string; path: string }[] };
}

/** Each token that is not blank, with its innermost scope, under the extension's grammar for `language`. */
export async function tokensOf(language: string, lines: readonly string[]): Promise<string[]> {
  const load = createRequire(path.join(vscode.env.appRoot, 'package.json'));
  const oniguruma = load('vscode-oniguruma') as Oniguruma;
  await oniguruma.loadWASM(readFileSync(load.resolve('vscode-oniguruma/release/onig.wasm')));

  const { grammars } = (extension().packageJSON as Manifest).contributes;
  const entry = grammars.find((each) => each.language === language);
  if (!entry) throw new Error(`package.json has no grammar for ${language}`);
  const source: unknown = JSON.parse(readFileSync(path.join(extension().extensionPath, entry.path), 'utf8'));
  const grammar = await new (load('vscode-textmate') as TextMate).Registry({
    onigLib: Promise.resolve(oniguruma),
    loadGrammar: () => Promise.resolve(source),
  }).loadGrammar(entry.scopeName);

  let state: unknown = null;
  return lines.flatMap((line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap(({ startIndex, endIndex, scopes }) => {
      const text = line.slice(startIndex, endIndex).trim();
      return text === '' ? [] : `${text}: ${scopes.at(-1) ?? ''}`;
    });
  });
}
