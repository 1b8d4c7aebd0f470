/** Hands a text that comes in parts to listeners, line by line and without the ends of the lines. */
export class Lines {
  private readonly listeners: ((line: string) => void)[] = [];
  private readonly lines: string[] = [];
  private open = '';

  /** It first gets the lines that have come already. */
  listen(listener: (line: string) => void): void {
    for (const line of this.lines) listener(line);
    this.listeners.push(listener);
  }

  add(text: string): void {
    const [first = '', ...rest] = text.split('\n');
    this.open += first;
    for (const next of rest) {
      const line = this.open.replace(/\r$/, '');
      this.open = next;
      this.lines.push(line);
      for (const listener of [...this.listeners]) listener(line);
    }
  }

  /** A last line counts without a newline too. */
  end(): void {
    if (this.open !== '') this.add('\n');
  }
}
