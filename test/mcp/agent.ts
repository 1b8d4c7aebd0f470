import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { CLI, UNSET } from '../support/cli';
import { hasEnded, until } from '../support/processes';
import { TestProject } from '../support/project';

export interface Answer {
  text: string;
  pictures: Buffer[];
}

/** The SDK's client, on the built command. */
export class Agent {
  private static readonly open = new Set<Agent>();
  readonly client = new Client({ name: 'test', version: '1' });
  /** All that the server has said, on either stream. */
  heard = '';
  private readonly temp = TestProject.create();
  private readonly transport: StdioClientTransport;
  /** Such as a line on stdout that is no message. */
  private readonly errors: Error[] = [];

  private constructor(project: TestProject, variables: Record<string, string>) {
    const all = Object.entries({ ...process.env, ...UNSET, TMPDIR: this.temp.root, ...variables });
    this.transport = new StdioClientTransport({
      command: process.execPath,
      args: [CLI, 'mcp', project.root],
      env: Object.fromEntries(all.filter((entry): entry is [string, string] => entry[1] !== undefined)),
      stderr: 'pipe',
    });
    this.transport.stderr?.on('data', (chunk: Buffer) => (this.heard += chunk.toString()));
    this.client.onerror = (error) => this.errors.push(error);
  }

  static async start(project: TestProject, variables: Record<string, string> = {}): Promise<Agent> {
    const agent = new Agent(project, variables);
    Agent.open.add(agent);
    await agent.client.connect(agent.transport);
    return agent;
  }

  static async closeAll(): Promise<void> {
    await Promise.all(Array.from(Agent.open, (agent) => agent.close()));
  }

  get pid(): number {
    return this.transport.pid ?? assert.fail('the server has gone');
  }

  async call(name: string, input: object = {}, signal?: AbortSignal): Promise<Answer> {
    const { isError, ...answer } = await this.ask(name, input, signal);
    assert.ok(!isError, `${name} failed: ${answer.text}`);
    return answer;
  }

  /** The text of a call that has to be a tool error. */
  async refusal(name: string, input: object = {}): Promise<string> {
    const { isError, text } = await this.ask(name, input);
    assert.ok(isError, `${name} did not fail: ${text}`);
    return text;
  }

  /** Starts a recording, and gives its number. */
  async record(input: object): Promise<Answer & { recording: number }> {
    const answer = await this.call('start_recording', input);
    return { ...answer, recording: Number(/^Recording (\d+)/.exec(answer.text)?.[1]) };
  }

  act(recording: number, ...actions: object[]): Promise<Answer> {
    return this.call('act', { recording, actions });
  }

  /** All that the server has started, and that still runs. */
  processes(): number[] {
    const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8' }).trim().split('\n');
    const pairs = rows.map((row) => row.trim().split(/\s+/).map(Number));
    const under = (parent: number): number[] =>
      pairs.flatMap(([pid = 0, ppid]) => (ppid === parent ? [pid, ...under(pid)] : []));
    return under(this.pid);
  }

  async expectNothingLeft(processes: readonly number[]): Promise<void> {
    await until(() => readdirSync(this.temp.root).length === 0);
    for (const pid of processes) await until(() => hasEnded(pid));
  }

  async close(): Promise<void> {
    Agent.open.delete(this);
    await this.client.close();
    assert.deepEqual(this.errors, []);
  }

  private async ask(
    name: string,
    input: object,
    signal?: AbortSignal,
  ): Promise<Answer & { isError?: boolean }> {
    const request = { name, arguments: { ...input } };
    const { content, isError } = (await this.client.callTool(request, undefined, {
      signal,
      // The test's own limit comes first.
      timeout: 600_000,
    })) as CallToolResult;
    const text = content.flatMap((part) => (part.type === 'text' ? part.text : [])).join('\n');
    const pictures = content.flatMap((part) =>
      part.type === 'image' ? [Buffer.from(part.data, 'base64')] : [],
    );
    this.heard += text;
    return { text, pictures, isError };
  }
}

export function changeIdsIn({ text }: Answer): string[] {
  return text.match(/(?<=^Change )\w+/gm) ?? [];
}
