import { decodeBytes, encodeBytes } from '../base/bytes';
import type { Printed, Stream } from '../model/channels';
import { storedContent, type NewEvent } from '../model/draft';
import type { Entry } from '../peers/log';
import type { Placeholders } from '../project/placeholders';

type Flow = Stream | 'stdin';

/** One event in the making: all that went over a flow while the run neither turned from input to output nor back. */
type Segment =
  | { timeMs: number; kind: Flow; chunks: Buffer[] }
  | { timeMs: number; kind: 'signal'; signal: string }
  | { timeMs: number; kind: 'end' }
  | { timeMs: number; kind: 'traffic'; entry: Entry };

const TAIL_BYTES = 8192;

/** What happens in a run, in as few events as keep the order of input and output. */
export class EventLog {
  /** Time up to an input that was spent waiting for it. A replay does not spend it. */
  waitedMs = 0;
  private readonly started = performance.now();
  private readonly segments: Segment[] = [];
  private open: Segment[] = [];
  private tail = Buffer.alloc(0);
  private printedBytes = 0;
  private bytesSinceInput = 0;
  private lastMs = 0;

  get elapsedMs(): number {
    return performance.now() - this.started;
  }

  /** Both of one instant, so that their difference changes only when something is logged. */
  now(): { elapsedMs: number; quietMs: number } {
    const { elapsedMs } = this;
    return { elapsedMs, quietMs: elapsedMs - this.lastMs };
  }

  /** The end of the output since the last input, both streams as they came, without secrets. */
  recentOutput(placeholders: Placeholders): string {
    return this.lastBytes(this.bytesSinceInput, placeholders);
  }

  /** The same, whatever input came between. */
  lastOutput(placeholders: Placeholders): string {
    return this.lastBytes(this.printedBytes, placeholders);
  }

  add(kind: Flow, chunk: Buffer): void {
    if (kind === 'stdin') {
      this.waitedMs += this.now().quietMs;
      this.bytesSinceInput = 0;
    } else {
      this.tail = Buffer.concat([this.tail, chunk]).subarray(-TAIL_BYTES);
      this.printedBytes += chunk.length;
      this.bytesSinceInput += chunk.length;
    }
    this.lastMs = this.elapsedMs;
    this.open = this.open.filter((segment) => (segment.kind === 'stdin') === (kind === 'stdin'));
    const segment = this.open.find((each) => each.kind === kind);
    if (segment && 'chunks' in segment) {
      segment.chunks.push(chunk);
      return;
    }
    const started = { timeMs: Math.round(this.lastMs), kind, chunks: [chunk] };
    this.segments.push(started);
    this.open.push(started);
  }

  addSignal(signal: string): void {
    this.waitedMs += this.now().quietMs;
    this.lastMs = this.elapsedMs;
    this.open = [];
    this.segments.push({ timeMs: Math.round(this.lastMs), kind: 'signal', signal });
  }

  addTraffic(entry: Entry): void {
    this.lastMs = this.elapsedMs;
    // Output is cut at each call, and not at each chunk of a stream, which would make an event of every word.
    this.open = entry.opens ? [] : this.open.filter(({ kind }) => kind !== 'stdin');
    this.segments.push({
      timeMs: Math.max(0, Math.round(entry.atMs - this.started)),
      kind: 'traffic',
      entry,
    });
  }

  /** A replay closes stdin after the last input, so an end that follows a signal, or is paced, needs an empty input to stand for it. */
  addEnd(paced = false): void {
    const last = this.segments.findLast(({ kind }) => kind === 'stdin' || kind === 'signal');
    if (last?.kind !== 'signal' && !paced) return;
    this.open = [];
    this.segments.push({ timeMs: Math.round(this.elapsedMs), kind: 'end' });
  }

  printed(placeholders: Placeholders): Printed {
    const textOf = (stream: Stream) =>
      placeholders.restoreOutput(
        decodeBytes(
          Buffer.concat(this.segments.flatMap((each) => (each.kind === stream ? each.chunks : []))),
        ),
      );
    return { stdout: textOf('stdout'), stderr: textOf('stderr') };
  }

  events(placeholders: Placeholders): NewEvent[] {
    const asGiven = (bytes: Buffer) => encodeBytes(placeholders.folders.keepEscapes(decodeBytes(bytes)));
    const partsOf = (flow: Flow) => {
      const parts = this.segments.flatMap((each) => (each.kind === flow ? [Buffer.concat(each.chunks)] : []));
      return placeholders
        .restoreAcross(flow === 'stdin' ? parts.map(asGiven) : parts, flow !== 'stdin')
        .values();
    };
    const parts = { stdin: partsOf('stdin'), stdout: partsOf('stdout'), stderr: partsOf('stderr') };
    return this.segments.flatMap((segment): NewEvent[] => {
      const { timeMs: time_ms, kind } = segment;
      if (segment.kind === 'signal') return [{ time_ms, kind, data: { signal: segment.signal } }];
      if (segment.kind === 'end') return [{ time_ms, kind: 'stdin', data: { text: '' } }];
      if (segment.kind === 'traffic') {
        const event = segment.entry.event();
        return event ? [{ time_ms, ...event }] : [];
      }
      const text = parts[segment.kind].next().value ?? '';
      const data = kind === 'stdin' && text.isWellFormed() ? { text } : storedContent(text);
      return text === '' ? [] : [{ time_ms, kind, data }];
    });
  }

  /** A cut may go through a secret, whose rest would not be recognised, so as much as a secret takes is dropped after it. */
  private lastBytes(count: number, placeholders: Placeholders): string {
    const text = placeholders.redactor.hide(
      this.tail.subarray(Math.max(0, this.tail.length - count)).toString(),
    );
    const { longestSpelling } = placeholders.redactor;
    // A character that the cut broke leaves up to three more.
    return count <= TAIL_BYTES || longestSpelling === 0 ? text : text.slice(longestSpelling + 3);
  }
}
