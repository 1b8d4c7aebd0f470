import { StringDecoder } from 'node:string_decoder';

export interface Subtest {
  /** Undefined while it runs, and if the process ended in it. */
  status: 'PASS' | 'FAIL' | 'SKIP' | undefined;
  output: string;
}

/** `-test.v=test2json` puts this byte before each line that the testing package itself writes. */
const FRAME = '\x16';
const FRAMED =
  /^\s*(?:=== (?<step>RUN|NAME|CONT|PAUSE)\s*(?<running>\S*)|--- (?<status>PASS|FAIL|SKIP): (?<ended>\S+))/;

/** Follows a test binary's stdout as it arrives. */
export class TestLog {
  readonly subtests = new Map<string, Subtest>();
  private readonly decoder = new StringDecoder();
  private current: Subtest | undefined;
  private unfinishedLine = '';

  /** `onProgress` is called whenever a test starts or ends. */
  constructor(private readonly onProgress: () => void) {}

  write(chunk: Buffer): void {
    const lines = (this.unfinishedLine + this.decoder.write(chunk)).split('\n');
    this.unfinishedLine = lines.pop() ?? '';
    for (const line of lines) {
      // The program may print the framing byte too, on the same line.
      const frame = line.lastIndexOf(FRAME);
      if (this.current && frame !== 0)
        this.current.output += `${frame === -1 ? line : line.slice(0, frame)}\n`;
      if (frame !== -1) this.follow(line.slice(frame + 1));
    }
  }

  /** With the output of its own subtests. Undefined also if several took this name, which go then numbers. */
  only(name: string): Subtest | undefined {
    const subtest = this.subtests.get(name);
    if (!subtest || this.subtests.has(`${name}#01`)) return undefined;
    const inner = [...this.subtests].filter(([other]) => other.startsWith(`${name}/`));
    return { ...subtest, output: subtest.output + inner.map(([, { output }]) => output).join('') };
  }

  private follow(line: string): void {
    const { step, running, status, ended } = FRAMED.exec(line)?.groups ?? {};
    const name = running ?? ended;
    if (name === undefined) return;
    if (step === 'RUN') this.subtests.set(name, { status: undefined, output: '' });
    this.current = this.subtests.get(name);
    if (this.current && status) this.current.status = status as Subtest['status'];
    if (step !== 'NAME') this.onProgress();
  }
}

/** What the testing package makes of a subtest's name. */
export function subtestName(test: string, name: string): string {
  return `${test}/${name.replace(/\s/g, '_')}`;
}

/** A test's messages, without the markers, source positions and indentation that go and testify add. */
export function cleanMessage(output: string): string {
  return output
    .replaceAll('\x0e', '')
    .replaceAll('\x0f', '')
    .replaceAll(FRAME, '')
    .replace(/^\s*Error Trace:[^]*?\n(?=\s*Error:)|^\s*Test: +\t.*\n/gm, '')
    .replace(/^(?: {4})+(?:[\w.-]+\.go:\d+: ?)?(?:\t(?:Error:|Messages:)? *\t)?/gm, '')
    .replaceAll('\u00a0', ' ')
    .trim();
}
