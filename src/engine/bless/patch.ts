import path from 'node:path';
import { formatPatch, type StructuredPatchHunk } from 'diff';
import { findGaps, type Gap } from '../../base/align';
import { decodeBytes } from '../../base/bytes';
import { splitLines } from '../../base/lines';
import { encodeSource } from '../../base/source';
import type { Result } from '../../compare/result';
import { isScreenshotFile } from '../../model/screenshots';
import { isWithin, realPathOf, relativePath, upFrom, workTreeOf } from '../../os/disk';
import { pathFrom } from '../targets';
import type { OtherChange, Rewrite } from '../write';
import { binaryPatch } from './binary-patch';
import type { Blessings } from './blessings';

export interface Patch {
  text: string;
  /** Where `git apply` must run, if in the current folder it would pass over a file. */
  applyIn: string | undefined;
}

const CONTEXT_LINES = 3;

/**
 * As `git diff` would print it after the rewrites: paths start at the top of the work tree. It refuses, as a real
 * bless would, a fixture whose file another fixture has rewritten.
 */
export function patchOf(results: readonly Result[], { outcomes }: Blessings, cwd: string): Patch {
  const byFile = new Map<string, OtherChange>();
  for (const { path: fixture } of results) {
    const outcome = outcomes.get(fixture);
    if (outcome?.kind !== 'blessed') continue;
    // Git would patch a link itself, and refuses a path that leads through one.
    const changes = changesIn(outcome.rewrite).map((change) => ({
      ...change,
      path: realPathOf(change.path),
    }));
    if (changes.some(({ path: file, after }) => (byFile.get(file)?.after ?? after) !== after)) {
      const reason = `${pathFrom(cwd, fixture)} is the same file as another fixture, which printed other text.`;
      outcomes.set(fixture, { kind: 'refused', reason });
    } else for (const change of changes) byFile.set(change.path, change);
  }
  const files = [...byFile.keys()];
  const common = upFrom(cwd).find((folder) => files.every((file) => isWithin(folder, file))) ?? cwd;
  const top = workTreeOf(common) ?? common;
  const text = Array.from(byFile, ([file, change]) =>
    (isScreenshotFile(file) ? binaryPatch : filePatch)(relativePath(top, file), change),
  ).join('');
  return { text, applyIn: common === cwd ? undefined : path.relative(cwd, top) };
}

/** The fixture and its companions, of which a bless removes none, and makes only a picture that was missing. */
function changesIn({ before, text, others = [] }: Rewrite): OtherChange[] {
  const stored = (content: string) => decodeBytes(encodeSource({ ...before, text: content }));
  const own = { path: before.path, before: stored(before.text), after: stored(text) };
  return text === before.text ? [...others] : [own, ...others];
}

function filePatch(name: string, { before = '', after = '' }: OtherChange): string {
  const [old, fresh] = [splitLines(before), splitLines(after)];
  // The library's own `structuredPatch` has no budget, and takes quadratic time where many lines change.
  const hunks = neighbouring(findGaps(old, fresh)).map((gaps) => hunkOf(gaps, old, fresh));
  const names = { oldFileName: `a/${name}`, newFileName: `b/${name}` };
  return formatPatch({ ...names, oldHeader: undefined, newHeader: undefined, isGit: true, hunks });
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

function hunkOf(gaps: readonly [Gap, ...Gap[]], old: string[], fresh: string[]): StructuredPatchHunk {
  const marked = (sign: string, lines: string[]) =>
    lines.flatMap((line) =>
      line.endsWith('\n') ? sign + line.slice(0, -1) : [sign + line, '\\ No newline at end of file'],
    );
  const start = Math.max(0, gaps[0].from - CONTEXT_LINES);
  const parts: string[][] = [];
  let [next, growth] = [start, 0];
  for (const { from, removed, to, added } of gaps) {
    parts.push(marked(' ', old.slice(next, from)));
    next = from + removed;
    parts.push(marked('-', old.slice(from, next)), marked('+', fresh.slice(to, to + added)));
    growth += added - removed;
  }
  const end = Math.min(old.length, next + CONTEXT_LINES);
  const lines = [...parts.flat(), ...marked(' ', old.slice(next, end))];
  const [oldLines, newStart] = [end - start, start + gaps[0].to - gaps[0].from + 1];
  return { oldStart: start + 1, oldLines, newStart, newLines: oldLines + growth, lines };
}
