export type Typed = { kind: 'line' | 'flush'; text: string } | { kind: 'end' | 'interrupt' };

const ESCAPE = '\x1b';
/** Arrow keys and their like, which a line with no cursor has no use for. */
const KEY = new RegExp(`${ESCAPE}(?:\\[[0-?]*[ -/]*[@-~]|O.|.)?|\\r\\n|.`, 'gsu');

/** What a terminal driver does for a program on pipes. The editor's terminal only passes keys on. */
export class LineEditor {
  hidden = false;
  private line: string[] = [];

  constructor(
    private readonly echo: (text: string) => void,
    private readonly onTyped: (typed: Typed) => void,
  ) {}

  press(keys: string): void {
    for (const key of keys.match(KEY) ?? []) this.pressOne(key);
  }

  private pressOne(key: string): void {
    switch (key) {
      case '\r':
      case '\n':
      case '\r\n':
        this.echo('\n');
        this.onTyped({ kind: 'line', text: this.takeLine() });
        break;
      case '\x7f':
      case '\b':
        this.erase(1);
        break;
      case '\x15':
        this.erase(this.line.length);
        break;
      case '\x03':
        this.takeLine();
        this.echo('^C');
        this.onTyped({ kind: 'interrupt' });
        break;
      case '\x04':
        this.onTyped(this.line.length > 0 ? { kind: 'flush', text: this.takeLine() } : { kind: 'end' });
        break;
      default:
        if (key < ' ' && key !== '\t') return;
        this.line.push(key);
        if (!this.hidden) this.echo(key);
    }
  }

  private erase(count: number): void {
    const erased = this.line.splice(Math.max(0, this.line.length - count));
    if (!this.hidden) this.echo('\b \b'.repeat(erased.length));
  }

  private takeLine(): string {
    return this.line.splice(0).join('');
  }
}
