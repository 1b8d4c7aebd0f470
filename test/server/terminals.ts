import type { Requests, TerminalEvent } from '../../src/server/protocol';
import { until } from '../support/processes';
import type { TestProject } from '../support/project';
import type { Client } from './client';

let lastId = 100;

/** One of the editor's recording terminals, and its user. */
export class Terminal {
  readonly id = ++lastId;
  private seen: number;
  private readonly start: number;

  constructor(
    private readonly client: Client,
    private readonly project: TestProject,
  ) {
    this.seen = client.events.length;
    this.start = client.terminal.length;
  }

  get text(): string {
    return this.client.terminal.slice(this.start);
  }

  record(commandLine: string, name: string, more: Partial<Requests['retake/record']['params']> = {}) {
    const { id: terminalId, project } = this;
    const params = { terminalId, commandLine, cwd: project.root, target: project.path(name), ...more };
    return this.client.ask('retake/record', params);
  }

  async recordAgain(names: string[], edit = (shown: string) => shown) {
    const paths = names.map((name) => this.project.path(name));
    const plan = await this.client.ask('retake/planAgain', { paths });
    const commands = plan.commands.map((command) => ({ ...command, edited: edit(command.shown) }));
    return this.client.ask('retake/recordAgain', { terminalId: this.id, commands });
  }

  /** Waits for the next event of this kind. */
  async next<Kind extends TerminalEvent['kind']>(
    kind: Kind,
  ): Promise<Extract<TerminalEvent, { kind: Kind }>> {
    const find = () =>
      this.client.events.findIndex((each, index) => index >= this.seen && each.kind === kind);
    await until(() => find() !== -1);
    this.seen = find() + 1;
    return this.client.events[this.seen - 1] as Extract<TerminalEvent, { kind: Kind }>;
  }

  async answer(question: string, keys: string): Promise<void> {
    await until(() => this.text.includes(question));
    await this.client.tell('retake/keys', { terminalId: this.id, keys });
  }

  /** Returns the question. */
  async giveSecret(value: string): Promise<string> {
    const { question } = await this.next('secret');
    await this.client.tell('retake/secret', { terminalId: this.id, value });
    return question;
  }
}
