import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import type { UserLink } from '../../../record/user-link';
import { Echo } from '../../../secrets/echo';
import type { Redactor } from '../../../secrets/redactor';
import { hideWrappedSecrets } from '../../../secrets/wrapped';
import { textReader } from '../drawn-text';
import type { Emulator } from '../emulator';

const [ESC, BEL] = ['\x1b', '\x07'];
/** The start of an escape sequence, or of a line's end. */
const UNFINISHED = new RegExp(
  String.raw`(?:${ESC}(?:\[[0-?]*[ -/]*|[\]PX^_][^${BEL}${ESC}]*|[ -/]*)|\r{1,9})$`,
);
const OSC = new RegExp(String.raw`${ESC}\]([^${BEL}${ESC}]*)`, 'g');

/** Tells a script what the program has drawn, without its secrets: the screen, and then the new text on it. */
export class Viewer {
  private readonly decoder = new StringDecoder('utf8');
  private readonly readText = textReader();
  private readonly echo: Echo;
  /** Output that is on the screen, and has not been told. */
  private drawn = '';
  private undrawnChunks = 0;
  private due: NodeJS.Immediate | undefined;
  private ended = false;

  constructor(
    private readonly emulator: Emulator,
    private readonly redactor: Redactor,
    private readonly userLink: UserLink,
  ) {
    this.echo = new Echo(redactor, (text) => userLink.notify({ kind: 'printed', stream: 'stdout', text }));
    this.tell();
  }

  /** The emulator has been given the chunk too. */
  write(chunk: Buffer): void {
    this.undrawnChunks++;
    void this.emulator.caughtUp().then(() => {
      if (this.ended) return;
      this.drawn += this.decoder.write(chunk);
      // At once if it can, since the next look at the program's processes takes milliseconds.
      if (--this.undrawnChunks === 0) this.tell();
      else this.due ??= setImmediate(() => this.tell());
    });
  }

  tell(): void {
    const { drawn, echo, redactor, userLink } = this;
    clearImmediate(this.due);
    this.due = undefined;
    const { text: styled, cursor, size } = this.emulator.inSight();
    const plain = stripVTControlCharacters(styled);
    // A style may change within a secret, so a screen that holds one goes without styles.
    const hidden = hideWrappedSecrets(redactor.hide(plain), redactor);
    userLink.notify({ kind: 'view', view: { text: hidden === plain ? styled : hidden, cursor, size } });

    const whole = UNFINISHED.exec(drawn)?.index ?? drawn.length;
    this.drawn = drawn.slice(whole);
    for (const [, content = ''] of drawn.slice(0, whole).matchAll(OSC))
      userLink.notify({ kind: 'osc', content: redactor.hide(content).replace(/[\r\n]/g, '') });
    echo.write(Buffer.from(this.readText(drawn.slice(0, whole))));
    if (echo.held) userLink.notify({ kind: 'held', stream: 'stdout', text: echo.held });
  }

  end(): void {
    this.ended = true;
    this.tell();
    this.echo.end();
  }
}
