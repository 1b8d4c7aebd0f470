import { SHORTEST_SECRET, TYPED_SECRET } from '../../project/placeholders';
import type { Placeholders } from '../../project/placeholders';
import { decodeBytes, encodeBytes } from '../../session/bytes';

/** Turns what is typed at password prompts into placeholders, also wherever the program prints it. */
export class Passwords {
  /** One typed twice must get one stand-in, or a replay would fail to confirm it. */
  private readonly known = new Map<string, string>();
  private begun: Buffer | undefined;

  constructor(private readonly placeholders: Placeholders) {}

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

  private placeholderFor(bytes: Buffer): Buffer {
    const password = decodeBytes(bytes);
    if (password === '') return bytes;
    const hidden = this.known.get(password) ?? this.placeholders.hideSecrets(password);
    if (/^\$\{secret\.\w+\}$/.test(hidden) && hidden !== password) return encodeBytes(hidden);
    const name = `${TYPED_SECRET}${this.known.size + 1}`;
    if (password.length >= SHORTEST_SECRET) this.placeholders.addSecret(name, password, true);
    this.known.set(password, `\${secret.${name}}`);
    return encodeBytes(`\${secret.${name}}`);
  }
}
