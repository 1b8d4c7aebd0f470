import { randomBytes } from 'node:crypto';

/** The shell has read the whole of a step's command and starts it, or it has run it. */
export type Mark = { kind: 'start'; step: number } | { kind: 'end'; step: number; code: number };

const LEAD = '\x1e';
const NEWLINE = 0x0a;

/** Wraps commands so that the shell prints a mark around each, and tells those marks from output. */
export class Marks {
  private readonly secret = randomBytes(6).toString('hex');
  private readonly opening = Buffer.from(LEAD + this.secret);
  /** The end of the output so far, where that may be the start of a mark. */
  private held: Buffer = Buffer.alloc(0);

  /**
   * As under cram, one line stands between two commands, so the shell's messages have the same line numbers. The
   * braces keep a command from reading the commands after it. What is echoed or traced of this text is no mark.
   */
  wrap(step: number, script: string): string {
    const print = (rest: string) => `{ command echo '${LEAD}'"${this.secret}${step}${rest}"; } 2>/dev/null`;
    return `${step === 0 ? 'exec 2>&1\n' : ''}{ ${print('')}; ${script}\n} </dev/null; ${print(' $?')}\n`;
  }

  /** A shell's message may quote the wrapping, and under "set -v" it prints all that it reads. */
  unwrap(text: string): string {
    if (!text.includes(this.secret)) return text;
    const print = String.raw`\{ command echo '${LEAD}'"${this.secret}[^}]*\} 2>/dev/null`;
    return text.replace(new RegExp(String.raw`\} </dev/null; ${print}\n?|(?:\{ )?${print}(?:; )?`, 'g'), '');
  }

  *read(chunk: Buffer): Generator<Buffer | Mark> {
    let rest = this.held.length === 0 ? chunk : Buffer.concat([this.held, chunk]);
    for (let at = rest.indexOf(this.opening); at !== -1; at = rest.indexOf(this.opening)) {
      if (at > 0) yield rest.subarray(0, at);
      rest = rest.subarray(at);
      const end = rest.indexOf(NEWLINE);
      if (end === -1) break;
      const [step = 0, code] = rest.toString('latin1', this.opening.length, end).split(' ').map(Number);
      rest = rest.subarray(end + 1);
      yield code === undefined ? { kind: 'start', step } : { kind: 'end', step, code };
    }
    const lead = rest.lastIndexOf(LEAD);
    const tail = rest.subarray(lead, lead + this.opening.length);
    const cut = lead !== -1 && tail.equals(this.opening.subarray(0, tail.length)) ? lead : rest.length;
    this.held = rest.subarray(cut);
    if (cut > 0) yield rest.subarray(0, cut);
  }

  /** Once the output has ended. */
  rest(): Buffer {
    return this.held;
  }
}
