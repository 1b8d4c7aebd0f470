import { launch } from '../api/index';
import { rpcControls, terminalControls } from './controls';
import { launchOptionsFor, MODEL_ORIGIN } from './launch-options';
import { Log } from './log';
import { Model } from './model';
import { RunningPi } from './running-pi';
import type { Pi, PiOptions } from './types';
import { Waits } from './waits';

/** Pi takes seconds to load, and far longer on a busy machine. */
const START_MS = 30_000;
const INSTALL =
  'Run "npm install --save-dev @mariozechner/pi-coding-agent" and start the tests with npm, or give its path as "command".';

/** Starts the real Pi with a scripted model, and settles when it is ready for a prompt. */
export async function startPi(options: PiOptions = {}): Promise<Pi> {
  const { model: reply = [], ...others } = options.replies ?? {};
  const model = new Model();
  model.set(reply);
  const session = await launch({
    ...launchOptionsFor(options),
    replies: { ...others, [MODEL_ORIGIN]: (request) => model.answer(request) },
  }).catch((error: unknown) => {
    throw reworded(error);
  });
  const onTerminal = Boolean(options.terminal);
  const log = new Log(session, onTerminal);
  const waits = new Waits(session, log);
  try {
    await untilReady(log, waits, onTerminal, Math.max(START_MS, options.timeoutMs ?? 0));
  } catch (error) {
    // The error that led here says more.
    await session.close().catch(() => undefined);
    throw error;
  }
  const controls = onTerminal ? terminalControls(session) : rpcControls(session);
  return new RunningPi({ session, log, waits, controls, model });
}

/** An extension may open a dialog as Pi starts, which the test has to get a chance to answer. */
async function untilReady(log: Log, waits: Waits, onTerminal: boolean, timeoutMs: number): Promise<void> {
  const find = () => log.started || log.dialogs.size > 0 || undefined;
  await waits.until({ call: 'startPi', what: 'Pi to start', find }, { timeoutMs });
  const [dialog] = log.dialogs.values();
  if (dialog && !log.started && !onTerminal)
    throw new Error(
      `startPi: an extension opened the dialog ${JSON.stringify(dialog.title)} before Pi had started, when its RPC mode reads no answer. Start Pi with "terminal".`,
    );
}

function reworded(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const message = error.message
    .replace(/^launch:/, 'startPi:')
    .replace(/^(startPi: program ".*?" not found\.).*/s, `$1 ${INSTALL}`);
  return new Error(message);
}
