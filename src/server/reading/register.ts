import path from 'node:path';
import {
  RegistrationRequest,
  type ClientCapabilities,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import { messageOf } from '../../base/display';
import { readFixture } from '../../formats/formats';
import { pathOf } from '../buffers';
import type { Context } from '../context';
import { hintsOf } from './hints';
import { hoverAt } from './hover';
import { markupFor } from './markup';
import { Readings } from './reading';
import { shellCommand } from './shell-command';
import { symbolsOf } from './symbols';
import { LEGEND, tokensOf } from './tokens';

const FEATURES = [
  { name: 'documentSymbol', options: { label: 'Retake' } },
  { name: 'hover', options: {} },
  { name: 'inlayHint', options: {} },
  { name: 'semanticTokens', options: { legend: LEGEND, full: true } },
] as const;

/** The extension syncs every file, and a provider for all of them would compete with each language's own. */
const documentSelector = ['json', 'jsonc'].map((language) => ({ scheme: 'file', language }));

let client: ClientCapabilities = {};

function isDynamic({ name }: (typeof FEATURES)[number]): boolean {
  return client.textDocument?.[name]?.dynamicRegistration === true;
}

/** Those that the client cannot have registered later. */
export function readingCapabilities(capabilities: ClientCapabilities): ServerCapabilities {
  client = capabilities;
  const fixed = FEATURES.filter((feature) => !isDynamic(feature));
  return Object.fromEntries(fixed.map(({ name, options }) => [`${name}Provider`, options]));
}

export function onReadingInitialized({ connection }: Context): void {
  const registrations = FEATURES.filter(isDynamic).map(({ name, options }) => ({
    id: `retake.${name}`,
    method: `textDocument/${name}`,
    registerOptions: { documentSelector, ...options },
  }));
  if (registrations.length === 0) return;
  connection
    .sendRequest(RegistrationRequest.type, { registrations })
    .catch((error: unknown) =>
      connection.console.warn(`The editor refused hovers, outline, colours or hints: ${messageOf(error)}`),
    );
}

export function registerReading({ connection, channel, workspace }: Context): void {
  const readings = new Readings(workspace);

  connection.onDocumentSymbol(({ textDocument: { uri } }) => {
    const reading = readings.of(pathOf(uri));
    if (!reading) return null;
    const symbols = symbolsOf(reading);
    return client.textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport
      ? symbols
      : symbols.map(({ name, kind, range }) => ({ name, kind, location: { uri, range } }));
  });
  connection.onHover(({ textDocument, position }) => {
    const reading = readings.of(pathOf(textDocument.uri));
    return reading ? hoverAt(reading, position, markupFor(client)) : null;
  });
  connection.languages.inlayHint.on(({ textDocument, range }) => {
    const reading = readings.of(pathOf(textDocument.uri));
    return reading ? hintsOf(reading, range) : null;
  });
  // Null, since an empty answer would stand in place of another provider's.
  connection.onRequest('textDocument/semanticTokens/full', (params: { textDocument: { uri: string } }) => {
    const reading = readings.of(pathOf(params.textDocument.uri));
    return reading ? tokensOf(reading) : null;
  });

  channel.answer('retake/shellCommand', ({ path: file }) => {
    const fixture = workspace.isFixture(file) ? readFixture(workspace.projects.read(file)) : undefined;
    if (!fixture?.ok) return null;
    const folder = path.dirname(file);
    const project = workspace.projects.projectOf(folder);
    // A faulty config still marks the root.
    const root = project.ok
      ? project.value.root
      : path.dirname(workspace.projects.configAbove(folder) ?? file);
    const { steps } = fixture.value;
    return steps
      .filter(({ skipped }) => !skipped)
      .map(
        ({ script, args, env }) => script ?? shellCommand({ args, env: { ...steps[0].env, ...env } }, root),
      )
      .join('\n');
  });
}
