import { describeActivity, describeTimeout } from '../activity';
import type { Activity } from '../activity';
import type { Manner, Notice } from './desk';
import { looksLikeQuestion, safeAnswer } from './prompts';
import type { Prompt } from './prompts';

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

export type Step =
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

/** Decides, look by look, what a recording's silence means. It does nothing itself. */
export class Watchdog {
  private previous = { elapsedMs: 0, quietMs: 0 };
  private waitingMs = 0;
  private prompted = false;
  private stalls = 0;
  /** Time that counts towards the timeout, which a person's thinking does not. */
  private clockMs = 0;

  constructor(
    private readonly manner: Manner,
    private readonly limits: Limits,
  ) {}

  look(look: Look): Step | undefined {
    const { answers, attended } = this.manner;
    const { stallMs, timeoutMs } = this.limits;
    const { activity, prompt, quietMs } = look;
    const passedMs = look.elapsedMs - this.previous.elapsedMs;
    if (quietMs < this.previous.quietMs + passedMs / 2)
      [this.waitingMs, this.prompted, this.stalls] = [0, false, 0];
    this.previous = look;

    const waits =
      look.wantsAnswers &&
      (activity.kind === 'unknown' ? looksLikeQuestion(prompt) : activity.kind === 'input');
    this.waitingMs = waits ? Math.min(this.waitingMs + passedMs, quietMs) : 0;
    if (!(attended && waits)) this.clockMs += passedMs;

    // A person at the program's own recording can stop it, and decides how long is too long.
    if ((answers || !attended) && this.clockMs >= timeoutMs) {
      return {
        kind: 'give-up',
        why: `${describeTimeout(timeoutMs, activity)}. Fix the hang, or raise "timeoutMs" in retake.jsonc.`,
      };
    }
    if (this.prompted) return undefined;
    if (waits && this.waitingMs >= this.patienceMs(look)) return this.dealWith(prompt);
    if (waits || quietMs < stallMs * 2 ** this.stalls) return undefined;
    this.stalls++;
    const doing = describeActivity(activity, 'is');
    return {
      kind: 'tell',
      notice: {
        kind: 'STALL',
        text: `no output for ${(quietMs / 1000).toFixed(1)} s${doing && `: ${doing}`}`,
      },
    };
  }

  private patienceMs({ activity, prompt }: Look): number {
    const { answers, attended } = this.manner;
    // That person sees the question, and needs telling only if they seem to have missed it.
    if (attended && !answers)
      return prompt.line === '' ? Math.min(SILENT_MS, this.limits.stallMs) : this.limits.stallMs;
    if (activity.kind !== 'input') return SILENT_MS;
    if (looksLikeQuestion(prompt)) return ASKED_MS;
    return activity.connected ? Math.max(SILENT_MS, this.limits.stallMs) : SILENT_MS;
  }

  private dealWith(prompt: Prompt): Step {
    const { answers, attended } = this.manner;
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
