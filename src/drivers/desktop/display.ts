import { randomBytes } from 'node:crypto';
import { mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { encodePng, type Pixels } from '../../compare/pictures';
import type { PixelSize } from '../../model/flow';
import type { ProcessContext } from '../../os/context';
import { removeFolder } from '../../os/scratch';
import { describeEnding } from '../../os/supervise';
import { Background } from '../flow/background';
import type { Waiter } from '../flow/waiter';

const START_MS = 60_000;
/** The family of an entry that holds for every host and display. */
const ANY_FAMILY = 0xffff;
const XWD_COLOUR_BYTES = 12;
/** To encode a screen is dear, and a blinking caret shows the same ones again and again. */
const SCREENS_KEPT = 3;

/** An X server with no screen, which only those can reach who have its `variables`. */
export class Display {
  /** The latest first. */
  private recent: { dump: Buffer; png: Uint8Array; isBlank: boolean }[] = [];

  private constructor(
    readonly variables: { DISPLAY: string; XAUTHORITY: string },
    private readonly folder: string,
    private readonly server: Background,
  ) {}

  static async start(
    xvfb: string,
    { width, height }: PixelSize,
    waiter: Waiter,
    context: ProcessContext,
  ): Promise<Display> {
    const folder = mkdtempSync(path.join(context.scratch, 'x'));
    const authority = path.join(folder, 'authority');
    writeFileSync(authority, authorityEntry(), { mode: 0o600 });
    const args = [
      ...['-displayfd', '1', '-screen', '0', `${width}x${height}x24`, '-dpi', '96', '-fbdir', folder],
      ...['-auth', authority, '-nolisten', 'tcp', '-nocursor', '-noreset'],
    ];
    // Killed, it would leave its socket behind, so a cancelled run ends it as any other does.
    const unhurried = { ...context, signal: new AbortController().signal };
    const command = { executable: xvfb, args, cwd: folder, env: { PATH: process.env.PATH } };
    const server = new Background(command, { onOutput: () => undefined }, unhurried);
    const number = await waiter
      .until(START_MS, () => /^\d+(?=\n)/.exec(server.printed('stdout'))?.[0] ?? server.finished)
      .catch(() => undefined);
    if (typeof number === 'string')
      return new Display({ DISPLAY: `:${number}`, XAUTHORITY: authority }, folder, server);
    const finished = await server.stop();
    removeFolder(folder);
    throw new Error(`Xvfb did not start: it ${describeEnding(finished)}`);
  }

  /** The same object for as long as no pixel changes. */
  read(): { png: Uint8Array; isBlank: boolean } {
    if (this.server.finished) throw new Error(`Xvfb ${describeEnding(this.server.finished)}`);
    const dump = readFileSync(path.join(this.folder, 'Xvfb_screen0'));
    const known = this.recent.find((each) => each.dump.equals(dump));
    if (known) return known;
    const { isBlank, ...pixels } = readDump(dump);
    const screen = { dump, png: encodePng(pixels), isBlank };
    this.recent = [screen, ...this.recent].slice(0, SCREENS_KEPT);
    return screen;
  }

  async close(): Promise<void> {
    await this.server.stop();
    removeFolder(this.folder);
  }
}

/** As in an .Xauthority file: a family, and then an address, a display, a method and a key, each after its length. */
function authorityEntry(): Buffer {
  const short = (value: number) => Buffer.from([value >> 8, value & 0xff]);
  const fields = ['', '', 'MIT-MAGIC-COOKIE-1'].map((text) => Buffer.from(text)).concat(randomBytes(16));
  return Buffer.concat([short(ANY_FAMILY), ...fields.flatMap((field) => [short(field.length), field])]);
}

/** Xvfb keeps its screen in the format of xwd, with 32 bits for each pixel. So a screenshot needs no other program. */
function readDump(dump: Buffer): Pixels & { isBlank: boolean } {
  const field = (index: number) => dump.readUInt32BE(index * 4);
  const [width, height, isBigEndian, rowBytes] = [field(4), field(5), field(7) === 1, field(12)];
  const start = field(0) + field(19) * XWD_COLOUR_BYTES;
  const data = Buffer.allocUnsafe(width * height * 4);
  const [from, to] = [dump, data].map((each) => new DataView(each.buffer, each.byteOffset, each.length)) as [
    DataView,
    DataView,
  ];
  let lit = 0;
  for (let y = 0; y < height; y++)
    for (let x = 0; x < width; x++) {
      const at = start + y * rowBytes + x * 4;
      const colour = from.getUint32(at, !isBigEndian) & 0xffffff;
      lit |= colour;
      to.setUint32((y * width + x) * 4, (colour << 8) | 0xff);
    }
  return { width, height, data, isBlank: lit === 0 };
}
