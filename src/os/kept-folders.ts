import { mkdirSync, mkdtempSync } from 'node:fs';
import path from 'node:path';
import type { KeptEnvironment } from '../model/run';
import type { Keeping, ProcessContext } from './context';
import { upFrom } from './disk';
import { removeFolder, withScratchFolder } from './scratch';

/*
 * A folder that may be kept is made outside the worker's own from the start. It is never moved, so the absolute
 * paths that a program has written in it stay true.
 */

export function keptScratch({ scratch }: Keeping): string {
  mkdirSync(scratch, { recursive: true, mode: 0o700 });
  return scratch;
}

/** For a driver whose fixture has one plain folder. */
export function withKeepableFolder<T>(
  context: ProcessContext,
  use: (folder: string) => Promise<T>,
): Promise<T> {
  const { keeping } = context;
  if (!keeping) return withScratchFolder(context, use);
  const folder = mkdtempSync(`${keptScratch(keeping)}${path.sep}w`);
  keeping.onMade(folder, folder);
  return use(folder);
}

/** The folders of one fixture's replays, until its verdict tells whether one of them is to stay. */
export class HeldFolders {
  private readonly made: { replay: number; folder: string; work: string; environment?: KeptEnvironment }[] =
    [];

  constructor(private readonly scratch: string) {}

  lendTo<T extends ProcessContext>(context: T, replay: number): T {
    const onMade = (folder: string, work: string) => void this.made.push({ replay, folder, work });
    const onEnvironment = (environment: KeptEnvironment) => {
      const last = this.made.at(-1);
      if (last) last.environment = environment;
    };
    return { ...context, keeping: { scratch: this.scratch, onMade, onEnvironment } };
  }

  /** Removes all but the folder of `replay`, and returns that. */
  keepOnly(replay: number | undefined): { kept?: string; keptEnvironment?: KeptEnvironment } {
    const kept = this.made.findLast((each) => each.replay === replay);
    if (!kept) removeFolder(this.scratch);
    else for (const each of this.made) if (each !== kept) removeFolder(each.folder);
    return { kept: kept?.work, keptEnvironment: kept?.environment };
  }
}

/** Takes a result's `kept`, and also removes what the run had beside it, such as its TMPDIR. */
export function removeKeptFolder(kept: string): void {
  const whole = upFrom(kept)
    .slice(1)
    .find((folder) => /^retake-\w{10}$/.test(path.basename(folder)));
  if (whole !== undefined) removeFolder(whole);
}
