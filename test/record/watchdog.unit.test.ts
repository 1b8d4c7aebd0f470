import assert from 'node:assert/strict';
import type { Activity } from '../../src/os/activity';
import { promptIn } from '../../src/record/prompts';
import type { RecordingMode } from '../../src/record/user-link';
import { Watchdog } from '../../src/record/watchdog';

const WAITING: Activity = { kind: 'input', who: '"sh"', connected: false };
const BUSY: Activity = { kind: 'busy', who: '"cc"' };
const UNKNOWN: Activity = { kind: 'unknown' };

const UNATTENDED = { again: false, answers: true, attended: false };
const WATCHED = { ...UNATTENDED, attended: true };
const TYPING = { ...WATCHED, answers: false };

interface Phase {
  /** Printed as the phase begins. */
  prints?: string;
  is: Activity;
  untilMs: number;
  everyMs?: number;
  wantsAnswers?: boolean;
}

/** What the watchdog does and when, with a stall after 10 s and a timeout after 30 s. */
function watch(recordingMode: RecordingMode, ...phases: Phase[]): string[] {
  const watchdog = new Watchdog(recordingMode, { stallMs: 10_000, timeoutMs: 30_000 });
  const log: string[] = [];
  let [elapsedMs, lastMs, output] = [0, 0, ''];
  for (const { prints, is: activity, untilMs, everyMs = 100, wantsAnswers = true } of phases) {
    if (prints !== undefined) [lastMs, output] = [elapsedMs, prints];
    while (elapsedMs < untilMs) {
      elapsedMs += everyMs;
      const quietMs = elapsedMs - lastMs;
      const step = watchdog.look({ elapsedMs, quietMs, activity, prompt: promptIn(output), wantsAnswers });
      if (step) log.push([elapsedMs, step.kind, step.notice?.kind].join(' ').trim());
      if (step?.kind === 'give-up') return log;
      if (step?.kind !== 'answer') continue;
      [lastMs, output] = [elapsedMs, ''];
      break;
    }
  }
  return log;
}

describe('the watchdog', () => {
  const check = (title: string, recordingMode: RecordingMode, phases: Phase[], expected: string[]) =>
    it(title, () => assert.deepEqual(watch(recordingMode, ...phases), expected));
  const asks = (prints: string, is: Activity, untilMs = 100_000): Phase => ({ prints, is, untilMs });

  check('answers a safe prompt soon', UNATTENDED, [asks('Go? [Y/n] ', WAITING)], ['400 answer AUTO']);
  check('gives up on another', UNATTENDED, [asks('Name: ', WAITING)], ['400 give-up PROMPT']);
  check('tells a person once, and waits for them', WATCHED, [asks('Name: ', WAITING)], ['400 tell PROMPT']);
  check('answers nothing for one who types', TYPING, [asks('Go? [Y/n] ', WAITING)], ['10100 tell PROMPT']);
  check('waits longer with no question', UNATTENDED, [asks('', WAITING)], ['1600 give-up PROMPT']);
  for (const side of ['connected', 'timed']) {
    check(
      `waits until a stall for a reader that is ${side}`,
      UNATTENDED,
      [asks('Working\n', { ...WAITING, [side]: true })],
      ['10100 give-up PROMPT'],
    );
  }
  check(
    'takes a busy program for stalled, whatever it printed',
    UNATTENDED,
    [asks('Go? [Y/n] ', BUSY)],
    ['10000 tell STALL', '20000 tell STALL', '30000 give-up'],
  );
  check(
    'leaves the timeout to one who types',
    TYPING,
    [asks('', BUSY, 50_000)],
    ['10000 tell STALL', '20000 tell STALL', '40000 tell STALL'],
  );
  check(
    'counts a stall from the last output',
    UNATTENDED,
    [asks('a', BUSY, 9000), asks('b', BUSY, 19_000)],
    ['19000 tell STALL'],
  );
  const printing = (untilMs: number) =>
    Array.from({ length: untilMs / 5000 }, (_, index) => asks('.', BUSY, (index + 1) * 5000));
  check(
    'counts the timeout from the last output',
    UNATTENDED,
    [...printing(100_000), { is: BUSY, untilMs: 200_000 }],
    ['105000 tell STALL', '115000 tell STALL', '125000 give-up'],
  );
  check('ends what would print for ever', UNATTENDED, printing(700_000), ['600000 give-up']);
  check(
    'answers nothing while recorded input is left',
    UNATTENDED,
    [{ ...asks('Go? [Y/n] ', WAITING, 10_000), wantsAnswers: false }],
    ['10000 tell STALL'],
  );
  check(
    'goes on watching a program that stops waiting',
    WATCHED,
    [asks('Name: ', WAITING, 60_000), { is: BUSY, untilMs: 200_000 }],
    ['400 tell PROMPT', '70000 tell STALL', '80000 tell STALL', '90000 give-up'],
  );

  describe('on a loaded machine', () => {
    check(
      'does not act on one look',
      UNATTENDED,
      [{ ...asks('Go? [Y/n] ', WAITING, 2000), everyMs: 2000 }, asks('Wipe? [y/N] ', WAITING)],
      ['2400 give-up PROMPT'],
    );
    check(
      'notices a new question between two late looks',
      WATCHED,
      [asks('Name: ', WAITING, 400), { ...asks('Age: ', WAITING, 9000), everyMs: 2000 }],
      ['400 tell PROMPT', '4400 tell PROMPT'],
    );
    check(
      'tells of one stall once',
      TYPING,
      [
        { ...asks('', BUSY, 45_000), everyMs: 45_000 },
        { is: BUSY, untilMs: 50_000 },
      ],
      ['45000 tell STALL'],
    );
  });

  describe('where the system does not show what a program does', () => {
    check('answers after a quiet time', UNATTENDED, [asks('Go? [Y/n] ', UNKNOWN)], ['1600 answer AUTO']);
    check('gives up only at a stall', UNATTENDED, [asks('Name: ', UNKNOWN)], ['10100 give-up PROMPT']);
    check('lets a short compile be', UNATTENDED, [asks('Compiling: ', UNKNOWN, 9000)], []);
    check(
      'takes a long one for a stall',
      UNATTENDED,
      [asks('Compiling:\n', UNKNOWN, 15_000)],
      ['10000 tell STALL'],
    );
  });
});
