import { counted } from '../../base/display';
import { errorAt, failure, startOf, type Parsed } from '../../base/source';
import type { Result } from '../../compare/result';
import type { Fixture, Step } from '../../model/fixture';
import { isFlow } from '../../model/flow';
import { printWireLog } from '../../peers/ws/wire-log';
import { printCast } from '../../player/export/cast';
import { printSummary } from '../../player/export/summary';
import { printScreen } from '../../player/export/svg';
import { playerPage } from '../../player/html';
import type { Timeline } from '../../player/model';
import { timelineOf } from '../../player/timeline';
import { hideInCommand, secretsInCommand } from '../../secrets/command';
import type { SecretValues } from '../../secrets/redactor';
import { SHORTEST_SOUGHT } from '../../secrets/spellings';
import { readPlayerAssets } from './assets';
import { encodeVideo } from './video';

/** Each with the endings of a file's name that stand for it. */
export const FORMATS = {
  html: ['.html', '.htm'],
  svg: ['.svg'],
  cast: ['.cast'],
  json: ['.json'],
  mp4: ['.mp4'],
  wire: ['.jsonl', '.wire'],
};

export type Format = keyof typeof FORMATS;

export interface ExportRequest {
  format: Format;
  /** For an SVG, the number of a key frame, from 1. Without it, the last. */
  frame?: number;
  secrets: SecretValues;
  signal: AbortSignal;
}

/** It runs nothing that the fixture names. */
export async function exportFixture(
  fixture: Fixture,
  { format, frame, secrets, signal }: ExportRequest,
): Promise<Parsed<string | Buffer>> {
  if (format === 'wire') return printWireLog(fixture, secrets);
  const refuse = (message: string) => failure(errorAt(startOf(fixture.source.path), message));
  if (isFlow(fixture) && format === 'mp4')
    return refuse(
      'a video of a flow takes a replay. Run "retake run --artifacts DIR", then add "--artifacts DIR" here.',
    );
  if (isFlow(fixture) && (format === 'svg' || format === 'cast'))
    return refuse(
      `${format} shows a terminal, and this is a flow. Export it as html, or get its pictures with "retake run --artifacts DIR".`,
    );
  const timeline = timelineToShare(fixture, secrets);
  switch (format) {
    case 'html':
      return { ok: true, value: playerPage(readPlayerAssets(), { timeline }) };
    case 'cast':
      return { ok: true, value: printCast(timeline) };
    case 'json':
      return { ok: true, value: printSummary(timeline) };
    case 'svg': {
      const { keyFrames } = timeline;
      const keyFrame = keyFrames.at(frame === undefined ? -1 : frame - 1);
      if (keyFrame || frame === undefined)
        return { ok: true, value: printScreen(timeline, keyFrame?.frame ?? 0) };
      return refuse(
        `there is no key frame ${frame}, since the fixture has ${counted(keyFrames.length, 'key frame')}. "--format json" lists them.`,
      );
    }
    case 'mp4': {
      const video = await encodeVideo(timeline, signal);
      return typeof video === 'string' ? refuse(video) : { ok: true, value: video };
    }
  }
}

/** An export travels further than its fixture, so it also hides what only the command calls a secret. */
export function timelineToShare(fixture: Fixture, secrets: SecretValues, result?: Result): Timeline {
  const [{ source }, [first, ...later]] = [fixture, fixture.steps];
  const all = new Map(secrets);
  for (const { name, value } of fixture.steps.flatMap((step) =>
    secretsInCommand({ ...step, args: wordsOf(step) }),
  ))
    if (value.length >= SHORTEST_SOUGHT) all.set(all.has(name) ? `${name}_${all.size}` : name, value);
  // An older release named a fixture after every word of its command.
  const path = [...all.values()].reduce(
    (name, value) => name.replaceAll(slugOf(value), 'hidden'),
    source.path,
  );
  const hide = (step: Step): Step => ({
    ...step,
    args: hideInCommand(step.args),
    script: step.script && hideInCommand(wordsOf(step)).join('').slice(1),
  });
  return timelineOf(
    { ...fixture, steps: [hide(first), ...later.map(hide)], source: { ...source, path } },
    all,
    result,
  );
}

/** With the space, a script that starts by setting a variable is not all taken for its value. */
function wordsOf({ args, script }: Step): string[] {
  return script === undefined ? args : [` ${script}`];
}

function slugOf(value: string): string {
  return (
    value
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.join('-') ?? value
  );
}
