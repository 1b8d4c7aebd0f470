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
      const [text = '', framed] = line.split(FRAME);
      if (this.current && (text !== '' || framed === undefined)) this.current.output += `${text}\n`;
      if (framed !== undefined) this.follow(framed);
    }
  }

  private follow(line: string): void {
    const { step, running, status, ended } = FRAMED.exec(line)?.groups ?? {};
    const name = running ?? ended ?? '';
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
