import path from 'node:path';
import { findGaps } from '../base/align';
import type { Gap } from '../base/align';
import { splitLines } from '../base/lines';
import { encodeSource } from '../base/source';
import type { Rewrite } from '../engine/write';
import { isWithin, realPathOf, relativePath, upFrom, workTreeOf } from '../os/disk';

export interface Patch {
  text: string;
  /** Where `git apply` must run, if in the current folder it would pass over a file. */
  applyIn: string | undefined;
  /** Fixtures left out, since another name for the same file asks for other text. */
  conflicts: string[];
}

const CONTEXT_LINES = 3;

/** As `git diff` would print it after the rewrites: paths start at the top of the work tree. */
export function patchOf(rewrites: readonly Rewrite[], cwd: string): Patch {
  const byFile = new Map<string, Rewrite>();
  const conflicts: string[] = [];
  for (const rewrite of rewrites) {
    // Git would patch a link itself, and refuses a path that leads through one.
    const file = realPathOf(rewrite.before.path);
    const first = byFile.get(file);
    if (!first) byFile.set(file, rewrite);
    else if (first.text !== rewrite.text) conflicts.push(rewrite.before.path);
  }
  const files = [...byFile.keys()];
  const common = upFrom(cwd).find((folder) => files.every((file) => isWithin(folder, file))) ?? cwd;
  const top = workTreeOf(common) ?? common;
  const text = Array.from(byFile, ([file, rewrite]) => filePatch(relativePath(top, file), rewrite)).join('');
  return { text, applyIn: common === cwd ? undefined : path.relative(cwd, top), conflicts };
}

function filePatch(name: string, { before, text }: Rewrite): string {
  const linesOf = (content: string) => splitLines(encodeSource({ ...before, text: content }).toString());
  const [old, fresh] = [linesOf(before.text), linesOf(text)];
  const [a, b] = [quoted(`a/${name}`), quoted(`b/${name}`)];
  const end = name.includes(' ') ? '\t' : '';
  const hunks = neighbouring(findGaps(old, fresh)).map((gaps) => hunkText(gaps, old, fresh));
  return `diff --git ${a} ${b}\n--- ${a}${end}\n+++ ${b}${end}\n${hunks.join('')}`;
}

function quoted(name: string): string {
  const octal = (byte: number) => `\\${byte.toString(8).padStart(3, '0')}`;
  const escaped = name
    .replace(/["\\]/g, '\\$&')
    .replace(/\p{Cc}/gu, (control) => Array.from(Buffer.from(control), octal).join(''));
  return escaped === name ? name : `"${escaped}"`;
}

/** Gaps whose context would touch share a hunk. */
function neighbouring(gaps: readonly Gap[]): [Gap, ...Gap[]][] {
  const runs: [Gap, ...Gap[]][] = [];
  let end = -Infinity;
  for (const gap of gaps) {
    if (gap.from - end > 2 * CONTEXT_LINES) runs.push([gap]);
    else runs.at(-1)?.push(gap);
    end = gap.from + gap.removed;
  }
  return runs;
}

function hunkText(gaps: readonly [Gap, ...Gap[]], old: readonly string[], fresh: readonly string[]): string {
  const marked = (sign: string, lines: readonly string[]) =>
    lines
      .map((line) => sign + (line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`))
      .join('');
  const start = Math.max(0, gaps[0].from - CONTEXT_LINES);
  let [body, next, growth] = ['', start, 0];
  for (const { from, removed, to, added } of gaps) {
    body += marked(' ', old.slice(next, from));
    body += marked('-', old.slice(from, from + removed)) + marked('+', fresh.slice(to, to + added));
    next = from + removed;
    growth += added - removed;
  }
  const end = Math.min(old.length, next + CONTEXT_LINES);
  const [count, shift] = [end - start, gaps[0].to - gaps[0].from];
  const header = `@@ -${start + 1},${count} +${start + shift + 1},${count + growth} @@\n`;
  return header + body + marked(' ', old.slice(next, end));
}
