import { findCopyDivergence } from '../compare/copy-shape';
import { explainHarnessFailure, hasNewReplayError } from '../compare/harness-errors';
import { compareReplays, judge } from '../compare/judge';
import { problemResult, judgedResult, skippedResult, unstableResult } from '../compare/result';
import type { Result } from '../compare/result';
import { CONFIG_NAME } from '../project/config';
import { settingKey } from '../project/project';
import type { Setting } from '../project/project';
import { rulesFor } from '../project/rules';
import type { Replay } from '../runners/replay';
import { recordedOutput } from '../session/channels';
import { recordedExit } from '../session/exit';
import type { Fixture } from '../session/fixture';
import { inputsDigest } from '../session/inputs';

/** The result of one replay. A `changed` one still has to be confirmed. */
export function resultOf(fixture: Fixture, replay: Replay, setting: Setting): Result {
  switch (replay.kind) {
    case 'cancelled':
      return skippedResult(fixture.source.path);
    case 'errored':
      return problemResult(fixture.source.path, replay.problem);
    case 'rejected': {
      const divergence = explainHarnessFailure(fixture, replay.message);
      return { ...judgedResult(fixture, { divergence, hunks: [] }), executable: replay.executable };
    }
    case 'ran': {
      const { executable, leadingArgs } = replay;
      return { ...judgeRun(fixture, replay, setting), executable, leadingArgs };
    }
  }
}

function judgeRun(fixture: Fixture, replay: Extract<Replay, { kind: 'ran' }>, setting: Setting): Result {
  let { actual } = replay;
  let rules = rulesFor(fixture, setting);
  let { divergence, hunks } = judge(fixture, actual, rules);
  divergence = (replay.copy && findCopyDivergence(fixture, replay.copy)) ?? divergence;

  // A Go harness has its own idea of equal text, and the verdict must agree with it both ways.
  if (!divergence && replay.plainTest?.passed && hunks.length > 0) {
    actual = { ...actual, output: recordedOutput(fixture), exit: recordedExit(fixture) };
    hunks = [];
  } else if (!divergence && replay.plainTest?.passed === false) {
    // The runner has already kept the recorded spelling of any timestamps that the harness takes as equal.
    rules = { ...rules, instants: false };
    hunks = judge(fixture, actual, rules).hunks;
    // An update mode may check less than the plain one does.
    const { message } = replay.plainTest;
    if (hunks.length === 0 || hasNewReplayError(fixture, message))
      divergence = explainHarnessFailure(fixture, message);
  }
  const evidence = { actual, rules, inputsDigest: inputsDigest(fixture), settingKey: settingKey(setting) };
  return { ...judgedResult(fixture, { divergence, hunks }), masks: rules.masks, evidence };
}

/** `changed` stands only if a second replay prints the same again. */
export function confirmChange(fixture: Fixture, first: Result, replay: Replay, setting: Setting): Result {
  const second = resultOf(fixture, replay, setting);
  if (second.verdict !== 'changed' && second.verdict !== 'passed') return second;
  if (!first.evidence || !second.evidence) throw new Error('a replay that ran has no evidence');
  const differences = compareReplays(first.evidence.actual, second.evidence.actual, first.evidence.rules);
  if (differences.length === 0) return first;
  const remedy =
    setting.runner.kind === 'go'
      ? 'Make the harness pin what varies, since "go test" knows no masks.'
      : `Add a mask for what varies, under "masks" in the fixture's metadata or in ${CONFIG_NAME}.`;
  const evidence = { ...first.evidence, second: second.evidence.actual };
  const { executable, leadingArgs } = first;
  return { ...unstableResult(fixture, differences, remedy), executable, leadingArgs, evidence };
}
