import { mapStrings } from '../base/values';
import { contentOfFile } from '../model/channels';
import { storedContent } from '../model/draft';
import type { Metadata } from '../model/schema';

/** `metadata` with each text changed: also the names of its files, and what a file in base64 holds. */
export function mapMetadata(metadata: Metadata, change: (text: string) => string): Metadata {
  const { files, copied } = metadata;
  const byName = <T>(entries: Record<string, T> | undefined, each: (value: T) => T) =>
    entries &&
    Object.fromEntries(Object.entries(entries).map(([name, value]) => [change(name), each(value)]));
  return {
    ...mapStrings(metadata, change),
    files: byName(files, (file) => {
      const text = contentOfFile(file);
      const changed = change(text);
      if (changed === text) return { ...mapStrings(file, change), base64: file.base64 };
      return { ...file, text: undefined, lines: undefined, base64: undefined, ...storedContent(changed) };
    }),
    copied: byName(copied, change),
  };
}
