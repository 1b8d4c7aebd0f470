import { lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import * as v from 'valibot';
import { unlessThrown } from '../../base/unless-thrown';
import { readIfPresent } from '../../os/disk';
import { DOCUMENT_NAME, WRITER } from './document';

/** A replay.json can be edited, so it cannot name just any file. */
const OWN_NAME = /^(?:player\.html|video\.(?:mp4|webm)|frame-\d+\.png|screenshot-\d+-[a-z]+\.png)$/;

const documentSchema = v.object({
  writer: v.literal(WRITER),
  fixture: v.string(),
  fixtureDigest: v.string(),
  noVideo: v.optional(v.string()),
  files: v.pipe(
    v.array(v.string()),
    v.filterItems((name) => OWN_NAME.test(name)),
  ),
});

export type WrittenReplay = v.InferOutput<typeof documentSchema> & { folder: string };

/** What an earlier run wrote into `root`. Links are not followed. */
export function replaysIn(root: string): WrittenReplay[] {
  return readdirSync(root, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? (replayIn(path.join(root, entry.name)) ?? []) : [],
  );
}

export function replayIn(folder: string): WrittenReplay | undefined {
  const text = readIfPresent(path.join(folder, DOCUMENT_NAME)) ?? '';
  return unlessThrown(() => ({ ...v.parse(documentSchema, JSON.parse(text)), folder }));
}

/** Whether something is there that would be replaced by a flow's files, or be taken for one of them. */
export function isTaken(folder: string): boolean {
  const stats = lstatSync(folder, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats !== undefined;
  return readdirSync(folder).some((name) => name === DOCUMENT_NAME || OWN_NAME.test(name));
}

/** Only the files that it lists. The folder stays if it holds any other. */
export function removeReplay({ folder, files }: WrittenReplay): void {
  for (const name of [...files, DOCUMENT_NAME]) rmSync(path.join(folder, name), { force: true });
  if (readdirSync(folder).length === 0) rmdirSync(folder);
}
