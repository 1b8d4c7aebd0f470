import { text, toolCall, type Reply, type Request, type Session } from '../api/index';
import type { Controls } from './controls';
import { dialogFor } from './dialog';
import type { Log, Mark } from './log';
import { describeMatcher, testFor } from './matchers';
import type { Model } from './model';
import { Sender } from './sender';
import { resultOfTool } from './tool-result';
import type * as Public from './types';
import type { Happenings, Matcher, PiEvent, WaitOptions } from './types';
import type { Waits } from './waits';

export interface Parts {
  session: Session;
  log: Log;
  waits: Waits;
  controls: Controls;
  model: Model;
}

type Item<List extends keyof Happenings> = Happenings[List][number];

const ITEMS_SHOWN = 3;

export class RunningPi implements Public.Pi {
  readonly session: Session;
  readonly #parts: Parts;
  readonly #log: Log;
  readonly #sender: Sender;
  /** Where the next wait on each list starts to look. */
  #read: Mark = { events: 0, notifications: 0, statuses: 0, widgets: 0, requests: 0 };

  constructor(parts: Parts) {
    [this.#parts, this.#log, this.session] = [parts, parts.log, parts.session];
    this.#sender = new Sender(parts.log, parts.controls, parts.waits);
  }

  get events() {
    return [...this.#log.events];
  }

  get notifications() {
    return [...this.#log.notifications];
  }

  get statuses() {
    return [...this.#log.statuses];
  }

  get widgets() {
    return [...this.#log.widgets];
  }

  get requests() {
    return this.#log.requests;
  }

  get commands() {
    return this.#log.commands;
  }

  async run(message: string, options?: WaitOptions): Promise<Happenings> {
    this.#sender.refuseWhileRunning('run');
    return await this.#begin('run', message, true, options);
  }

  async prompt(message: string, options?: WaitOptions): Promise<void> {
    this.#sender.refuseWhileRunning('prompt');
    await this.#begin('prompt', message, false, options);
  }

  steer(message: string, options?: WaitOptions): Promise<void> {
    return this.#sender.say('steer', 'steer', message, false, options);
  }

  followUp(message: string, options?: WaitOptions): Promise<void> {
    return this.#sender.say('followUp', 'follow_up', message, false, options);
  }

  async abort(options?: WaitOptions): Promise<void> {
    if (this.#log.busy) await this.#parts.controls.abort();
    await this.#sender.idle('abort', options);
  }

  idle(options?: WaitOptions): Promise<void> {
    return this.#sender.idle('idle', options);
  }

  async command(line: string, options?: WaitOptions): Promise<Happenings> {
    const { running, dialogs } = this.#log;
    // Beside other work, Pi would not be idle when the command is done.
    return await this.#begin(
      'command',
      `/${this.#known('command', line)}`,
      !running && dialogs.size === 0,
      options,
    );
  }

  async tool(name: string, input: Record<string, unknown> = {}, options?: WaitOptions) {
    const { model } = this.#parts;
    this.#sender.refuseWhileRunning('tool');
    model.own = [toolCall(name, input), text('Done.')];
    const happened = await this.#begin('tool', `Call ${name}.`, true, options).finally(
      () => (model.own = []),
    );
    return { ...happened, ...resultOfTool(name, happened.events) };
  }

  async completions(name: string, prefix = '') {
    const command = this.#known('completions', name);
    const items = await this.#sender.callBridge({ call: 'completions', command, prefix });
    return (items ?? []) as { value: string; label: string }[];
  }

  async emit(channel: string, data?: unknown): Promise<void> {
    await this.#sender.callBridge({ call: 'emit', channel, data });
  }

  send(command: PiEvent, options?: WaitOptions): Promise<unknown> {
    return this.#sender.send(command, options);
  }

  setReply(peer: string, reply: Reply): void {
    if (peer === 'model') this.#parts.model.set(reply);
    else this.session.setReply(peer, reply);
  }

  async waitForEvent(matcher: Matcher<PiEvent>, options?: WaitOptions) {
    const ofType = typeof matcher === 'string' ? ({ type }: PiEvent) => type === matcher : undefined;
    return await this.#next('waitForEvent', 'events', 'an event', matcher, options, ofType);
  }

  async waitForNotification(matcher?: Matcher<Public.Notification>, options?: WaitOptions) {
    return await this.#next('waitForNotification', 'notifications', 'a notification', matcher, options);
  }

  async waitForStatus(matcher?: Matcher<Public.Status>, options?: WaitOptions) {
    return await this.#next('waitForStatus', 'statuses', 'a status', matcher, options);
  }

  async waitForWidget(matcher?: Matcher<Public.Widget>, options?: WaitOptions) {
    return await this.#next('waitForWidget', 'widgets', 'a widget', matcher, options);
  }

  async waitForRequest(matcher?: Matcher<Request>, options?: WaitOptions) {
    return await this.#next('waitForRequest', 'requests', 'a request', matcher, options);
  }

  async waitForDialog(matcher?: Matcher<Public.Question>, options?: WaitOptions): Promise<Public.Dialog> {
    const { log, controls, waits } = this.#parts;
    const [call, fits] = ['waitForDialog', testFor('waitForDialog', matcher)];
    const find = () => [...log.dialogs].find(([, question]) => fits(question));
    const [id, question] = await waits.until(
      { call, what: describeMatcher('a dialog', matcher), find },
      options,
    );
    return dialogFor(id, question, log, controls, waits);
  }

  async exit(options?: WaitOptions) {
    const { controls, waits } = this.#parts;
    waits.throwErrors('exit');
    try {
      await this.#sender.idle('exit', options);
      await controls.quit();
    } catch (error) {
      // It may have ended already.
      await this.session.exit({ timeoutMs: 1 }).catch(() => Promise.reject(error as Error));
    }
    const exit = await this.session.exit(options);
    await waits.throwCrash('exit');
    waits.throwErrors('exit');
    return exit;
  }

  async save(file: string): Promise<string> {
    await this.exit();
    return await this.session.save(file);
  }

  async close(): Promise<void> {
    await this.session.close();
    await this.#parts.waits.throwCrash('close');
    this.#parts.waits.throwErrors('close');
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }

  async #begin(call: string, message: string, isLong: boolean, options?: WaitOptions): Promise<Happenings> {
    const mark = this.#log.mark();
    this.#read = { ...mark };
    await this.#sender.say(call, 'prompt', message, isLong, options);
    return this.#log.since(mark);
  }

  /** Pi would send the model a command that it does not have. Returns the line without a slash. */
  #known(call: string, given: string): string {
    const line = given.replace(/^\//, '');
    const [name = ''] = line.split(' ');
    const { commands } = this.#log;
    if (commands.includes(name)) return line;
    throw new Error(
      `${call}: no extension has the command /${name}. ${commands.length > 0 ? `There are /${commands.join(', /')}.` : 'Check "extensions".'}`,
    );
  }

  async #next<List extends keyof Happenings>(
    call: string,
    list: List,
    noun: string,
    matcher: Matcher<Item<List>> | undefined,
    options: WaitOptions | undefined,
    fits = testFor(call, matcher),
  ): Promise<Item<List>> {
    const unread = (): readonly Item<List>[] => this.#log[list].slice(this.#read[list]);
    const find = () => {
      const items = unread();
      const index = items.findIndex(fits);
      this.#read[list] += index + 1;
      return items[index];
    };
    const hint = () => {
      const shown = list === 'events' || list === 'requests' ? [] : unread().slice(-ITEMS_SHOWN);
      return shown.map((item) => `This did not match: ${JSON.stringify(item)}`).join('\n');
    };
    return await this.#parts.waits.until({ call, what: describeMatcher(noun, matcher), find, hint }, options);
  }
}
