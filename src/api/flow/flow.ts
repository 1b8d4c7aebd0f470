import { visible } from '../../base/display';
import { MAX_TIMEOUT_MS } from '../../base/limits';
import type { Action, Face } from '../../model/action-schema';
import type { Fixture } from '../../model/fixture';
import { faceOf } from '../../model/flow';
import { Lifetime } from '../session/lifetime';
import { readSaveCall } from '../session/options';
import { startRecording, type Launched } from '../session/start';
import type { SaveOptions } from '../session/types';
import { readAction, readFlowOptions } from './options';
import type { Flow, FlowAction, FlowOptions, FlowView } from './types';

export async function startFlow(given: FlowOptions): Promise<Flow> {
  const options = readFlowOptions(given);
  return new LiveFlow(await startRecording('launchFlow', options), faceOf(options) ?? 'browser');
}

class LiveFlow implements Flow {
  readonly #launched: Launched;
  readonly #face: Face;
  readonly #lifetime: Lifetime;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(launched: Launched, face: Face) {
    this.#launched = launched;
    this.#face = face;
    this.#lifetime = new Lifetime(launched);
  }

  async act(given: FlowAction): Promise<FlowView> {
    const action = readAction(given, this.#face, this.#launched.secrets);
    return await this.#inTurn(() => this.#ask('act', action));
  }

  look(): Promise<FlowView> {
    return this.#inTurn(() => this.#ask('look'));
  }

  async save(file: string, given?: SaveOptions): Promise<string> {
    const { allowEmpty = false, onWarning } = readSaveCall(file, given);
    return await this.#inTurn(async () =>
      this.#launched.save(await this.#end(), file, { allowEmpty, onWarning }),
    );
  }

  close(): Promise<void> {
    return this.#lifetime.close();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #ask(call: string, action?: Action): Promise<FlowView> {
    const { program } = this.#launched;
    program.throwIfFailed();
    const why = program.describeEnd();
    if (why !== undefined) throw program.error(`${call}: it is too late, since ${why}`);
    program.send({ kind: 'action', action });
    const { page, png, failure } = await this.#until(call, 'what it shows', () => program.acted.shift());
    if (failure !== undefined) throw new Error(visible(`${call}: ${program.hide(describeFailure(failure))}`));
    return { ...(page !== undefined && { page: visible(page) }), ...(png && { screenshot: png }) };
  }

  #end(): Promise<Fixture> {
    const { program } = this.#launched;
    if (program.end === undefined) program.send({ kind: 'end' });
    return this.#until('save', 'the end of the flow', () => program.run);
  }

  /** The driver has a limit for each thing that it waits for. */
  #until<T>(call: string, what: string, find: () => T | undefined): Promise<T> {
    return this.#launched.program.until({ call, what, find, timeoutMs: MAX_TIMEOUT_MS });
  }

  #inTurn<T>(call: () => Promise<T>): Promise<T> {
    const done = this.#lastCall.then(call).finally(() => this.#lifetime.extend());
    this.#lastCall = done.catch(() => undefined);
    return done;
  }
}

/** The driver's first line is its reason, and the rest is detail. */
function describeFailure(failure: string): string {
  const [reason = '', ...detail] = failure.split('\n');
  return [`the action failed, and was not recorded: ${reason.replace(/\.$/, '')}.`, ...detail].join('\n');
}
