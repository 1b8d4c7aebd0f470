import type { Controls, Delivery, IsResponse } from './controls';
import type { Log } from './log';
import { CALL_START, type BridgeCall } from './reports';
import type { PiEvent, WaitOptions } from './types';
import type { Waits } from './waits';

/** Gives Pi input, and waits for what it makes of that. `call` is always the method that the test called. */
export class Sender {
  constructor(
    private readonly log: Log,
    private readonly controls: Controls,
    private readonly waits: Waits,
  ) {}

  /** On a terminal Pi would take a prompt for steering, so this is not left to Pi. */
  refuseWhileRunning(call: string): void {
    if (this.log.running)
      throw new Error(
        `${call}: Pi is still working. Await idle() or abort() first, or use steer() or followUp().`,
      );
  }

  /** `isLong` has it wait for all that the message starts. */
  async say(call: string, delivery: Delivery, message: string, isLong: boolean, options?: WaitOptions) {
    const { log, controls, waits } = this;
    if (typeof message !== 'string' || message.trim() === '')
      throw new Error(`${call}: give it a string that is not empty.`);
    if (delivery !== 'prompt' && !log.busy)
      throw new Error(`${call}: Pi is idle. Call prompt() first, and hold the model's answer back.`);
    const [dialog] = log.dialogs.values();
    if (dialog && controls.dialogsHaveFocus)
      throw new Error(
        `${call}: the dialog ${JSON.stringify(dialog.title)} would get the keys. Answer it first.`,
      );
    await this.exchange(call, () => controls.say(delivery, message), options);
    if (isLong) await this.idle(call, options);
    else waits.throwErrors(call);
  }

  async send(command: PiEvent, options?: WaitOptions): Promise<unknown> {
    if (typeof (command as Partial<PiEvent> | undefined)?.type !== 'string')
      throw new Error('send: give it a command, such as { type: "get_state" }.');
    const data = await this.exchange('send', () => this.controls.send(command), options);
    this.waits.throwErrors('send');
    return data;
  }

  async callBridge(call: BridgeCall): Promise<unknown> {
    const { results, running } = this.log;
    const before = results.length;
    await this.say(call.call, 'prompt', CALL_START + JSON.stringify(call), call.call !== 'emit' && !running);
    return results[before];
  }

  async idle(call: string, options?: WaitOptions): Promise<void> {
    const find = () => !this.log.busy || undefined;
    await this.waits.until({ call, what: 'Pi to be idle', find, outlastsErrors: true }, options);
    this.waits.throwErrors(call);
  }

  private async exchange(call: string, give: () => Promise<IsResponse>, options?: WaitOptions) {
    const { responses } = this.log;
    const before = responses.length;
    const isResponse = await give();
    const find = () => responses.slice(before).find(isResponse);
    const response = await this.waits.until(
      { call, what: 'its response', find, outlastsErrors: true },
      options,
    );
    if (!response.success) throw new Error(`${call}: Pi refused: ${response.error ?? 'it gave no reason.'}`);
    return response.data;
  }
}
