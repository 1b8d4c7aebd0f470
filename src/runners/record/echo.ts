import type { Placeholders } from '../../project/placeholders';
import { decodeBytes, unfinishedTailLength } from '../../session/bytes';

/** Passes a stream on as it comes, without its secrets. An end that may be the start of one waits for the next chunk. */
export class Echo {
  private bytes: Buffer = Buffer.alloc(0);
  private held = '';

  constructor(
    private readonly placeholders: Placeholders,
    private readonly show: (text: string) => void,
  ) {}

  write(chunk: Buffer): void {
    const bytes = Buffer.concat([this.bytes, chunk]);
    const whole = bytes.length - unfinishedTailLength(bytes);
    this.bytes = bytes.subarray(whole);
    const text = this.placeholders.hideSecrets(this.held + decodeBytes(bytes.subarray(0, whole)));
    const safe =
      text.length -
      Math.max(0, ...this.placeholders.secretSpellings().map((secret) => overlap(text, secret)));
    this.held = text.slice(safe);
    if (safe > 0) this.show(text.slice(0, safe));
  }

  end(): void {
    const rest = this.held + decodeBytes(this.bytes);
    if (rest !== '') this.show(rest);
  }
}

/** The length of the longest end of `text` that `secret` starts with. */
function overlap(text: string, secret: string): number {
  let length = Math.min(text.length, secret.length - 1);
  while (length > 0 && !text.endsWith(secret.slice(0, length))) length--;
  return length;
}
