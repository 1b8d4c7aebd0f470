import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import type { Report } from '../reports';
import { ON_TERMINAL, tell } from './tell';

type Method = (...args: unknown[]) => unknown;

/** What the RPC mode calls the arguments of each method. */
const DIALOGS = {
  select: ['title', 'options'],
  confirm: ['title', 'message'],
  input: ['title', 'placeholder'],
  editor: ['title', 'prefill'],
};
const UPDATES = {
  notify: ['message', 'notifyType'],
  setStatus: ['statusKey', 'statusText'],
  setWidget: ['widgetKey', 'widgetLines', 'widgetPlacement'],
};

let dialogs = 0;

/** Has what extensions show and ask told on a terminal as it is in RPC mode, and the closing of dialogs in both. */
export function reportUi(ui: Record<string, unknown>): void {
  const wrap = (method: string, wrapper: (call: () => unknown, args: unknown[]) => unknown) => {
    const original = ui[method] as Method;
    ui[method] = (...args: unknown[]) => wrapper(() => original.apply(ui, args), args);
  };
  const request = (method: string, names: string[], args: unknown[], id?: string) => {
    const fields = Object.fromEntries(names.map((name, index) => [name, args[index]]));
    tell({ type: 'extension_ui_request', id, method, ...fields });
  };

  for (const [method, names] of Object.entries(DIALOGS))
    wrap(method, async (open, args) => {
      const id = `dialog-${++dialogs}`;
      const answered = ON_TERMINAL ? open() : withId(id, open);
      if (ON_TERMINAL) request(method, names, args, id);
      try {
        return await answered;
      } finally {
        tell({ type: 'retake_dialog_closed', id } satisfies Report);
      }
    });
  if (!ON_TERMINAL) return;
  for (const [method, names] of Object.entries(UPDATES))
    wrap(method, (show, [first, second, options]) => {
      show();
      // A widget that is a component has no lines to tell.
      if (typeof second === 'function') return;
      request(method, names, [first, second, (options as { placement?: string } | undefined)?.placement]);
    });
}

/** An answer names its dialog, so a recorded answer fits a replay only if the id is not random. */
function withId(id: string, open: () => unknown): unknown {
  const { randomUUID } = crypto;
  const set = (to: () => string) => {
    Object.assign(crypto, { randomUUID: to });
    syncBuiltinESMExports();
  };
  set(() => id);
  try {
    return open();
  } finally {
    set(randomUUID);
  }
}
