import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';
import { excerpt } from '../../base/display';
import type { Frame, LogLine, PerformedAction } from '../../model/artifacts';
import type { Stream } from '../../model/channels';
import type { Placeholders } from '../../project/placeholders';
import { hideCredentials } from '../../secrets/well-known';

/** A surface that is being filmed. */
export interface Filming {
  /** Gives the file of a video that it has made by itself, and when that starts. Otherwise the frames are the video. */
  stop(): Promise<{ file: string; startMs: number } | undefined>;
}

const MOST_LINES = 5000;
const LONGEST_LINE = 2000;
/** Beyond this, every other frame is dropped. */
const MOST_FRAME_BYTES = 128 * 1024 * 1024;

/** What happens in a flow besides what is compared. Its times are those of `performance.now()`. */
export class FlowLog {
  frames: Frame[] = [];
  readonly actions: PerformedAction[] = [];
  private readonly lines: LogLine[] = [];
  private readonly decoders = { stdout: new StringDecoder(), stderr: new StringDecoder() };
  private readonly openLines: Partial<Record<Stream, LogLine>> = {};
  private frameBytes = 0;

  /** Unless it `isKept`, it keeps nothing. */
  constructor(readonly isKept: boolean) {}

  addLine(source: LogLine['source'], text: string, isError?: boolean): LogLine {
    const line = { timeMs: performance.now(), source, text, ...(isError && { isError }) };
    if (this.isKept && this.lines.length < MOST_LINES) this.lines.push(line);
    return line;
  }

  addPrinted(stream: Stream, chunk: Buffer): void {
    for (const piece of this.decoders[stream].write(chunk).match(/[^\n]*\n|[^\n]+/g) ?? []) {
      const line = this.openLines[stream] ?? this.addLine('server', '');
      line.text += piece.replace(/\r?\n$/, '');
      this.openLines[stream] = piece.endsWith('\n') ? undefined : line;
    }
  }

  /** A frame that took long to arrive gives the time at which it was drawn, since a newer one may be here already. */
  addFrame(png: Uint8Array | undefined, timeMs = performance.now()): void {
    const before = () => this.frames.findLastIndex((frame) => frame.timeMs <= timeMs);
    const last = this.frames[before()];
    if (!this.isKept || !png || (last && Buffer.compare(last.png, png) === 0)) return;
    if ((this.frameBytes += png.length) > MOST_FRAME_BYTES) {
      this.frames = this.frames.filter((_, index) => index % 2 === 0);
      this.frameBytes = this.frames.reduce((sum, frame) => sum + frame.png.length, png.length);
    }
    this.frames.splice(before() + 1, 0, { timeMs, png });
  }

  /** Secrets are hidden in all lines at once and at the end, since one may span lines or be known only later. */
  shownLines(placeholders: Placeholders): LogLine[] {
    const texts = this.lines.map(({ text }) => stripVTControlCharacters(text));
    const shown = hideCredentials(placeholders.restore(texts.join('\n'))).split('\n');
    const lines = this.lines.map((line, index) => {
      const own = shown.splice(0, texts[index]?.split('\n').length).join('\n');
      return { ...line, text: excerpt(own, LONGEST_LINE) };
    });
    const last = lines.length === MOST_LINES ? lines.at(-1) : undefined;
    return last ? [...lines, { ...last, text: `The log ends here, at ${MOST_LINES} lines.` }] : lines;
  }
}
