import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { REPOSITORY, type TestProject } from './project';

export const CLI = path.join(REPOSITORY, 'dist', 'cli.js');

/** Kept from the command. Extra certificates can triple the start of Node, and no test leaves loopback. */
export const UNSET = { FORCE_COLOR: undefined, NO_COLOR: undefined, NODE_EXTRA_CA_CERTS: undefined };

export interface Call {
  status: number | null;
  stdout: string;
  stderr: string;
}

export interface CallOptions {
  /** Added to this process's own. */
  env?: NodeJS.ProcessEnv;
  /** From the project's root. */
  cwd?: string;
  /** All of its stdin. With `null`, stdin stays open for the caller to write to. */
  input?: string | Uint8Array | null;
}

export interface JsonResult {
  fixture: string;
  verdict: string;
  reason: string;
  diff: string;
  durationMs: number;
  steps?: { line: number; verdict: string; reason?: string; durationMs: number }[];
  blessed: boolean;
  refusal?: string;
  location?: { file: string; line: number };
  executable?: string;
  leadingArgs?: string[];
  kept?: string;
  artifacts?: string;
}

export interface JsonReport {
  status: number | null;
  results: JsonResult[];
  groups: { id: string; removed: string; added: string; fixtures: string[] }[];
  problems: { file: string; line: number; column: number; severity: string; message: string }[];
}

/** Starts the built command. */
export function startRetake(
  project: TestProject,
  args: string[],
  options: CallOptions = {},
): { child: ChildProcessWithoutNullStreams; done: Promise<Call> } {
  const env = { ...process.env, ...UNSET, ...options.env };
  const child = spawn(process.execPath, [CLI, ...args], { cwd: project.path(options.cwd ?? '.'), env });
  // The command need not read all of it.
  child.stdin.on('error', () => undefined);
  if (options.input !== null) child.stdin.end(options.input);
  const done = Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]).then(
    ([stdout, stderr]) => ({
      status: child.exitCode,
      stdout,
      stderr,
    }),
  );
  return { child, done };
}

export function retake(project: TestProject, args: string[], options?: CallOptions): Promise<Call> {
  return startRetake(project, args, options).done;
}

export async function retakeJson(
  project: TestProject,
  args: string[],
  options?: CallOptions,
): Promise<JsonReport> {
  const { status, stdout } = await retake(project, [...args, '--json'], options);
  return { status, ...(JSON.parse(stdout) as Omit<JsonReport, 'status'>) };
}

export function verdicts({ results }: JsonReport): Record<string, string> {
  return Object.fromEntries(results.map((result) => [result.fixture, result.verdict]));
}

export function resultFor({ results }: JsonReport, fixture: string): JsonResult {
  const result = results.find((candidate) => candidate.fixture === fixture);
  if (!result) throw new Error(`the report has no result for ${fixture}`);
  return result;
}

/** For each fixture, its verdict and those of its steps, as in "diverged: passed diverged passed". */
export function stepVerdicts({ results }: JsonReport): Record<string, string> {
  return Object.fromEntries(
    results.map(({ fixture, verdict, steps = [] }) => [
      fixture,
      [`${verdict}:`, ...steps.map((step) => step.verdict)].join(' '),
    ]),
  );
}
