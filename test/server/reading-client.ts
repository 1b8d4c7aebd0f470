import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  createProtocolConnection,
  type ClientCapabilities,
  type Hover,
  type InitializeResult,
  type MarkupContent,
  type Registration,
  type RegistrationParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import { REPOSITORY, type TestProject } from '../support/project';

export const LIKE_VS_CODE: ClientCapabilities = {
  general: { markdown: { parser: 'marked', allowedTags: ['pre', 'span'] } },
  textDocument: {
    hover: { dynamicRegistration: true, contentFormat: ['markdown', 'plaintext'] },
    documentSymbol: { dynamicRegistration: true, hierarchicalDocumentSymbolSupport: true },
    inlayHint: { dynamicRegistration: true },
    semanticTokens: {
      dynamicRegistration: true,
      requests: { full: true },
      tokenTypes: [],
      tokenModifiers: [],
      formats: ['relative'],
    },
  },
};

/** Asks the built server about documents, as an editor with the given capabilities. */
export class Reader {
  capabilities: ServerCapabilities = {};
  readonly registrations: Registration[] = [];
  private readonly child = spawn(process.execPath, [path.join(REPOSITORY, 'dist', 'server.js'), '--stdio']);
  private readonly connection = createProtocolConnection(this.child.stdout, this.child.stdin);

  private constructor(private readonly project: TestProject) {}

  static async start(project: TestProject, capabilities: ClientCapabilities): Promise<Reader> {
    const reader = new Reader(project);
    const { connection } = reader;
    connection.onRequest('client/registerCapability', ({ registrations }: RegistrationParams) => {
      reader.registrations.push(...registrations);
    });
    connection.listen();
    const result = await connection.sendRequest<InitializeResult>('initialize', {
      processId: process.pid,
      capabilities: { workspace: { workspaceFolders: true }, ...capabilities },
      workspaceFolders: [{ name: 'project', uri: reader.uriOf('.') }],
      initializationOptions: { trusted: false },
    });
    reader.capabilities = result.capabilities;
    await connection.sendNotification('initialized', {});
    await connection.sendRequest('retake/refresh', {});
    return reader;
  }

  async stop(): Promise<void> {
    await this.connection.sendRequest('shutdown');
    this.connection.dispose();
    this.child.kill();
  }

  async write(name: string, text: string): Promise<void> {
    this.project.write({ [name]: text });
    await this.connection.sendRequest('retake/refresh', {});
  }

  async editUnsaved(name: string, text: string): Promise<void> {
    const textDocument = { uri: this.uriOf(name), languageId: 'jsonc', version: 1, text };
    await this.connection.sendNotification('textDocument/didOpen', { textDocument });
    await this.connection.sendNotification('retake/unsaved', { paths: [this.project.path(name)] });
  }

  ask<Answer>(feature: string, name: string, params: object = {}): Promise<Answer> {
    const textDocument = { uri: this.uriOf(name) };
    return this.connection.sendRequest(`textDocument/${feature}`, { textDocument, ...params });
  }

  /** The hover at the first occurrence of `text`. */
  async hover(name: string, text: string): Promise<string | undefined> {
    const lines = this.project.read(name).split('\n');
    const line = lines.findIndex((each) => each.includes(text));
    assert.ok(line >= 0, `${name} does not hold ${text}`);
    const position = { line, character: lines[line]?.indexOf(text) };
    const hover = await this.ask<Hover | null>('hover', name, { position });
    return (hover?.contents as MarkupContent | undefined)?.value;
  }

  shellCommand(name: string): Promise<string | null> {
    return this.connection.sendRequest('retake/shellCommand', { path: this.project.path(name) });
  }

  private uriOf(name: string): string {
    return pathToFileURL(this.project.path(name)).href;
  }
}
