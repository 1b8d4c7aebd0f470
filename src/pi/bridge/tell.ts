import { Writable } from 'node:stream';
import { OSC_START, type ExtensionError } from '../reports';

export const ON_TERMINAL = process.stdout.isTTY;

/** In RPC mode the event goes among Pi's own, followed by `end`. */
export function tell(event: object, end = '\n'): void {
  const json = JSON.stringify(event);
  // A terminal would take these characters for the end of the sequence.
  const escaped = () => json.replace(/[\x7f-\x9f]/g, (each) => `\\u00${each.charCodeAt(0).toString(16)}`);
  // In RPC mode, Pi has turned `process.stdout.write` to stderr.
  const text = ON_TERMINAL ? `\x1b]${OSC_START}${escaped()}\x07` : json + end;
  Writable.prototype.write.call(process.stdout, text, 'utf8');
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function tellError(error: Omit<ExtensionError, 'type'>): void {
  tell({
    type: 'extension_error',
    extensionPath: error.extensionPath,
    event: error.event,
    error: error.error,
  });
}
