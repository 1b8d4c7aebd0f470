/* What the bridge, which runs inside Pi, and the test's side agree on. */

/** Starts the operating system command (OSC) that holds an event on a terminal. No terminal draws it. */
export const OSC_START = '7384;';

/** Starts a prompt that is a `BridgeCall` in JSON, and that Pi never sees. */
export const CALL_START = '/retake ';

export type BridgeCall =
  | { call: 'emit'; channel: string; data?: unknown }
  | { call: 'completions'; command: string; prefix: string };

/** What the bridge tells, besides Pi's own events. */
export type Report =
  | { type: 'retake_busy' }
  /** It has `commands` when they have changed. */
  | { type: 'retake_idle'; commands?: string[] }
  | { type: 'retake_dialog_closed'; id: string }
  | { type: 'retake_result'; value: unknown };

/** Pi's answer to a command of its RPC mode. On a terminal, the bridge gives one for each prompt. */
export interface Response {
  type: 'response';
  id?: string;
  command: string;
  success: boolean;
  data?: unknown;
  error?: string;
}

export interface ExtensionError {
  type: 'extension_error';
  extensionPath?: string;
  event: string;
  error: string;
}
