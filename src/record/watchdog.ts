import { describeActivity, describeTimeout, type Activity } from '../os/activity';
import { looksLikeQuestion, safeAnswer, type Prompt } from './prompts';
import type { Notice, RecordingMode } from './user-link';

/** How a recording stands at one look. */
export interface Look {
  /** Since the start. */
  elapsedMs: number;
  /** Since the last output or input. */
  quietMs: number;
  activity: Activity;
  prompt: Prompt;
  /** Whether the program can still be given input, and none of the recorded input is left. */
  wantsAnswers: boolean;
}

export type WatchdogAction =
  | { kind: 'answer'; text: string; notice: Notice }
  | { kind: 'tell'; notice: Notice }
  /** `why` completes a sentence about the program. */
  | { kind: 'give-up'; why: string; notice?: Notice };

export interface Limits {
  stallMs: number;
  timeoutMs: number;
}

/** How long a program must have waited before it counts as asking: after a question, and after nothing of the kind. */
const ASKED_MS = 250;
const SILENT_MS = 1500;
const ROUNDING_MS = 0.001;

/** `timeoutMs` bounds a recording's silence. This bounds the whole, since a spinner makes progress for ever. */
export function longestRecordingMs(timeoutMs: number): number {
  return Math.max(10 * timeoutMs, 600_000);
}

/** Decides, look by look, what a recording's silence means. It does nothing itself. */
export class Watchdog {
  private previous = { elapsedMs: 0, quietMs: 0 };
  /** When it was first seen waiting. One look is never enough, since its next question may be on the way. */
  private waitingSinceMs: number | undefined;
  private lastWaitedMs = 0;
  private prompted = false;
  private stalls = 0;
  /** Time that counts towards a limit, which a person's thinking does not: in all, and since the last progress. */
  private clockMs = 0;
  private silentMs = 0;
  private doing = '';

  constructor(
    private readonly recordingMode: RecordingMode,
    private readonly limits: Limits,
  ) {}

  look(look: Look): WatchdogAction | undefined {
    const { answers, attended, fromCode } = this.recordingMode;
    const { activity, prompt, elapsedMs, quietMs } = look;
    if (fromCode) return this.report(activity);
    const passedMs = elapsedMs - this.previous.elapsedMs;
    if (quietMs < this.previous.quietMs + passedMs - ROUNDING_MS)
      [this.waitingSinceMs, this.prompted, this.stalls, this.silentMs] = [undefined, false, 0, 0];
    this.previous = look;

    const waits =
      look.wantsAnswers &&
      (activity.kind === 'unknown' ? looksLikeQuestion(prompt) : activity.kind === 'input');
    this.waitingSinceMs = waits ? (this.waitingSinceMs ?? elapsedMs) : undefined;
    if (!(attended && waits)) {
      this.clockMs += passedMs;
      this.silentMs += Math.min(passedMs, quietMs);
    }

    // A person at the program's own recording can stop it, and decides how long is too long.
    const why = answers || !attended ? this.findOverrun(activity) : undefined;
    if (why !== undefined) return { kind: 'give-up', why };
    if (this.waitingSinceMs === undefined) return this.findStall(look);
    [this.lastWaitedMs, this.stalls] = [elapsedMs, 0];
    const due = !this.prompted && elapsedMs - this.waitingSinceMs >= this.waitLimitMs(look);
    return due ? this.dealWith(prompt) : undefined;
  }

  /** A script has limits of its own, and needs only to know what to say when one is passed. */
  private report(activity: Activity): WatchdogAction | undefined {
    const text = describeActivity(activity, 'is');
    if (text === this.doing) return undefined;
    this.doing = text;
    return { kind: 'tell', notice: { kind: 'doing', text } };
  }

  private findOverrun(activity: Activity): string | undefined {
    const { timeoutMs } = this.limits;
    if (this.silentMs >= timeoutMs)
      return `${describeTimeout(timeoutMs, activity)}. Fix the hang, or raise "timeoutMs" in retake.jsonc.`;
    const longestMs = longestRecordingMs(timeoutMs);
    if (this.clockMs < longestMs) return undefined;
    return `was still going after ${longestMs / 1000} s. Have it end by itself, or raise "timeoutMs" in retake.jsonc to a tenth of the time that it needs.`;
  }

  /** Told again each time that the silence has doubled. */
  private findStall({ activity, elapsedMs, quietMs }: Look): WatchdogAction | undefined {
    const stalledMs = Math.min(quietMs, elapsedMs - this.lastWaitedMs);
    const stalls = Math.floor(Math.log2(stalledMs / this.limits.stallMs)) + 1;
    if (!(stalls > this.stalls)) return undefined;
    this.stalls = stalls;
    const doing = describeActivity(activity, 'is');
    return {
      kind: 'tell',
      notice: {
        kind: 'STALL',
        text: `no output for ${(quietMs / 1000).toFixed(1)} s${doing && `: ${doing}`}`,
      },
    };
  }

  private waitLimitMs({ activity, prompt }: Look): number {
    const { answers, attended } = this.recordingMode;
    // That person sees the question, and needs telling only if they seem to have missed it.
    if (attended && !answers)
      return prompt.line === '' ? Math.min(SILENT_MS, this.limits.stallMs) : this.limits.stallMs;
    const long = Math.max(SILENT_MS, this.limits.stallMs);
    // Where only silence shows, "Compiling:" looks like a question, so giving up on it must not come early.
    if (activity.kind !== 'input') return safeAnswer(prompt) === undefined ? long : SILENT_MS;
    if (looksLikeQuestion(prompt)) return ASKED_MS;
    return activity.connected || activity.timed ? long : SILENT_MS;
  }

  private dealWith(prompt: Prompt): WatchdogAction {
    const { answers, attended } = this.recordingMode;
    const shown = prompt.line === '' ? 'input, with no prompt' : `"${prompt.line}"`;
    const answer = answers ? safeAnswer(prompt) : undefined;
    if (answer !== undefined) {
      return {
        kind: 'answer',
        text: `${answer}\n`,
        notice: { kind: 'AUTO', text: `answered ${shown} with ${answer || 'Enter'}` },
      };
    }
    this.prompted = true;
    const waits = `waits ${prompt.line === '' ? 'for' : 'at'} ${shown}`;
    const notice: Notice = { kind: 'PROMPT', text: `the program ${waits}` };
    if (attended || !answers) return { kind: 'tell', notice };
    return {
      kind: 'give-up',
      why: `${waits}, which only a person may answer. Record it on a terminal.`,
      notice,
    };
  }
}
