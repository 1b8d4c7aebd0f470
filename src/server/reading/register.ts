import type { ClientCapabilities, ServerCapabilities } from 'vscode-languageserver/node';
import type { Context } from '../context';

export const readingCapabilities: (client: ClientCapabilities) => ServerCapabilities = () => ({});
export const registerReading: (context: Context) => void = () => undefined;
export const onReadingInitialized: (context: Context) => void = () => undefined;
