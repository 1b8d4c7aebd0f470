import { counted } from '../base/display';
import { errorAt, placeOf, type Place, type Problem, type Range } from '../base/source';
import type { Artifacts } from '../model/artifacts';
import { eventsOfChannel, piecesIn, viewOf } from '../model/channels';
import { stepAt, type Fixture } from '../model/fixture';
import type { Hunk } from '../model/hunks';
import type { Actual, KeptEnvironment } from '../model/run';
import type { Mask } from '../model/schema';
import { divergenceIn, type Judgement } from './judge';
import { locateHunks, type LocatedHunk } from './locate';
import type { Rules } from './rules';

export type Verdict = 'passed' | 'changed' | 'unstable' | 'diverged' | 'errored' | 'skipped';

export function isFailure(verdict: Verdict | undefined): boolean {
  return verdict !== undefined && verdict !== 'passed' && verdict !== 'skipped';
}

/** A replay, with what it belongs to. It is all that a bless needs, and lives only in memory. */
export interface Evidence {
  actual: readonly Actual[];
  /** What a second replay printed instead, if the result is `unstable`. */
  second?: readonly Actual[];
  rules: Rules;
  inputsDigest: string;
  settingKey: string;
}

/** Additions to the config. */
export interface Allowance {
  /** Entries of `ignore`, by peer. */
  ignore: Record<string, string[]>;
  masks: Mask[];
}

export interface StepResult {
  /** A step that was not reached is `skipped`. */
  verdict: Verdict;
  /** Of its command. */
  range: Range;
  durationMs: number;
  /** If it is `diverged`. */
  reason?: string;
  detail?: string;
  place?: Place;
}

export interface Result {
  path: string;
  verdict: Verdict;
  /** Empty when it passed. */
  reason: string;
  /** What the reason is about, which may be in the config. */
  place?: Place;
  /** A harness's own words. */
  detail?: string;
  /** Recorded text against the replay's; if `unstable`, the first replay's against the second's. */
  hunks: LocatedHunk[];
  /** Those under which the hunks were found. */
  masks?: Mask[];
  /** If it is `changed`, the preset that would make it pass because only a time differs. */
  clockMask?: string;
  /** If it is `changed`: only today's date differs, and the fixture sets no clock. */
  wantsClock?: boolean;
  /** If it is `diverged` only in fields of requests that amend can write: its verdict after that. */
  amendsTo?: 'passed' | 'changed';
  /** Its divergence is a call that was not recorded. */
  isNewCall?: true;
  /** It is `diverged` by a call that it lacks, which amend may be able to add. */
  lacksCall?: boolean;
  /** What makes fields of requests not count that vary from run to run. Until it is added, no recording lasts. */
  varying?: Allowance;
  /** The fixture is a specification, which bless, amend and record again refuse. */
  locked?: boolean;
  durationMs: number;
  /** One for each step, of a transcript or of a fixture that has several. */
  steps?: StepResult[];
  executable?: string;
  /** What `programs` put before the fixture's own arguments, such as an interpreter's script. */
  leadingArgs?: string[];
  warnings?: Problem[];
  /** The scratch folder of a replay that failed, if that was asked for. `removeKeptFolder` removes it. */
  kept?: string;
  keptEnvironment?: KeptEnvironment;
  /** It is `skipped` only because the run was stopped. */
  cutShort?: boolean;
  evidence?: Evidence;
  /** Of a flow, if they were asked for. */
  artifacts?: Artifacts;
  /** Where they have been written. */
  artifactsFolder?: string;
}

/** Whether a screenshot differs. */
export function hasPictures(result: Result | undefined): boolean {
  return result?.hunks.some(({ pictures }) => pictures) ?? false;
}

export function judgedResult(fixture: Fixture, judgement: Judgement): Result {
  const [{ hunks }, divergence] = [judgement, divergenceIn(judgement)];
  const unusable = findUnusablePattern(fixture, hunks);
  if (unusable) return problemResult(fixture.source.path, unusable);
  const base = { path: fixture.source.path, hunks: locateHunks(fixture, hunks), durationMs: 0 };
  if (divergence) return { ...base, verdict: 'diverged', ...divergence };
  const [first] = base.hunks;
  if (!first) return { ...base, verdict: 'passed', reason: '' };
  return {
    ...base,
    verdict: 'changed',
    reason: `${describeHunks(hunks)} changed`,
    place: { path: base.path, range: first.range },
  };
}

/** A pattern that cannot be used matters only where its line was not printed as it stands. */
export function findUnusablePattern(fixture: Fixture, hunks: readonly Hunk[]): Problem | undefined {
  for (const { step, channel, line, removed } of fixture.transcript ? hunks : []) {
    const [event] = eventsOfChannel(stepAt(fixture, step), channel);
    for (const [index, message] of event?.stored?.faults ?? []) {
      const span = event && piecesIn(event)[index]?.span;
      if (span && line <= index && index < line + removed.length)
        return errorAt(placeOf(fixture.source, span), message);
    }
  }
  return undefined;
}

export function unstableResult(fixture: Fixture, hunks: readonly Hunk[], remedy: string): Result {
  // These hunks count the first replay's lines, so the fixture's lines give them a place but no context.
  const located = locateHunks(fixture, hunks).map((hunk) => ({ ...hunk, before: [], after: [] }));
  const { path } = fixture.source;
  const reason = `${describeHunks(hunks)} differed between two replays. ${remedy}`;
  return {
    path,
    verdict: 'unstable',
    reason,
    place: located[0] && { path, range: located[0].range },
    hunks: located,
    durationMs: 0,
  };
}

export function erroredResult(path: string, reason: string, place: Place | undefined): Result {
  return { path, verdict: 'errored', reason, place, hunks: [], durationMs: 0 };
}

export function problemResult(path: string, problem: Problem): Result {
  return erroredResult(path, problem.message, { path: problem.path, range: problem.range });
}

/** With no reason, the run was cancelled. */
export function skippedResult(path: string, reason?: string): Result {
  const skipped: Result = {
    path,
    verdict: 'skipped',
    reason: 'the run was cancelled',
    hunks: [],
    durationMs: 0,
  };
  return reason === undefined ? { ...skipped, cutShort: true } : { ...skipped, reason };
}

/** Such as "2 lines of stderr and run_error". */
function describeHunks(hunks: readonly Hunk[]): string {
  const [pictures, texts] = [hunks.filter((hunk) => hunk.pictures), hunks.filter((hunk) => !hunk.pictures)];
  return [describePictures(pictures), describeLines(texts)].filter(Boolean).join(' and ');
}

function describePictures(hunks: readonly Hunk[]): string {
  const pixels = hunks.reduce((sum, hunk) => sum + (hunk.pictures?.changedPixels ?? NaN), 0);
  const name = hunks.length > 1 ? counted(hunks.length, 'screenshot') : (hunks[0]?.channel ?? '');
  return pixels > 0 ? `${counted(pixels, 'pixel')} of ${name}` : name;
}

function describeLines(hunks: readonly Hunk[]): string {
  if (hunks.length === 0) return '';
  const lines = hunks.reduce((sum, hunk) => sum + Math.max(hunk.removed.length, hunk.added.length), 0);
  const channels = [...new Set(hunks.map((hunk) => hunk.channel))];
  const views = channels.flatMap((channel) => viewOf(channel) ?? []);
  const names =
    views[0] && views.length > 1
      ? [counted(views.length, views[0].kind), ...channels.filter((channel) => !viewOf(channel))]
      : channels;
  return `${counted(lines, 'line')} of ${names.join(' and ')}`;
}
