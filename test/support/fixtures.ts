import { splitLines } from '../../src/base/lines';

export interface EventJson {
  time_ms: number;
  kind: string;
  data: unknown;
}

export function event(kind: string, data: unknown, timeMs = 1): EventJson {
  return { time_ms: timeMs, kind, data };
}

export const stdout = (text: string) => event('stdout', { lines: splitLines(text) });
export const stderr = (text: string) => event('stderr', { lines: splitLines(text) });
export const stdin = (text: string) => event('stdin', { text });
export const exit = (data: { code?: number; signal?: string; run_error?: string }) => event('exit', data);

/** A fixture in the usual layout: two spaces, one line of output to a line. */
export function fixtureText(metadata: Record<string, unknown>, ...events: EventJson[]): string {
  return `${JSON.stringify({ metadata, events }, undefined, 2)}\n`;
}

/** A fixture of a shell script. */
export function shell(script: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['sh', '-c', script] }, ...events);
}

/** A fixture of a shell script, with more metadata. */
export function shellWith(metadata: Record<string, unknown>, script: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['sh', '-c', script], ...metadata }, ...events);
}

/** A fixture of a script for Node, which every platform has. */
export function nodeWith(metadata: Record<string, unknown>, script: string, ...events: EventJson[]): string {
  return fixtureText({ args: ['node', '-e', script], ...metadata }, ...events);
}

export const node = (script: string, ...events: EventJson[]) => nodeWith({}, script, ...events);

/** Starts a further step, which is a shell script. */
export const run = (script: string, more: object = {}) =>
  event('run', { args: ['sh', '-c', script], ...more });

/** A fixture in format 2 whose first step is a shell script. */
export function story(script: string, ...events: EventJson[]): string {
  return shellWith({ format: 2 }, script, ...events);
}

/** The lines of a session at a shell, such as "$ echo a" and "a", as a cram file. */
export function cramFile(...lines: string[]): string {
  return lines.map((line) => `  ${line}\n`).join('');
}

/** The same in Markdown. */
export function markdownFile(...lines: string[]): string {
  return ['```console', ...lines, '```\n'].join('\n');
}
