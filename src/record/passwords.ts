import { decodeBytes, encodeBytes } from '../base/bytes';
import { visible } from '../base/display';
import { compilePattern, escapeRegExp } from '../base/patterns';
import { inputOf, recordedText, STREAMS } from '../model/channels';
import { eventsOf, type OneStep } from '../model/fixture';
import { CONFIG_NAME } from '../project/config';
import { TYPED_SECRET, type Placeholders } from '../project/placeholders';
import { SHORTEST_SECRET } from '../secrets/spellings';
import { asksForSecret } from './prompts';

/** Of a prompt, so much is quoted. */
const PROMPT_LENGTH = 100;
const PROMPTS_WITHIN = 8192;

/** Turns what is typed at password prompts into placeholders, also wherever the program prints it. */
export class Passwords {
  /** A sentence for each prompt whose answer was hidden on a guess. */
  readonly announcements = new Set<string>();
  /** One typed twice must get one stand-in, or a replay would fail to confirm it. */
  private readonly known = new Map<string, string>();
  private begun: Buffer | undefined;

  private prompt = '';

  /** `plainPrompts` are the config's patterns for prompts whose answers are no passwords. */
  constructor(
    private readonly placeholders: Placeholders,
    private readonly plainPrompts: readonly string[] = [],
  ) {}

  /** Notes the prompt that the next line answers. False if the config says that no password is typed there. */
  mayBeAskedBy(prompt: string): boolean {
    this.prompt = this.placeholders.restore(prompt);
    return !this.plainPrompts.some((pattern) => compilePattern(pattern, '').test(this.prompt));
  }

  /** A line has been begun, and not ended. */
  get unfinished(): boolean {
    return this.begun !== undefined;
  }

  /** What to store of `bytes`, whose first line is a password. That is nothing until the line is whole. */
  take(bytes: Buffer): Buffer {
    const typed = Buffer.concat([this.begun ?? Buffer.alloc(0), bytes]);
    const end = typed.findIndex((byte) => byte === 0x0a || byte === 0x0d);
    this.begun = end === -1 ? typed : undefined;
    if (end === -1) return Buffer.alloc(0);
    return Buffer.concat([this.placeholderFor(typed.subarray(0, end)), typed.subarray(end)]);
  }

  /** What to store of a line that will never be ended. */
  finish(): Buffer {
    const rest = this.placeholderFor(this.begun ?? Buffer.alloc(0));
    this.begun = undefined;
    return rest;
  }

  /** What to store of a whole password. */
  placeholderFor(bytes: Buffer): Buffer {
    const password = decodeBytes(bytes);
    if (password === '') return bytes;
    const listed = this.placeholders.redactor.hide(password);
    if (!this.known.has(password)) {
      if (/^\$\{secret\.\w+\}$/.test(listed) && listed !== password) return encodeBytes(listed);
      const name = `${TYPED_SECRET}${this.known.size + 1}`;
      if (password.length >= SHORTEST_SECRET) this.placeholders.redactor.add(name, password, true);
      this.known.set(password, `\${secret.${name}}`);
    }
    const placeholder = this.known.get(password) ?? '';
    this.announcements.add(announce(this.prompt, placeholder));
    return encodeBytes(placeholder);
  }
}

/** Input that came before its prompt was stored before anything showed it to be a password. */
export function describeEarlyPassword(newRun: OneStep, plainPrompts: readonly string[] = []): string[] {
  const input = eventsOf(newRun, 'stdin').map(inputOf).join('');
  if (newRun.metadata.terminal || input.trim() === '' || input.includes('${secret.')) return [];
  const output = STREAMS.map((stream) => recordedText(newRun, stream).slice(0, PROMPTS_WITHIN)).join('\n');
  // With no echo of the answer, the next text goes on in the prompt's line.
  const prompt = (output.match(/[^\n:?]{1,100}[:?]/g) ?? [])
    .map((line) => line.trim())
    .filter((line) => !plainPrompts.some((pattern) => compilePattern(pattern, '').test(line)))
    .find((line) => asksForSecret({ line, open: true }));
  if (prompt === undefined) return [];
  return [
    `the program printed "${visible(prompt)}", and its input is stored as it is. If that holds a password, delete the fixture, put the value in a variable, list that under "secrets" in ${CONFIG_NAME}, and record anew.`,
  ];
}

function announce(prompt: string, placeholder: string): string {
  const end = prompt.slice(-PROMPT_LENGTH);
  const pattern = JSON.stringify(`${end === prompt ? '^' : ''}${escapeRegExp(end)}$`);
  const where = prompt === '' ? 'with no prompt' : `at "${visible(end)}"`;
  return `what was typed ${where} was taken for a password, and is stored as ${placeholder}. If it is none, add "plainPrompts": [${pattern}] to ${CONFIG_NAME}, and make a new recording.`;
}
