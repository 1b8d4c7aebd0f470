import type { Placeholders } from '../../../project/placeholders';
import { Echo } from '../../../secrets/echo';

const [ESC, BEL] = ['\x1b', '\x07'];
const END = String.raw`(?:${BEL}|${ESC}\\)`;

/** All that would make the person's terminal answer, which would then be recorded as typed. */
const QUERY = new RegExp(
  [
    String.raw`\[(?:[>=]?\d*c|\??\d*n|\?u|>\d*q|\??\d+\$p|\?\d+m|(?:1[1345689]|2[01])(?:;\d+)*t|\?[\d;]*S|\?(?:1004|2031|2048)h)`,
    String.raw`\][^${BEL}${ESC}]*;\?${END}`,
    String.raw`(?:P[$+]q|_G)[^${ESC}]*${END}`,
    'Z',
  ]
    .map((rest) => ESC + rest)
    .join('|'),
  'g',
);
const UNFINISHED = new RegExp(String.raw`${ESC}(?:\[[0-?]*[ -/]*|[\]P_][^${BEL}${ESC}]{0,256}${ESC}?)?$`);

/** Ends the modes that a program may have left on: styles, a hidden cursor, its own keys, the mouse, bracketed paste. */
const ORDINARY_MODES = ['[0m', '[?25h', '[?1l', '>', '[?1000;1002;1003;1006l', '[?2004l']
  .map((rest) => ESC + rest)
  .join('');
const ORDINARY_SCREEN = `${ESC}[?1049l`;

/** Shows the person what the program draws, without its secrets and its queries. */
export class Mirror {
  private echo: Echo;
  private unfinished = '';

  constructor(
    private readonly placeholders: Placeholders,
    private readonly show: (text: string) => void,
  ) {
    this.echo = this.newEcho();
  }

  write(chunk: Buffer): void {
    this.echo.write(chunk);
  }

  /** Shows what was held back as the possible start of a secret. A person must see the letter that they have typed. */
  flush(): void {
    this.echo.end();
    this.echo = this.newEcho();
  }

  restoreModes(alternate: boolean): void {
    this.show((alternate ? ORDINARY_SCREEN : '') + ORDINARY_MODES);
  }

  private newEcho(): Echo {
    return new Echo(this.placeholders.redactor, (more) => {
      const text = this.unfinished + more;
      this.unfinished = UNFINISHED.exec(text)?.[0] ?? '';
      const shown = text.slice(0, text.length - this.unfinished.length).replace(QUERY, '');
      if (shown !== '') this.show(shown);
    });
  }
}
